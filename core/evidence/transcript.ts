import { join, posix } from 'node:path';
import { currentFingerprint, fingerprintId } from '../checkpoints/fingerprint';
import type { Fingerprint } from '../checkpoints/model';
import { isSavepointPath } from '../checkpoints/scan';
import { toRepoPath, type Repo } from '../git/repo';
import { git, splitRecords, type GitPlace } from '../git/run';
import { lstatIfExists } from '../platform/files';
import { resolveNamed } from '../platform/named-paths';
import { parseShellLine, programName, type ShellStep } from '../platform/shell';
import { unwrap } from './runners';
import { recordRun, type Run } from './runs';
import { enteredBy, findTests, folderAfter, isTestStep, testPatterns, verdictsOf, type Verdict } from './test-command';

/** What is needed of a Session's event. */
export interface ToolEvent {
  type: string;
  at?: string;
  text: string;
  tool?: { callId?: string; command?: string; paths?: string[]; edits?: true; exitCode?: number };
}

/** A tool's call or result, without its text. */
export type Action = NonNullable<ToolEvent['tool']> & { isCall: boolean; at: number; workdir: string | undefined };

/** Where an agent's commands run. */
export interface Shell {
  cwd: string | undefined;
  /** It stays where a command left it, within the project. */
  keepsCwd: boolean | undefined;
}

interface Result extends Verdict {
  startedAt: number;
  endedAt: number;
}

const KEPT_ACTIONS = 1000;

/** Keeps the latest commands and edits, in bounded memory. */
export function trackActions(actions: Action[], events: ToolEvent[]): void {
  for (const { type, at = '', text, tool } of events) {
    if (!tool || (tool.command === undefined && !tool.edits && !tool.paths)) continue;
    const isCall = type === 'tool_call';
    const workdir =
      isCall && tool.command ? /^(?:workdir|dir_path|(?:working_)?directory): (.+)$/m.exec(text)?.[1] : undefined;
    actions.push({ ...tool, isCall, at: Date.parse(at), workdir });
  }
  actions.splice(0, actions.length - KEPT_ACTIONS);
}

/** Records the results that still stand against the fingerprint. Without a test among the actions, it reads nothing. */
export async function recordTranscriptRuns(
  repo: Repo,
  shell: Shell,
  actions: Action[],
  files?: Fingerprint,
): Promise<void> {
  for (const run of await transcriptRuns(repo, shell, actions, files)) await recordRun(repo, run);
}

/**
 * The certain results of tests after which, by the transcript and by the files' times, no file changed.
 * `files` spares a scan where one has just been made.
 */
export async function transcriptRuns(repo: Repo, shell: Shell, actions: Action[], files?: Fingerprint): Promise<Run[]> {
  if (!actions.some(({ command, exitCode }) => command !== undefined && exitCode !== undefined)) return [];
  const results = standingResults(repo, shell, actions, await testPatterns(repo));
  if (results.length === 0) return [];
  // In this order, so that an edit made meanwhile shows in the times.
  const fingerprint = fingerprintId(files ?? (await currentFingerprint(repo)));
  const last = await lastChange(repo);
  // A test may make folders of its own, such as a cache.
  const lastEnd = Math.max(...results.map(({ endedAt }) => endedAt));
  return results
    .filter(({ startedAt }) => last.file <= startedAt && last.folder <= lastEnd)
    .map(({ command, folder, exitCode, endedAt }) => ({
      command,
      folder,
      exitCode,
      fingerprint,
      at: new Date(endedAt).toISOString(),
      source: 'transcript',
    }));
}

/** Each test command's last certain result, whatever has changed since. */
export async function lastResults(repo: Repo, shell: Shell, actions: Action[]): Promise<(Verdict & { at: string })[]> {
  if (!actions.some(({ exitCode }) => exitCode !== undefined)) return [];
  const results = standingResults(repo, shell, actions, await testPatterns(repo), { despiteEdits: true });
  return results.map((result) => ({ ...result, at: new Date(result.endedAt).toISOString() }));
}

