import { asRecords, asString, parseRecord, type JsonRecord } from './json';
import type { SessionEvent } from './session';

// What a turn wrote, by its edit calls alone. This is all that is known where no Checkpoint came before the turn.
// It reads the text of events, so it gives the same from a transcript and from a Point.

/** One text that a call put into a file. */
export interface Writing {
  /** As the agent gave it. */
  path: string;
  /** What it took the place of. Empty in a new file, and undefined where a whole file was written over. */
  before: string | undefined;
  after: string;
  /** The texts may begin and end in the middle of a line. */
  isFragment: boolean;
  /** The call's place among the events. */
  index: number;
}

type Text = Omit<Writing, 'index'>;

/** The edit calls that did not fail, each with its place and the text of its result. */
function editCalls(events: SessionEvent[]) {
  const results = new Map(events.filter(({ type }) => type === 'tool_result').map((each) => [each.tool?.callId, each]));
  results.delete(undefined);
  return events.flatMap(({ type, tool, text }, index) => {
    const result = results.get(tool?.callId);
    if (type !== 'tool_call' || !tool?.edits || result?.tool?.failed || result?.tool?.exitCode) return [];
    return { index, paths: tool.paths ?? [], text: tool.command ?? text, result: result?.text ?? '' };
  });
}

/** As the agent gave them. */
export const editedPaths = (events: SessionEvent[]): string[] => [
  ...new Set(editCalls(events).flatMap(({ paths }) => paths)),
];

export function writingsOf(events: SessionEvent[]): Writing[] {
  return editCalls(events).flatMap(({ index, paths, text, result }) => {
    // A parse that fails is slow.
    const record = (/^\s*\{/.test(text) ? parseRecord(Buffer.from(text)) : undefined) ?? argumentsOf(text, paths);
    const isNew = /^\W*(?:\w+ )?created\b/i.test(result);
    const given = fromArguments(record, paths[0] ?? '', isNew);
    const texts = given.length > 0 ? given : fromPatch(asString(record['input']) ?? text);
    return texts.map((each) => ({ ...each, index }));
  });
}

const NAMES = {
  path: ['file_path', 'filePath', 'path'],
  before: ['old_string', 'old_str', 'oldString', 'old_text', 'oldText'],
  after: ['new_string', 'new_str', 'newString', 'new_text', 'newText'],
  whole: ['content', 'contents', 'file_text'],
  list: ['edits', 'replacements'],
  other: [
    'replace_all',
    'replaceAll',
    'allow_multiple',
    'expected_replacements',
    'instruction',
    'explanation',
    'insert_line',
  ],
};

const NAMED_LINE = new RegExp(`^(${Object.values(NAMES).flat().join('|')}): (.*)`, 'gm');

/** Reads back what `argumentsText` wrote. A line of a file can look like an argument, so few count as one. */
function argumentsOf(text: string, paths: string[]): JsonRecord {
  const starts = new Map<string, number>();
  const has = (names: string[]) => names.some((name) => starts.has(name));
  for (const { 1: name = '', 2: rest = '', index } of text.matchAll(NAMED_LINE)) {
    const isArgument = NAMES.path.includes(name)
      ? paths.includes(rest)
      : !has(NAMES.whole) &&
        !(has([...NAMES.before, ...NAMES.after]) && [...NAMES.whole, ...NAMES.list].includes(name));
    if (isArgument && !starts.has(name)) starts.set(name, index);
  }
  const found = [...starts];
  return Object.fromEntries(
    found.map(([name, start], at) => {
      const value = text.slice(start + name.length + 2, (found[at + 1]?.[1] ?? text.length + 1) - 1);
      return [name, NAMES.list.includes(name) ? parseRecord(Buffer.from(`{"list":${value}}`))?.['list'] : value];
    }),
  );
}

function fromArguments(record: JsonRecord, outer: string, isNew: boolean): Text[] {
  const value = (names: string[]) => names.map((name) => asString(record[name])).find((each) => each !== undefined);
  const [path, after, whole] = [value(NAMES.path) ?? outer, value(NAMES.after), value(NAMES.whole)];
  if (after !== undefined) return [{ path, before: value(NAMES.before) ?? '', after, isFragment: true }];
  if (whole !== undefined) return [{ path, before: isNew ? '' : undefined, after: whole, isFragment: false }];
  return NAMES.list.flatMap((name) => asRecords(record[name])).flatMap((each) => fromArguments(each, path, false));
}

function fromPatch(patch: string): Text[] {
  return patch.split(/^(?=\*\*\* (?:Add|Update|Delete) File: )/m).flatMap((section): Text | Text[] => {
    const [header, action, named = '', moved] =
      /^\*\*\* (Add|Update) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?/.exec(section) ?? [];
    if (header === undefined) return [];
    const [path, [body = '']] = [(moved ?? named).trim(), section.slice(header.length).split(/^\*\*\* End /m)];
    const side = (hunk: string, marks: RegExp) =>
      hunk
        .split(/(?<=\n)/)
        .flatMap((line) => (line === '\n' ? line : marks.test(line) ? line.slice(1) : []))
        .join('');
    // An agent's own record of a patch has a new file as it is.
    if (action === 'Add')
      return { path, before: '', after: /^[^+\n]/m.test(body) ? body : side(body, /^\+/), isFragment: false };
    return body
      .split(/^@@.*\n/m)
      .filter((hunk) => /^[+-]/m.test(hunk) && !hunk.startsWith('--- '))
      .map((hunk) => ({ path, before: side(hunk, /^[ -]/), after: side(hunk, /^[ +]/), isFragment: false }));
  });
}
