import type { ComponentChild } from 'preact';
import { useReading } from './context';

const REDACTED = '[redacted]';
/** Each mark is an element, and a text can be made of nothing else. */
const MAX_MARKS = 100;

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

export const holds = (text: string, find: string): boolean => new RegExp(literal(find), 'iu').test(text);

/** Text with its redactions and the matches of find marked. */
export function Text({ text }: { text: string }) {
  const { find } = useReading();
  const pattern = new RegExp([REDACTED, ...(find?.trim() ? [find] : [])].map(literal).join('|'), 'giu');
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
