import { shellOf } from '../agents/profiles';
import { listRuns, WHERE_SEEN, type Run } from '../evidence/runs';
import { transcriptRuns } from '../evidence/transcript';
import type { Repo } from '../git/repo';
import { shellQuote } from '../platform/shell';
import { redact } from '../redaction/redact';
import type { LiveSession } from './drafting/live-session';
import { filesNow } from './write/snapshot';
import type { Check } from './write/validation';

/**
 * The latest result of each command that Cairn saw run on some files, which these fingerprint ids all stand for.
 * `unrecorded` are further runs, for a caller that must not write.
 */
export function observedChecks(repo: Repo, fingerprints: (string | undefined)[], unrecorded: Run[] = []): Check[] {
  const runs = [...listRuns(repo), ...unrecorded.map((run) => ({ ...run, command: redact(run.command).text }))]
    .filter(({ fingerprint }) => fingerprints.includes(fingerprint))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const checks = runs.map(({ command, folder, exitCode, source }): Check => ({
    command: folder === '' ? command : `cd ${shellQuote(folder)} && ${command}`,
    result: exitCode === 0 ? 'passed' : 'failed',
    summary: source === 'run' ? `exit code ${exitCode}` : `exit code ${exitCode}, seen ${WHERE_SEEN[source]}`,
    evidence: 'observed',
    where: WHERE_SEEN[source],
  }));
  return [...new Map(checks.map((check) => [check.command, check])).values()];
}

/** The files as they are, and the results on them, with those in the Session's transcript. Writes nothing. */
export async function observedNow(repo: Repo, live: LiveSession | undefined) {
  const [files, runs] = await Promise.all([
    filesNow(repo),
    live ? transcriptRuns(repo, shellOf(live.session), live.actions) : [],
  ]);
  return { ...files, observed: observedChecks(repo, [files.fingerprint], runs) };
}
