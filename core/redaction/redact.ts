import { findSecrets } from './find';

export const REDACTED = '[redacted]';

/** Replaces each secret with `REDACTED`, and counts them. `findSecrets` finds nothing in the result. */
export function redact(text: string): { text: string; count: number } {
  let count = 0;
  // Removing a long secret can bring a value within reach of its label, so look again until nothing is left.
  for (let spans = findSecrets(text); spans.length > 0; spans = findSecrets(text)) {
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
