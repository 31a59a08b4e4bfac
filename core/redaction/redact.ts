import { findSecrets } from './find';

export const REDACTED = '[redacted]';

/** Real text is clean after one pass, rarely two. */
const MAX_PASSES = 8;

/** Replaces each secret with `REDACTED`, and counts them. `findSecrets` finds nothing in the result. */
export function redact(text: string): { text: string; count: number } {
  let count = 0;
  // Removing a long secret can bring a value within reach of its label, so look again until nothing is left.
  for (let pass = 0, spans = findSecrets(text); spans.length > 0; pass++, spans = findSecrets(text)) {
    // Text built to give up one secret a pass would take quadratic time. It goes whole, so that none gets out.
    if (pass === MAX_PASSES) return { text: REDACTED, count: count + spans.length };
    const kept: string[] = [];
    let position = 0;
    for (const { start, end } of spans) {
      kept.push(text.slice(position, start));
      position = end;
    }
    kept.push(text.slice(position));
    const redacted = kept.join(REDACTED);
    if (redacted === text) break;
    text = redacted;
    count += spans.length;
  }
  return { text, count };
}
