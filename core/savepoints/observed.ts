import { listRuns } from '../evidence/runs';
import type { Repo } from '../git/repo';
import { shellQuote } from '../platform/shell';
import type { Check } from './write/validation';

/** The latest result of each command that Cairn saw run on some files, which these fingerprint ids all stand for. */
export async function observedChecks(repo: Repo, fingerprints: (string | undefined)[]): Promise<Check[]> {
  const runs = (await listRuns(repo)).filter(({ fingerprint }) => fingerprints.includes(fingerprint));
  const checks = runs.map(({ command, folder, exitCode }): Check => ({
    command: folder === '' ? command : `cd ${shellQuote(folder)} && ${command}`,
    result: exitCode === 0 ? 'passed' : 'failed',
    summary: `exit code ${exitCode}`,
    evidence: 'observed',
  }));
  return [...new Map(checks.map((check) => [check.command, check])).values()];
}
