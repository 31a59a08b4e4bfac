import { existsSync } from 'node:fs';
import { currentFingerprint, fingerprintId } from '../checkpoints/fingerprint';
import type { Checkpoint } from '../checkpoints/model';
import { checkpointUsage } from '../checkpoints/retention';
import { isUnrecordedHome, unrecordedHome } from '../checkpoints/settings';
import { evidenceFor, type Evidence } from '../evidence/runs';
import { staleLock } from '../git/locks';
import type { Repo } from '../git/repo';
import { hasOptedIn, type MilestoneStatus } from '../milestones/model';
import type { Advice } from '../platform/actions';
import { toCairnError } from '../platform/errors';
import { listBranches, type Branch } from '../points/branches';
import { unrecordedTurn } from '../recording/activity';
import { nextSession, type NextSession } from '../recording/binding';
import { chooseSavepoint, type ChosenSavepoint } from '../savepoints/choose';
import { defaultSavepointPath } from '../savepoints/location';
import type { SavepointReport } from '../savepoints/report';
import { loadChosen } from '../savepoints/verify';
import { agentStatuses, type AgentStatus } from '../setup/connections';
import { gitHookStatus, type GitHookStatus } from '../setup/git-hooks';
import type { State } from '../state/declarations';
import { stateProblems } from '../state/store';
import { readHere, type Here } from './overview';

export interface Status {
  root: string;
  savepoint:
    | (Pick<SavepointReport, 'path' | 'state' | 'goal' | 'nextAction' | 'blockers' | 'drift'> &
        Pick<ChosenSavepoint, 'heldBy' | 'otherBranch'>)
    | null;
  checkpoints: { count: number; bytes: number; limit: number; newest: Checkpoint | null } | null;
  branches: Branch[];
  /** What is this Git branch's. */
  here: Here | null;
  /** What was resumed here and waits for a Session. */
  nextSession: NextSession | null;
  evidence: Evidence[];
  /** Null when milestones are off. */
  milestone: MilestoneStatus | null;
  gitHook: GitHookStatus | null;
  agents: AgentStatus[];
  /** The latest turn near here that no repository could record, whole or in part. */
  unrecorded: State<'unrecorded'> | null;
  /** Damaged state, and what could not be looked at. One broken part does not hide the others. */
  problems: ({ code: string; message: string } & Advice)[];
}

export async function readStatus(repo: Repo): Promise<Status> {
  const problems: Status['problems'] = [];
  const report = (error: unknown) => {
    const { code, message, hint, next } = toCairnError(error);
    if (!problems.some((problem) => problem.message === message)) problems.push({ code, message, hint, next });
    return null;
  };
  const part = <T>(read: (repo: Repo) => T | Promise<T>) => Promise.resolve(repo).then(read).catch(report);
  for (const problem of [...((await part(stateProblems)) ?? []), ...staleLock(repo)]) report(problem);
  if (await part(isUnrecordedHome)) report(unrecordedHome());
  // First, since it renames a Point branch whose Git branch was renamed.
  const here = await part(readHere);
  const [savepoint, checkpoints, branches, next, evidence, milestone, gitHook, agents] = await Promise.all([
    part(savepointStatus),
    part(checkpointUsage),
    part(listBranches),
    part(nextSession),
    part(currentEvidence),
    part(currentMilestone),
    part(gitHookStatus),
    part(agentStatuses),
  ]);
  return {
    root: repo.root,
    savepoint,
    checkpoints,
    branches: branches ?? [],
    here,
    nextSession: next,
    evidence: evidence ?? [],
    milestone,
    gitHook,
    agents: agents ?? [],
    unrecorded: unrecordedTurn(repo) ?? null,
    problems,
  };
}

async function savepointStatus(repo: Repo): Promise<Status['savepoint']> {
  if (!existsSync(defaultSavepointPath(repo))) return null;
  const chosen = await chooseSavepoint(repo);
  const { path, state, goal, nextAction, blockers, drift } = await loadChosen(repo, chosen);
  return { path, state, goal, nextAction, blockers, drift, heldBy: chosen.heldBy, otherBranch: chosen.otherBranch };
}

async function currentMilestone(repo: Repo): Promise<MilestoneStatus | null> {
  return hasOptedIn(repo) ? (await import('../milestones/status')).milestoneStatus(repo) : null;
}

async function currentEvidence(repo: Repo): Promise<Evidence[]> {
  return evidenceFor(repo, fingerprintId(await currentFingerprint(repo)));
}
