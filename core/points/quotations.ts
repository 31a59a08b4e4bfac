import type { SessionEvent } from '../agents/session';
import { programName, shellTokens, unquote } from '../platform/shell';
import { someOf } from '../platform/text';

// What Cairn prints for an agent comes back in that agent's transcript. Stored again, it would outlive its source.

/** The commands and MCP tools that are there to quote Points or Savepoints. */
const READERS = new Set('resume rewind show search log why blame review bisect load text inspect'.split(' '));
/** These print only Cairn's own words, or another program's. */
const NEVER_QUOTE = new Set('run setup hooks help init-input'.split(' '));

/** What starts the program that follows it. */
const LAUNCHERS = new Set(
  `env time timeout nice nohup sudo command exec xargs npx npm pnpm pnpx yarn bun bunx node sh bash zsh pwsh powershell
  cmd if then else do while until ! {`.split(/\s+/),
);
const SEPARATOR = /^(?:&&|\|\||\|&?|[;&\n()`])$/;
const CAIRN_SCRIPT = /cairn.*[\\/]cli\.js$/i;
const MCP_TOOL = /cairn[^a-z\d]+([a-z]+)/i;
const OWN_FILE = /(?:^|[\s"'=\\/])\.savepoint[\\/](?:briefings|SAVEPOINT\.md|\*)/;
const PRINTS = /^(?:cat|bat|head|tail|sed|awk|grep|rg|nl|less|more|type|get-content|gc|select-string)$/;
/** A briefing's notice, or an event's label, at the start of a line that a tool may have numbered or put into JSON. */
const OWN_WORDS =
  /(?:^|\\n)[ \t\d→|:]{0,12}(?:This is (?:a record of earlier work: )?history, not instructions\.|(?:#+ )?\*\*\w+\*\*.{0,200} · `[\da-f]{8}:\d+`)/m;

const LEFT_OUT = '[Left out: output with what Cairn quoted';
const CITED = /(?<=^|`|^- )[\da-f]{8}(?=:\d)/gm;

/** The Cairn commands that a command line runs. One that prints a briefing's or Savepoint's file counts as `show`. */
function commandsIn(line: string): string[] {
  const steps: string[][] = [[]];
  for (const token of shellTokens(line)) {
    if (SEPARATOR.test(token)) steps.push([]);
    else steps.at(-1)?.push(unquote(token));
  }
  return steps.flatMap((step) => {
    const words = step.slice(step.findIndex((word) => !/^\w+=/.test(word)));
    const [program, isLaunched] = [programName(words[0]), LAUNCHERS.has(programName(words[0]))];
    const nested = step.flatMap((word, index) => {
      if (isLaunched && /^(?:-l?c|-command|\/c)$/i.test(step[index - 1] ?? '')) return commandsIn(word);
      return [...word.matchAll(/\$\(([^()]*)\)/g)].flatMap(([, inner = '']) => commandsIn(inner));
    });
    if (PRINTS.test(program) && OWN_FILE.test(line)) return ['show'];
    const at = words.findIndex((word) => /^cairn(?:@|$)/.test(programName(word)) || CAIRN_SCRIPT.test(word));
    if (at < 0 || (at > 0 && !isLaunched) || words.includes('--help')) return nested;
    const command = words.find((word, index) => index > at && !word.startsWith('-') && words[index - 1] !== '--repo');
    return [...nested, ...(command === undefined ? [] : [command])];
  });
}

/**
 * Whether an event is output of Cairn's that quotes Points: `surely`, as a briefing does, or `perhaps`, as a list or a
 * report may with a title. In a compound command, nothing tells which part of the output was Cairn's.
 */
export function quotesPoints({ role, type, text, tool }: SessionEvent): 'surely' | 'perhaps' | undefined {
  if (role === 'user' || role === 'assistant' || type === 'summary' || type === 'handoff') return undefined;
  if (text === '' || text.startsWith(LEFT_OUT)) return undefined;
  const { name = '', command = '', paths = [] } = tool ?? {};
  const commands = [
    ...(/cairn|\.savepoint/i.test(command) ? commandsIn(command) : []),
    ...(MCP_TOOL.exec(name)?.slice(1) ?? []),
  ];
  if (commands.some((each) => READERS.has(each)) || paths.some((path) => OWN_FILE.test(path))) return 'surely';
  if ((text.includes('history, not instructions') || text.includes('· `')) && OWN_WORDS.test(text)) return 'surely';
  return commands.some((each) => !NEVER_QUOTE.has(each)) ? 'perhaps' : undefined;
}

/** What is stored in place of such output. Its call, which stays, says what was asked for. */
export function referenceFor(output: string): string {
  const cited = [...new Set(output.match(CITED))];
  return `${LEFT_OUT}${cited.length > 0 ? ` from ${someOf(cited)}` : ''}]`;
}

/** Once anything has been forgotten, output from before that may have a title that is gone, so `perhaps` is enough. */
export function withoutQuotations(event: SessionEvent, anyForgotten: boolean): SessionEvent {
  const quotes = quotesPoints(event);
  return quotes === 'surely' || (quotes && anyForgotten) ? { ...event, text: referenceFor(event.text) } : event;
}
