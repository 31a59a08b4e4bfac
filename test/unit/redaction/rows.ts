import { readFileSync } from 'node:fs';
import { findSecrets } from '../../../core/redaction/redact';
import { valueOf, type Shape } from './shapes';

/** A text in which `@@` stands for a value of the row's shape. */
interface Row {
  text: string;
  secret: boolean;
  shape: Shape | null;
}

/** Fills the rows of a JSON Lines file once for each seed. A secret counts as removed only if one span covers it. */
export function measureRows(file: string, seeds: string[]) {
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  const result = { secrets: 0, missed: [] as string[], harmless: 0, changed: [] as string[] };
  for (const seed of seeds) {
    for (const [index, line] of lines.entries()) {
      const { text, secret, shape }: Row = JSON.parse(line);
      const value = shape ? valueOf(shape, `${seed}/${index}`) : '';
      const filled = text.replace('@@', () => value);
      const spans = findSecrets(filled);
      const at = text.indexOf('@@');
      if (secret) {
        result.secrets++;
        if (!spans.some(({ start, end }) => start <= at && end >= at + value.length)) result.missed.push(filled);
      } else {
        result.harmless++;
        if (spans.length > 0) result.changed.push(filled);
      }
    }
  }
  return result;
}
