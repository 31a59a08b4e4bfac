import type { Payload, Reply } from '../../agents/profile';
import { finishInterrupted } from '../../milestones/commit/attempts';
import { readPolicy } from '../../milestones/policy';
import { typed } from '../../platform/actions';
import { plural } from '../../platform/text';
import { CAIRN_PREFIX, hooksOf, REPEAT_MS, type HookContext } from './event';

const COMMIT = typed({ action: 'commit-milestone', message: 'MESSAGE' });

export interface Offer {
  reply?: Reply;
  /** The stop is blocked, so the turn goes on. */
  blocks: boolean;
}

/** What the policy is as a turn begins, so that a change during the turn shows. */
export async function policyAtPrompt({ repo, report }: HookContext): Promise<string | undefined> {
  await finishInterrupted(repo).catch(report);
  return (await readPolicy(repo).catch(report))?.digest;
}

/** Once a turn, when every gate would pass: asks the agent, or in `remind` mode tells the user. */
export async function offerMilestone({ repo, payload, state: { turn } }: HookContext): Promise<Offer> {
  if (!turn || turn.optedOut || payload.afterBlock || payload.interrupted) return { blocks: false };
  if (turn.offered) {
    const { at, blocked } = turn.offered;
    return { blocks: blocked && turn.stoppedAt === undefined && Date.now() - at < REPEAT_MS };
  }
  if (turn.recorded && turn.recorded.fingerprint.tree === turn.baseline?.fingerprint.tree) return { blocks: false };

  const { statusOfTurn } = await import('../../milestones/status');
  const { ready, mode, paths } = await statusOfTurn(repo, turn);
  if (!ready) return { blocks: false };
  const [files, blocks] = [plural(paths.length, 'file'), mode === 'smart'];
  turn.offered = { at: Date.now(), blocked: blocks };
  const systemMessage = `Cairn: a milestone of ${files} is ready. Commit it with ${COMMIT}.`;
  return { blocks, reply: blocks ? blockReply(payload, question(files)) : { systemMessage } };
}

const question = (files: string) =>
  `${CAIRN_PREFIX} This turn changed ${files}, and the milestone gates pass. Is the work one coherent piece, finished ` +
  `and validated? If so, commit it with ${COMMIT} (\`~/.cairn/bin/cairn\` if that is not on ` +
  "the PATH), or with the `milestone_commit` tool of Cairn's MCP server. If not, or if in doubt, commit nothing and " +
  'end your turn. Do not use `git commit`, and do not work around a refusal.';

function blockReply(payload: Payload, reason: string): Reply {
  const decision = { decision: 'block', reason };
  return { ...decision, ...hooksOf(payload).blockReply?.(payload, decision) };
}
