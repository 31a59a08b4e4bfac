import { isSavepointPath } from '../checkpoints/scan';
import { unwrap } from './runners';
import { parseShellLine, programName, type ShellStep } from './shell-line';
import { isTestStep } from './test-command';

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
export function isHarmless(line: string, patterns: string[]): boolean {
  return parseShellLine(line)?.every((step) => isHarmlessStep(step, patterns)) ?? false;
}

function isHarmlessStep({ words, outputs }: ShellStep, patterns: string[]): boolean {
  if (!outputs.every((file) => /^(?:\/dev\/|\/tmp\/|nul$|\$null$)/i.test(file) || isSavepointPath(file))) return false;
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
