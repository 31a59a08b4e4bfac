import type { SessionEvent } from '../agents/session';
import { isCheckStep, findChecks } from '../evidence/test-command';
import { tellingLines, tells } from './passages';

// All that a briefing takes from tools: how each check came out, and which commits were made.

/** One command line that tests, lints or builds. */
export interface Run {
  /** Its checks as they were typed, without the rest of the line. */
  checks: string[];
  /** Where the line went to run them. Empty if it stayed where its shell was. */
  folder: string;
  /** Unknown where the line hides their exit code, as a pipe does. */
  result: 'passed' | 'failed' | 'unknown';
  exitCode: number | undefined;
  /** What it printed of its trouble. */
  lines: string[];
  address: string;
  /** A file was edited after it. */
  overtaken?: boolean;
}

export interface Commit {
  id: string;
  subject: string;
  /** Its `commit` Point. */
  point?: string | undefined;
  /** No branch or tag here has it. */
  unlinked?: boolean;
}

/** Agents wrap a command's output in lines of their own. */
const FRAME = /^(?:exit code|process exited|wall time|chunk id|original token count|output:|command:)/i;
const READ_ENDS = 50_000;

export function runOf({ text, tool }: SessionEvent, address: string, patterns: string[] = []): Run | undefined {
  const { command = '', exitCode } = tool ?? {};
  const found = findChecks(command, (step) => isCheckStep(step, patterns));
  // Without a code or any output, it was refused or went on in the background.
  if (found.length === 0 || (exitCode === undefined && (tool?.failed === true || text.trim() === ''))) return undefined;
  const passed = exitCode === 0 && found.every(({ provesPass }) => provesPass);
  const ends = text.length > 2 * READ_ENDS ? [text.slice(0, READ_ENDS), text.slice(-READ_ENDS)] : [text];
  const output = passed ? [] : ends.flatMap((end) => end.split(/\r?\n/)).filter((line) => !FRAME.test(line));
  // In `npm run lint && grep x`, the code may be that of a search that found nothing.
  const last = found.at(-1);
  const failed =
    Boolean(exitCode) && (last?.provesFailure === true || (last?.provesPass === true && output.some(tells)));
  return {
    checks: found.map((each) => each.command),
    folder: last?.entered.at(-1) ?? '',
    result: passed ? 'passed' : failed ? 'failed' : 'unknown',
    exitCode,
    lines: failed || output.some(tells) ? tellingLines(output) : [],
    address,
  };
}

/**
 * The last run of each check, newest first. A failure that was followed by an edit, and then by a check that covers it and
 * passed, was mended under another spelling of its command.
 */
export function lastRuns(stages: { runs: Run[]; edits: unknown[] }[]): Run[] {
  const seen = new Set<string>();
  const last: Run[] = [];
  let edited = false;
  for (const { runs, edits } of stages.toReversed()) {
    for (const run of runs.toReversed()) {
      const overtaken = edited || run.overtaken === true;
      const isMended = overtaken && last.some((later) => later.lines.length === 0 && covers(later, run));
      const keys = run.checks.map((check) => `${run.folder} ${check}`);
      if (!isMended && !keys.some((key) => seen.has(key))) last.push({ ...run, overtaken });
      for (const key of keys) seen.add(key);
    }
    edited ||= edits.length > 0;
  }
  return last;
}

const sortOf = ({ checks }: Run) => /lint|build|type|tsc|fmt|format|e2e/.exec(checks.at(-1) ?? '')?.[0];

/** The words that pick a part of the project, as a test's file or name does. */
const narrowing = ({ checks }: Run) =>
  (checks.at(-1) ?? '')
    .replace(/^(?:\w+=\S* )*(?:(?:np|bun)x |\S+ (?:-m|exec) )?\S+/, '')
    .split(' ')
    .filter((word) => !/^(?:|-.*|[\d./>&]+|run|test|lint|build|(?:type)?check|fmt|format)$/.test(word));

/** A test that passes vouches for the build too. */
const covers = (later: Run, run: Run) =>
  (later.folder === '' || later.folder === run.folder) &&
  (sortOf(later) === sortOf(run)
    ? narrowing(later).every((word) => run.checks.some((check) => check.includes(word)))
    : sortOf(run) === 'build' && !sortOf(later));

export function commitsIn({ text, tool }: SessionEvent): Commit[] {
  if (!/\bgit\b[^]{0,200}?\b(?:commit|cherry-pick|revert)\b/.test(tool?.command ?? '')) return [];
  const made = text.slice(-READ_ENDS).matchAll(/^\[[^\]\n]{1,200} ([\da-f]{7,64})\] (.{1,200})$/gm);
  return Array.from(made, ([, id = '', subject = '']) => ({ id, subject }));
}

/** Whether a command took the latest commit off its branch. */
export const dropsCommit = ({ tool }: SessionEvent): boolean =>
  tool?.exitCode === 0 &&
  /\bgit (?:commit\b[^\n"']{0,80} --amend|reset(?: --\w+)* (?:HEAD[~^]|[\da-f]{7}|origin\/)[^\s;&|]* *(?:$|[;&|\n]|--\w))/.test(
    tool.command ?? '',
  );
