import { firstFew } from '../platform/text';

const MAX_LISTED = 50;

/** Indented lines under a heading, or nothing if there are none. */
export function section(heading: string, lines: string[], limit = MAX_LISTED): string[] {
  return lines.length === 0 ? [] : [heading, ...firstFew(lines, limit).map((line) => `  ${line}`)];
}
