import { findSecrets } from './find';

export const REDACTED = '[redacted]';

/** Replaces each secret with `REDACTED`, and counts them. */
export function redact(text: string): { text: string; count: number } {
  const spans = findSecrets(text);
  let result = '';
  let position = 0;
  for (const { start, end } of spans) {
    result += text.slice(position, start) + REDACTED;
    position = end;
  }
  return { text: result + text.slice(position), count: spans.length };
}
