import { currentFingerprint, fingerprintId } from '../checkpoints/fingerprint';
import { toRepoPath, type Repo } from '../git/repo';
import { recordRun, type Run } from './runs';

/** A command that is running, and the files that it started on. */
export type Observation = Omit<Run, 'exitCode' | 'at'>;

export async function beginObserving(repo: Repo, command: string, source: Run['source']): Promise<Observation> {
  const fingerprint = fingerprintId(await currentFingerprint(repo));
  return { command, folder: toRepoPath(repo, '.') ?? '', fingerprint, source };
}

/** The result counts for the files that the command started on. If they changed meanwhile, it is stale at once. */
export async function finishObserving(repo: Repo, observation: Observation, exitCode: number) {
  const run = await recordRun(repo, { ...observation, exitCode, at: new Date().toISOString() });
  return { ...run, stale: fingerprintId(await currentFingerprint(repo)) !== run.fingerprint };
}
