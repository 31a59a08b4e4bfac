const MAX_LISTED = 50;

/** Indented lines under a heading, or nothing if there are none. */
export function section(heading: string, lines: string[], limit = MAX_LISTED): string[] {
  const rest = lines.length > limit ? [`and ${lines.length - limit} more`] : [];
  return lines.length === 0 ? [] : [heading, ...[...lines.slice(0, limit), ...rest].map((line) => `  ${line}`)];
}
