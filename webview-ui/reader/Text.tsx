import type { ComponentChild } from 'preact';
import { useReading } from './reading';

const REDACTED = '[redacted]';
/** Each mark is an element, and a text can be made of nothing else. */
const MAX_MARKS = 100;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

export const holds = (text: string, find: string): boolean => new RegExp(escaped(find), 'iu').test(text);

/** Matches what is marked in any text: redactions, and what find is looking for. */
export function useMarked(): RegExp {
  const { find } = useReading();
  return new RegExp([REDACTED, ...(find?.trim() ? [find] : [])].map(escaped).join('|'), 'giu');
}

export function Text({ text }: { text: string }) {
  const pattern = useMarked();
  const parts: ComponentChild[] = [];
  let end = 0;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    const mark =
      found === REDACTED ? (
        <span class="redacted" title="A secret was removed before this was saved">
          {found}
        </span>
      ) : (
        <mark>{found}</mark>
      );
    parts.push(text.slice(end, index), mark);
    end = index + found.length;
    if (parts.length === 2 * MAX_MARKS) break;
  }
  return <>{[...parts, text.slice(end)]}</>;
}
