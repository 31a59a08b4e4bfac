import type { Repo } from '../git/repo';
import { typed } from '../platform/actions';
import { parseShellLine, shellQuote } from '../platform/shell';
import { redact } from '../redaction/redact';
import type { State } from '../state/declarations';
import { stateFile } from '../state/store';

/** A command's result, which Cairn saw for itself. */
export type Run = State<'evidence'>['runs'][number];

/** A command's standing for some files: its latest run on them, or else its latest run, which is then stale. */
export interface Evidence extends Run {
  stale: boolean;
}

/** Completes "observed …". */
export const WHERE_SEEN: Record<Run['source'], string> = {
  run: `by ${typed({ action: 'run' })}`,
  transcript: "in the agent's transcript",
  editor: 'in the editor',
};

const KEPT_RUNS = 500;

const commandKey = (run: Run) => `${run.copy ? 'copy' : ''}\0${run.folder}\0${run.command}`;

const keptRuns = (repo: Repo): Run[] => stateFile(repo, 'evidence').glance()?.runs ?? [];

/** Every run kept that was made in this worktree itself, oldest first. */
export const listRuns = (repo: Repo): Run[] => keptRuns(repo).filter(({ copy }) => !copy);

/** One command's latest exit code on each fingerprint, here or on a copy. Its words may have been quoted in any way. */
export function exitCodesOf(repo: Repo, words: string[], folder: string): Map<string, number> {
  const line = words.map(shellQuote).join(' ');
  const isSame = (command: string) => {
    // A shell may have expanded these.
    const steps = /[$*?~]/.test(command) ? undefined : parseShellLine(command);
    return command === line || (steps?.length === 1 && steps[0]?.words.join('\0') === words.join('\0'));
  };
  const runs = keptRuns(repo).filter((run) => run.folder === folder && isSame(run.command));
  return new Map(runs.map(({ fingerprint, exitCode }) => [fingerprint, exitCode]));
}

export async function recordRun(repo: Repo, observed: Run): Promise<Run> {
  const run = { ...observed, command: redact(observed.command).text };
  await stateFile(repo, 'evidence').update((known) => {
    const ordered = [...(known?.runs ?? []), run].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const latest = new Map(ordered.map((each) => [commandKey(each) + each.fingerprint, each]));
    const runs = ordered.filter((each) => latest.get(commandKey(each) + each.fingerprint) === each);
    return { format: 1, runs: runs.slice(-KEPT_RUNS) };
  });
  return run;
}

/** One entry for each command, newest first, so that one command passing never clears another's failure. */
export function evidenceFor(repo: Repo, fingerprint: string): Evidence[] {
  const byCommand = new Map<string, Evidence>();
  for (const run of listRuns(repo)) {
    const stale = run.fingerprint !== fingerprint;
    if (!stale || byCommand.get(commandKey(run))?.stale !== false) byCommand.set(commandKey(run), { ...run, stale });
  }
  return [...byCommand.values()].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}
