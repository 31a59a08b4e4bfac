import { takeSnapshot } from '../checkpoints/snapshot';
import { textSetting, type Repo } from '../git/repo';
import { withScratchObjects } from '../git/scratch';
import { toCairnError } from '../platform/errors';
import type { Turn } from '../recording/turn';
import { turnToJudge, type Caller } from './caller';
import { finishInterrupted } from './commit/attempts';
import type { Facts, Finding, Gate, Refusal } from './gates/gate';
import { GATES } from './gates/table';
import { describeUnrepeated, isMode, MODE_SETTING, type Blocker, type MilestoneStatus } from './model';
import { readPolicy } from './policy';
import { POLICY_FILE, PolicyFileError } from './policy-file';
import { observedValidation, readWork } from './work';

/** Whether the caller's turn could be committed now, with every blocker. */
export async function milestoneStatus(repo: Repo, caller: Caller = {}): Promise<MilestoneStatus> {
  await finishInterrupted(repo);
  return statusOfTurn(repo, await turnToJudge(repo, caller));
}

/** Stores nothing. */
export const statusOfTurn = (repo: Repo, turn: Turn | undefined): Promise<MilestoneStatus> =>
  withScratchObjects(repo, async (scratch) => (await judge(repo, turn, scratch)).status);

/** Runs every gate. The objects of the judged tree go to `store`. */
export async function judge(
  repo: Repo,
  turn: Turn | undefined,
  store = repo,
): Promise<{ status: MilestoneStatus; facts: Facts }> {
  const blockers: Blocker[] = [];
  const [snapshot, policy] = await Promise.all([
    takeSnapshot(repo),
    readPolicy(repo).catch((error: unknown) => void blockers.push(unreadablePolicy(error))),
  ]);
  const work = turn?.baseline && (await readWork(store, snapshot, turn.carried ?? turn.baseline));
  const observed = turn && work && (await observedValidation(repo, turn, work.fingerprint));
  const facts: Facts = { repo: store, snapshot, policy, turn, work, validation: observed?.validation ?? [] };
  const unrepeated = observed?.unrepeated ?? [];
  const notes = [...unrepeated.map(describeUnrepeated), ...(work?.notes ?? []), ...(observed?.notes ?? [])];

  const results = await Promise.all(GATES.map(async (gate) => [gate.code, await findingsOf(gate, facts)] as const));
  for (const [code, findings] of results) {
    for (const finding of findings) {
      if ('remark' in finding) notes.push(finding.remark);
      else blockers.push(toBlocker(code, finding));
    }
  }
  const ownMode = textSetting(repo, MODE_SETTING);
  const status = {
    ready: blockers.length === 0,
    mode: policy?.mode ?? (isMode(ownMode) ? ownMode : 'off'),
    paths: [...(work?.changes ?? []), ...(work?.skipped ?? [])].map(({ path }) => path).sort(),
    blockers,
    notes,
    validation: facts.validation,
    unrepeated,
    session: turn ? { agent: turn.session.agent, id: turn.session.id } : null,
    tree: work?.tree ?? null,
  };
  return { status, facts };
}

/** A gate that cannot tell refuses. */
async function findingsOf(gate: Gate, facts: Facts): Promise<Finding[]> {
  try {
    return await gate.check(facts);
  } catch (error) {
    const { message, next, hint = next ? undefined : 'Try again, or commit with Git.' } = toCairnError(error);
    return [{ message: `This could not be checked. ${message}`, hint, next }];
  }
}

function unreadablePolicy(error: unknown): Blocker {
  const { message, next, hint = next ? undefined : `Check that ${POLICY_FILE} can be read.` } = toCairnError(error);
  const places = error instanceof PolicyFileError ? [{ path: POLICY_FILE, line: error.line }] : [];
  return toBlocker('invalid-policy', { message, hint, next, places });
}

function toBlocker(code: string, { message, hint, next, places = [] }: Refusal): Blocker {
  return { code, message, hint, next, paths: [...new Set(places.map(({ path }) => path))], places };
}
