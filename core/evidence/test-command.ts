import { existsSync } from 'node:fs';
import { textSetting, toRepoPath, type Repo } from '../git/repo';
import { git, splitRecords } from '../git/run';
import { resolveNamed } from '../platform/named-paths';
import { innerLine, parseShellLine, programName, type ShellStep } from '../platform/shell';
import { wildcard } from '../platform/wildcards';
import { givesNoVerdict, isKnownChecker, isKnownRunner, unwrap } from './runners';
import type { Run } from './runs';

const SETTING = 'cairn.testCommand';

/** A test that a command line runs. */
export interface TestCommand {
  /** As typed, without the rest of the line. */
  command: string;
  /** The folders that the line entered first, in order. */
  entered: string[];
  /** Whether the line's exit code 0 means that it passed. */
  provesPass: boolean;
  /** Whether any other exit code means that it failed. */
  provesFailure: boolean;
}

/** The values of `cairn.testCommand`. Costs nothing where there are none. */
export async function testPatterns(repo: Repo): Promise<string[]> {
  const last = textSetting(repo, SETTING);
  if (last === undefined) return [];
  // An included file may be the project's, which must not steer Cairn. `last` has passed that check.
  const all = await git(repo, ['config', '--no-includes', '-z', '--get-all', SETTING], { allow: [1] });
  return [...new Set([...splitRecords(all), last])];
}

/** The tests of a command line, and what its exit code says of each. `cairn run` is left out, as it records itself. */
export const findTests = (line: string, patterns: string[] = []): TestCommand[] =>
  findChecks(line, (step) => isTestStep(step, patterns));

/** The same for the steps of any sort. */
export function findChecks(line: string, isWanted: (step: ShellStep) => boolean): TestCommand[] {
  const steps = parseShellLine(line) ?? [];
  return steps.flatMap((step, index) => {
    const [before, onward] = [steps.slice(0, index), steps.slice(index)];
    const entered = enteredBy(before);
    const provesPass = passes(before, onward);
    const provesFailure = provesPass && onward.length === 1 && surelyReached(before);
    const script = innerLine(unwrap(step.words).at(-1) ?? []);
    if (script !== undefined) {
      return findChecks(script, isWanted).map((inner) => ({
        command: inner.command,
        entered: [...entered, ...inner.entered],
        provesPass: provesPass && inner.provesPass,
        provesFailure: provesFailure && inner.provesFailure,
      }));
    }
    return isWanted(step) ? [{ command: step.typed.join(' '), entered, provesPass, provesFailure }] : [];
  });
}

export function isTestStep({ words }: Pick<ShellStep, 'words'>, patterns: string[]): boolean {
  const layers = unwrap(words);
  const named = layers.some((layer) => patterns.some((pattern) => matches(pattern, layer)));
  const inner = layers.at(-1) ?? [];
  return (named || isKnownRunner(inner)) && !givesNoVerdict(inner);
}

/** A test, or what else says whether the project is sound: a linter, a type checker or a build. */
export function isCheckStep(step: ShellStep, patterns: string[]): boolean {
  const inner = unwrap(step.words).at(-1) ?? [];
  if (programName(inner[0]) === 'cairn' && inner[1] === 'run') return true;
  return isTestStep(step, patterns) || (isKnownChecker(inner) && !givesNoVerdict(inner));
}

/** A pattern is the start of a command, word by word, and `*` stands for any part of a word. */
function matches(pattern: string, words: string[]): boolean {
  const bare = (word: string) => word.replaceAll('\\', '/').replace(/^\.\//, '');
  const wanted = parseShellLine(pattern)?.[0]?.words ?? [];
  return (
    wanted.length > 0 &&
    wanted.every(
      (part, index) => index < words.length && wildcard(bare(part).replace(/[?[]/g, '[$&]'))(bare(words[index] ?? '')),
    )
  );
}

export const enteredBy = (steps: ShellStep[]): string[] =>
  steps.flatMap(({ words }) => (/^(?:cd|pushd|popd)$/.test(words[0] ?? '') ? (words[1] ?? '~') : []));

function passes(before: ShellStep[], onward: ShellStep[]): boolean {
  const pipefail = before.some(({ words }) => /^set(?: -\w+)* -\w*o pipefail/.test(words.join(' ')));
  const leaves = before.some(({ words }) => /^(?:exit|return|exec|trap)$/.test(words[0] ?? ''));
  const skippable = before.findLast(({ then }) => then !== '|')?.then === '||';
  const carried = onward.every(({ then }, index) =>
    index === onward.length - 1 ? then !== '&' : then === '&&' || (then === '|' && pipefail),
  );
  return carried && !leaves && !skippable;
}

/** After `build &&`, a failure may be the build's. The caller checks that the folder of a `cd` exists. */
function surelyReached(before: ShellStep[]): boolean {
  const cannotFail = ({ words }: ShellStep) => /^(?:cd|export|set|echo|clear|\w+=[^]*)$/.test(words[0] ?? '');
  const isPlain = (step: ShellStep) =>
    cannotFail(step) && (unwrap(step.words).at(-1)?.length === 0 || !step.words[0]?.includes('='));
  const stopsEarly = before.some(({ words }) => /^set -\w*e/.test(words.join(' ')));
  const sameList = before.slice(stopsEarly ? 0 : before.findLastIndex(({ then }) => then === ';') + 1);
  return sameList.every(isPlain);
}

export type Verdict = Pick<Run, 'command' | 'folder' | 'exitCode'>;

/** A time-out, a missing program or a signal: the tests were cut short, or never began. */
const isCutShort = (code: number): boolean => code < 0 || (code >= 124 && code <= 192);

/** What an exit code proves about the tests of a line that began in `cwd`. Tests outside the worktree prove nothing. */
export function verdictsOf(repo: Repo, tests: TestCommand[], cwd: string, exitCode: number): Verdict[] {
  return tests.flatMap(({ command, entered, provesPass, provesFailure }) => {
    const certain = exitCode === 0 ? provesPass : provesFailure && !isCutShort(exitCode);
    const place = folderAfter(cwd, entered);
    const folder = certain && place !== undefined && existsSync(place) ? toRepoPath(repo, place) : undefined;
    return folder === undefined ? [] : { command, folder, exitCode };
  });
}

/** Undefined where only the shell knew, as after `cd "$DIR"` or `cd -`. */
export const folderAfter = (cwd: string, entered: string[]): string | undefined =>
  entered.some((folder) => /^[-~]|[$*?\0]|%\w+%/.test(folder)) ? undefined : resolveNamed(cwd, entered);
