import type { ComponentChild } from 'preact';
import { useReading } from './reading';

const REDACTED = /\[redacted\]/g;
/** Each mark is an element, and a text can be made of nothing else. */
const MAX_MARKS = 100;

export interface Span {
  start: number;
  end: number;
}

export function spansOf(text: string, pattern: RegExp | undefined): Span[] {
  const spans: Span[] = [];
  for (const { 0: found, index } of pattern ? text.matchAll(pattern) : []) {
    if (spans.push({ start: index, end: index + found.length }) === MAX_MARKS) break;
  }
  return spans;
}

export const hasRedaction = (text: string): boolean => text.search(REDACTED) >= 0;

/** Text with its redactions and find's matches marked. `found` gives the matches of a part of a longer text. */
export function Text({ text, found }: { text: string; found?: Span[] }) {
  const { find } = useReading();
  const redactions = spansOf(text, REDACTED);
  const parts: ComponentChild[] = [];
  let done = 0;
  for (const span of [...redactions, ...(found ?? spansOf(text, find))].sort((a, b) => a.start - b.start)) {
    if (span.start < done) continue;
    const marked = text.slice(span.start, span.end);
    parts.push(
      text.slice(done, span.start),
      redactions.includes(span) ? (
        <span class="redacted" title="A secret was removed before this was saved">
          {marked}
        </span>
      ) : (
        <mark>{marked}</mark>
      ),
    );
    done = span.end;
  }
  return <>{[...parts, text.slice(done)]}</>;
}

/** When it does not fit, its folder is cut and the file's name stays. */
export function Path({ path }: { path: string }) {
  const found = spansOf(path, useReading().find);
  const name = Math.max(0, path.search(/[/\\][^/\\]*.$/));
  return (
    <>
      <span class="path-folder">
        <Text text={path.slice(0, name)} found={within(found, 0, name)} />
      </span>
      <span class="path-name">
        <Text text={path.slice(name)} found={within(found, name, path.length)} />
      </span>
    </>
  );
}

/** The parts of these spans that lie between two offsets, counted from the first. */
export const within = (spans: Span[], from: number, to: number): Span[] =>
  spans
    .map(({ start, end }) => ({ start: Math.max(start, from) - from, end: Math.min(end, to) - from }))
    .filter(({ start, end }) => start < end);
