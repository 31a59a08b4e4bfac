import { currentFingerprint, fingerprintId } from '../checkpoints/fingerprint';
import { toRepoPath, type Repo } from '../git/repo';
import { recordRun, type Run } from './runs';
import { findTests, testPatterns, verdictsOf, type TestCommand } from './test-command';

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

/** Tests that are running in a task or a terminal, and the files that they started on. */
export interface RunningTests {
  tests: TestCommand[];
  cwd: string;
  fingerprint: string;
}

/** Undefined, and at no cost, for a line whose exit code will say nothing of a test. */
export async function beginTests(repo: Repo, line: string, cwd: string): Promise<RunningTests | undefined> {
  const tests = findTests(line, await testPatterns(repo)).filter(({ provesPass }) => provesPass);
  return tests.length > 0 ? { tests, cwd, fingerprint: fingerprintId(await currentFingerprint(repo)) } : undefined;
}

/** Records nothing if the files changed meanwhile: there is no telling which of them the tests saw. */
export async function finishTests(repo: Repo, running: RunningTests, exitCode: number): Promise<Run[]> {
  const { tests, cwd, fingerprint } = running;
  const verdicts = verdictsOf(repo, tests, cwd, exitCode);
  if (verdicts.length === 0 || fingerprintId(await currentFingerprint(repo)) !== fingerprint) return [];
  const at = new Date().toISOString();
  return Promise.all(verdicts.map((verdict) => recordRun(repo, { ...verdict, fingerprint, at, source: 'editor' })));
}
