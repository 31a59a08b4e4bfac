import { statePath, type Repo } from '../git/repo';
import { readState, writeState } from '../platform/files';
import { withLock } from '../platform/lock';
import { redact } from '../redaction/redact';

/** A command's result, which Cairn saw for itself. */
export interface Run {
  command: string;
  /** Where it ran, from the worktree's root. `npm test` in two packages is two commands. */
  folder: string;
  exitCode: number;
  /** The id of the files that it ran on. */
  fingerprint: string;
  at: string;
  source: 'run' | 'transcript' | 'editor';
}

/** A command's standing for some files: its latest run on them, or else its latest run, which is then stale. */
export interface Evidence extends Run {
  stale: boolean;
}

/** Completes "observed …". */
export const WHERE_SEEN: Record<Run['source'], string> = {
  run: 'by `cairn run`',
  transcript: "in the agent's transcript",
  editor: 'in the editor',
};

const KEPT_RUNS = 500;

const runsPath = (repo: Repo) => statePath(repo, 'evidence.json');

const commandKey = (run: Run) => `${run.folder}\0${run.command}`;

/** Every run kept for this worktree, oldest first. */
export async function listRuns(repo: Repo): Promise<Run[]> {
  return (await readState<{ runs: Run[] }>(runsPath(repo)))?.runs ?? [];
}

export function recordRun(repo: Repo, observed: Run): Promise<Run> {
  const run = { ...observed, command: redact(observed.command).text };
  return withLock(statePath(repo, 'evidence.lock'), async () => {
    const ordered = [...(await listRuns(repo)), run].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const latest = new Map(ordered.map((each) => [commandKey(each) + each.fingerprint, each]));
    const runs = ordered.filter((each) => latest.get(commandKey(each) + each.fingerprint) === each);
    await writeState(runsPath(repo), { format: 1, runs: runs.slice(-KEPT_RUNS) });
    return run;
  });
}

/** One entry for each command, newest first, so that one command passing never clears another's failure. */
export async function evidenceFor(repo: Repo, fingerprint: string): Promise<Evidence[]> {
  const byCommand = new Map<string, Evidence>();
  for (const run of await listRuns(repo)) {
    const stale = run.fingerprint !== fingerprint;
    if (!stale || byCommand.get(commandKey(run))?.stale !== false) byCommand.set(commandKey(run), { ...run, stale });
  }
  return [...byCommand.values()].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}
