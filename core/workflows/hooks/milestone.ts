import type { Payload, Reply } from '../../agents/profile';
import { finishInterrupted } from '../../milestones/commit/attempts';
import { blockedWork } from '../../milestones/carry';
import { describeUnrepeated } from '../../milestones/model';
import { readPolicy } from '../../milestones/policy';
import { typed } from '../../platform/actions';
import { plural } from '../../platform/text';
import type { Capture, Turn } from '../../recording/turn';
import { CAIRN_PREFIX, hooksOf, REPEAT_MS, type HookContext } from './event';

const COMMIT = typed({ action: 'commit-milestone', message: 'MESSAGE' });

export interface Offer {
  reply?: Reply;
  /** The stop is blocked, so the turn goes on. */
  blocks: boolean;
}

/** What the policy is as a turn begins, so that a change during the turn shows, and which work it goes on with. */
export async function milestoneAtPrompt(
  { repo, state, report }: HookContext,
  baseline: Capture | undefined,
): Promise<Pick<Turn, 'policy' | 'carried'>> {
  await finishInterrupted(repo).catch(report);
  const [policy, carried] = await Promise.all([
    readPolicy(repo).catch(report),
    state.turn && baseline && blockedWork(repo, state.turn, baseline).catch(report),
  ]);
  return { policy: policy?.digest, carried: carried ?? undefined };
}

/** Once a turn, when every gate would pass: asks the agent, or in `remind` mode tells the user. */
export async function offerMilestone({ repo, payload, state: { turn } }: HookContext): Promise<Offer> {
  if (!turn || turn.optedOut || payload.afterBlock || payload.interrupted) return { blocks: false };
  if (turn.offered) {
    const { at, blocked } = turn.offered;
    return { blocks: blocked && turn.stoppedAt === undefined && Date.now() - at < REPEAT_MS };
  }
  const start = turn.carried ?? turn.baseline;
  if (turn.recorded && turn.recorded.fingerprint.tree === start?.fingerprint.tree) return { blocks: false };

  const { statusOfTurn } = await import('../../milestones/status');
  const { ready, mode, paths, unrepeated } = await statusOfTurn(repo, turn);
  if (!ready) return { blocks: false };
  const [files, blocks] = [plural(paths.length, 'file'), mode === 'smart'];
  turn.offered = { at: Date.now(), blocked: blocks };
  const doubts = unrepeated.map((run) => `${describeUnrepeated(run)} `).join('');
  const systemMessage = `Cairn: a milestone of ${files} is ready. ${doubts}Commit it with ${COMMIT}.`;
  return { blocks, reply: blocks ? blockReply(payload, question(files, doubts)) : { systemMessage } };
}

const question = (files: string, doubts: string) =>
  `${CAIRN_PREFIX} This turn changed ${files}, and the milestone gates pass. ${doubts}Is the work one coherent piece, finished ` +
  `and validated? If so, commit it with ${COMMIT} (\`~/.cairn/bin/cairn\` if that is not on ` +
  "the PATH), or with the `milestone_commit` tool of Cairn's MCP server. If not, or if in doubt, commit nothing and " +
  'end your turn. Do not use `git commit`, and do not work around a refusal.';

function blockReply(payload: Payload, reason: string): Reply {
  const decision = { decision: 'block', reason };
  return { ...decision, ...hooksOf(payload).blockReply?.(payload, decision) };
}