function standingResults(
  repo: Repo,
  shell: Shell,
  actions: Action[],
  patterns: string[],
  { despiteEdits = false } = {},
): Result[] {
  const home = shell.cwd ?? repo.root;
  const isProjectFile = (given: string) => {
    const path = toRepoPath(repo, resolveNamed(home, [given]));
    return path !== undefined && !isSavepointPath(path);
  };
  const running = new Map<string | undefined, { cwd: string; startedAt: number }>();
  const results = new Map<string, Result>();
  let cwd = home;
  for (const { isCall, callId, command, edits, paths, exitCode, at, workdir } of actions) {
    const edited = edits === true && (paths?.some(isProjectFile) ?? true);
    if (isCall) {
      if (!despiteEdits && (edited || (command !== undefined && !isHarmless(command, patterns)))) {
        results.clear();
        running.clear();
      }
      if (command === undefined) continue;
      running.set(callId, { cwd: workdir === undefined ? cwd : resolveNamed(home, [workdir]), startedAt: at });
      if (shell.keepsCwd) cwd = stayIn(repo, cwd, command) ?? home;
      continue;
    }
    const call = running.get(callId);
    running.delete(callId);
    // Calls of one reply are written down together and run in turn, so a test begins when the edit before it ends.
    if (command === undefined) for (const later of running.values()) later.startedAt = Math.max(later.startedAt, at);
    if (!call || command === undefined || exitCode === undefined || Number.isNaN(at)) continue;
    for (const verdict of verdictsOf(repo, findTests(command, patterns), call.cwd, exitCode)) {
      results.set(`${verdict.folder}\0${verdict.command}`, { ...verdict, startedAt: call.startedAt, endedAt: at });
    }
  }
  return [...results.values()];
}

function stayIn(repo: Repo, cwd: string, command: string): string | undefined {
  if (command.startsWith('(') || !/cd |chdir |set-location /i.test(command)) return cwd;
  const folder = folderAfter(cwd, enteredBy(parseShellLine(command) ?? []));
  return folder !== undefined && toRepoPath(repo, folder) !== undefined ? folder : undefined;
}

const READERS = new Set(
  `cd pushd popd pwd ls dir tree cat head tail wc nl cut tr column grep egrep rg ag diff cmp stat file du df which type
  echo printf date sleep true false test [ export set clear jq ps basename dirname realpath whoami uname`.split(/\s+/),
);

/** Commands that leave the working tree alone unless they have certain words. Committing changes no fingerprint. */
const READING = [
  /^git(?: -C \S+| -c \S+| --no-pager)* (?:status|diff|log|show|blame|grep|ls-files|rev-parse|branch|remote|add|commit|tag|fetch|push|stash list)\b/,
  /^sed -n(?!.* -i)/,
  /^find(?!.* -(?:delete|exec|ok|fprint))/,
  /^sort(?!.* -o)/,
  /^cairn (?:save|text|load|status|validate|inspect|init-input|stash|log|show|search|sessions|why|checkpoint (?:create|list|show|diff))\b/,
];

/** Whether a command line is known to change none of the project's files. Tests count as such, if their times agree. */
function isHarmless(line: string, patterns: string[]): boolean {
  return parseShellLine(line)?.every((step) => isHarmlessStep(step, patterns)) ?? false;
}

function isHarmlessStep({ words, outputs }: ShellStep, patterns: string[]): boolean {
  if (
    !outputs.every((file) => /^(?:\/dev\/|\/tmp\/|(?:\$env:te?mp|%te?mp%)[\\/])/i.test(file) || isSavepointPath(file))
  )
    return false;
  const [first, ...rest] = unwrap(words).at(-1) ?? [];
  const program = programName(first);
  if (program === 'cairn' && rest[0] === 'run')
    return isTestStep({ words: rest.slice(rest[1] === '--' ? 2 : 1) }, patterns);
  return (
    first === undefined ||
    READERS.has(program) ||
    READING.some((pattern) => pattern.test([program, ...rest].join(' '))) ||
    isTestStep({ words }, patterns)
  );
}

export interface LastChange {
  /** When a file of the project was last written. */
  file: number;
  /** When one of its folders last gained or lost an entry, which is all that a deletion leaves behind. */
  folder: number;
}

/** Looks at every file that Git does not ignore, since one that was put back as committed shows in no status. */
async function lastChange(repo: GitPlace): Promise<LastChange> {
  const listed = await git(repo, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const folders = new Set(['.']);
  const last = { file: 0, folder: 0 };
  for (const path of splitRecords(listed)) {
    if (isSavepointPath(path)) continue;
    const stat = lstatIfExists(join(repo.root, path));
    // The change time too, since a copy or a move keeps an old modification time.
    if (stat && !stat.isDirectory()) last.file = Math.max(last.file, Number(stat.mtimeMs), Number(stat.ctimeMs));
    // A nested repository that is no submodule is listed with a slash.
    if (stat?.isDirectory() && !path.endsWith('/') && lstatIfExists(join(repo.root, path, '.git'))) {
      const inner = await lastChange({ root: join(repo.root, path) });
      last.file = Math.max(last.file, inner.file);
      last.folder = Math.max(last.folder, inner.folder);
    }
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  const ownFolderMade = lstatIfExists(join(repo.root, '.savepoint'))?.birthtimeNs;
  for (const folder of folders) {
    const stat = lstatIfExists(join(repo.root, folder));
    if (stat && stat.mtimeNs !== ownFolderMade) last.folder = Math.max(last.folder, Number(stat.mtimeMs));
  }
  return last;
}
