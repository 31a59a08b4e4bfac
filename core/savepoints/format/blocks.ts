import type { Line } from './lines';
import { isMarkerKey, MARKER_END, MARKER_START } from './marker';

/** The pieces of Markdown that give a Savepoint its structure. Only column 0 starts one, so indented text is inert. */
export type Block = { first: Line; last: Line } & (
  | { kind: 'heading'; level: number; title: string }
  | { kind: 'item'; numbered: boolean; bulletWidth: number; body: Line[] }
  | { kind: 'fence'; language: string; closed: boolean; body: Line[] }
  | { kind: 'bare-marker'; body: Line[] }
  | { kind: 'text' }
);

/** A block, and how many lines follow its first. */
type Reading = [block: Block, further: number];
type Reader = (first: Line, lines: readonly Line[], next: number) => Reading | undefined;

function takeWhile(lines: readonly Line[], from: number, accept: (text: string) => boolean): Line[] {
  const taken: Line[] = [];
  for (let line = lines[from]; line && accept(line.text); line = lines[from + taken.length]) taken.push(line);
  return taken;
}

const withoutBlankEnd = (lines: Line[]): Line[] => lines.slice(0, lines.findLastIndex(({ text }) => text !== '') + 1);

const readHeading: Reader = (first) => {
  const level = /^#{1,6}(?=[ \t])/.exec(first.text)?.[0].length;
  if (level === undefined) return undefined;
  return [{ kind: 'heading', level, title: first.text.slice(level).trim(), first, last: first }, 0];
};

const readItem: Reader = (first, lines, next) => {
  const bullet = /^(?:-|\d{1,9}[.)])[ \t]/.exec(first.text)?.[0];
  if (bullet === undefined) return undefined;
  const body = withoutBlankEnd(takeWhile(lines, next, (text) => text === '' || /^[ \t]/.test(text)));
  const numbered = !bullet.startsWith('-');
  return [{ kind: 'item', numbered, bulletWidth: bullet.length, body, first, last: body.at(-1) ?? first }, body.length];
};

const readFence: Reader = (first, lines, next) => {
  const fence = /^(?:`{3,}|~{3,})/.exec(first.text)?.[0];
  if (fence === undefined) return undefined;
  const language = first.text.slice(fence.length).trim();
  if (fence.startsWith('`') && language.includes('`')) return undefined;
  const closes = (text: string): boolean => /^ {0,3}(?:`+|~+)$/.test(text) && text.trimStart().startsWith(fence);
  const body = takeWhile(lines, next, (text) => !closes(text));
  const closer = lines[next + body.length];
  const last = closer ?? withoutBlankEnd(body).at(-1) ?? first;
  return [{ kind: 'fence', language, closed: closer !== undefined, body, first, last }, body.length + 1];
};

const readBareMarker: Reader = (first, lines, next) => {
  if (first.text !== MARKER_START || !isMarkerKey(lines[next]?.text.split(':', 1)[0] ?? '')) return undefined;
  const body = takeWhile(lines, next, (text) => /^[A-Z_]+:/.test(text));
  const end = lines[next + body.length];
  if (end?.text === MARKER_END) body.push(end);
  return [{ kind: 'bare-marker', body: [first, ...body], first, last: body.at(-1) ?? first }, body.length];
};

const READERS = [readHeading, readItem, readFence, readBareMarker];

export function readBlocks(lines: readonly Line[]): Block[] {
  const blocks: Block[] = [];
  for (let index = 0; index < lines.length; index++) {
    const first = lines[index];
    if (!first?.text) continue;
    let reading: Reading | undefined;
    for (const read of READERS) reading ??= read(first, lines, index + 1);
    blocks.push(reading?.[0] ?? { kind: 'text', first, last: first });
    index += reading?.[1] ?? 0;
  }
  return blocks;
}
