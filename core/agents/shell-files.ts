import { shellTokens, unquote } from '../platform/shell';
import { isSecretFile } from '../redaction/redact';

const names = (list: string) => new Set(list.split(' '));

const PRINTERS = names(
  'cat tac nl head tail less more bat batcat cut sort uniq tr paste column strings base64 xxd od hexdump diff ' +
    'show blame type get-content gc',
);
/** Their first argument is a pattern or a program, not a file. */
const FILTERS = names('grep egrep fgrep rg ag sed awk jq yq findstr select-string');
const WRITERS = names('tee set-content add-content out-file');
const SOURCES_OF_TEXT = names('echo printf write-output << <<<');

const MAY_NAME_ONE = /\.(?:env|pem|key|ppk|p8|p12|pfx|jks)|id_[rde]|ssh_host_/i;
const MAX_NESTING = 3;

/**
 * The files of secrets whose content a shell command prints, and those whose new content it spells out.
 * Naming such a file, as `cp`, `source` or `--env-file` do, is neither.
 */
export function secretFilesIn(command: string, depth = 0): { printed: string[]; written: string[] } {
  const found = { printed: [] as string[], written: [] as string[] };
  if (depth > MAX_NESTING || !MAY_NAME_ONE.test(command)) return found;
  const steps: string[][] = [[]];
  for (const token of shellTokens(command)) {
    if (/^(?:[;&|]+|[\n()`])$/.test(token)) steps.push([]);
    else steps.at(-1)?.push(unquote(token));
  }
  const spellsText = steps.some((words) => words.some((word) => SOURCES_OF_TEXT.has(word.toLowerCase())));
  for (const words of steps) {
    let program = '';
    let awaitsPattern = false;
    const editsInPlace = words.some((word) => /^-(?:i|-in-place)/.test(word));
    for (const [index, word] of words.entries()) {
      const before = words[index - 1] ?? '';
      const name = word.slice(word.lastIndexOf('/') + 1).toLowerCase();
      if (/\s/.test(word) && (/^-(?:l?c|command)$|^\/c$/i.test(before) || words[0] === 'ssh')) {
        const inner = secretFilesIn(word, depth + 1);
        found.printed = found.printed.concat(inner.printed);
        found.written = found.written.concat(inner.written);
      }
      if (!program && (PRINTERS.has(name) || FILTERS.has(name) || WRITERS.has(name))) {
        [program, awaitsPattern] = [name, FILTERS.has(name)];
      } else if (word.startsWith('-')) awaitsPattern &&= !/^--(?:regexp|expression|file)=/.test(word);
      else if (awaitsPattern) awaitsPattern = false;
      else if (!isSecretWord(word)) continue;
      else if (/^[\d&]?>/.test(before)) {
        if (spellsText) found.written.push(word);
      } else if (WRITERS.has(program) || (program === 'sed' && editsInPlace)) found.written.push(word);
      else if (program || before === '<') found.printed.push(word);
    }
  }
  return found;
}

/** Also as a pattern (`.env*`) or in a revision (`HEAD:.env`). */
function isSecretWord(word: string): boolean {
  if (word.length > 1000 || /(?:process|meta)\\?\.env$/.test(word)) return false;
  return isSecretFile(word.slice(word.lastIndexOf(':') + 1).replace(/\.?\*$/, ''));
}
