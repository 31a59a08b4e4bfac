import { evidenceFor } from '../evidence/runs';
import { transcriptRuns } from '../evidence/transcript';
import type { Repo } from '../git/repo';
import { oneLine } from '../platform/text';
import type { Turn } from '../recording/turn';
import { redact } from '../redaction/redact';
import { readLiveSession } from '../savepoints/drafting/live-session';
import type { Validation } from './model';

/** Each command's latest result on these files, among those recorded and those still only in the turn's transcript. */
export async function observedValidation(
  repo: Repo,
  turn: Turn,
  fingerprint: string,
): Promise<{ validation: Validation[]; notes: string[] }> {
  const { live, unread } = await readLiveSession(repo, { sessionFile: turn.session.path });
  const unrecorded = live ? await transcriptRuns(repo, live.session, live.actions) : [];
  const runs = [...(await evidenceFor(repo, fingerprint)), ...unrecorded]
    .filter((run) => run.fingerprint === fingerprint)
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .map(({ command, folder, exitCode }) => ({ command: redact(command).text, folder, exitCode }));
  return {
    validation: [...new Map(runs.map((run) => [`${run.folder}\0${run.command}`, run])).values()],
    notes: unread === undefined ? [] : [`Test results in the agent's transcript were not checked. ${unread}`],
  };
}

export const describeValidation = ({ command, folder, exitCode }: Validation): string =>
  oneLine(`${exitCode === 0 ? 'passed' : `failed (exit ${exitCode})`}: ${command}${folder && ` (in ${folder})`}`, 200);
