export const MB = 1024 * 1024;

export function formatBytes(bytes: number): string {
  const units = ['KB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), units.length);
  const unit = units[power - 1];
  return unit === undefined ? plural(bytes, 'byte') : `${Number((bytes / 1024 ** power).toFixed(1))} ${unit}`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? noun : nouns}`;
}

/** A list of at most `limit` lines, and then one that counts the rest. */
export const firstFew = (lines: string[], limit: number): string[] =>
  lines.length > limit ? [...lines.slice(0, limit), `and ${lines.length - limit} more`] : lines;

/** The first few of some names, for a sentence. */
export const someOf = (names: string[], limit = 5): string =>
  [names.slice(0, limit).join(', '), ...firstFew(names, limit).slice(limit)].join(' ');

/** Text as a title: on one line, without control characters, and at most `limit` characters long. */
export function oneLine(text: string, limit = Infinity): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length <= limit ? line : `${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Spells out the characters with which text could drive a terminal or reorder what it shows. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069](?<![\n\t])/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** A pattern that matches just this text. */
export const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A path in a list of one path a line. */
export function quotePath(path: string): string {
  return /[\p{Cc}"]/u.test(path) ? JSON.stringify(path) : path;
}

export function timeAgo(time: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${plural(minutes, 'minute')} ago`;
  if (minutes < 24 * 60) return `${plural(Math.floor(minutes / 60), 'hour')} ago`;
  if (minutes < 30 * 24 * 60) return `${plural(Math.floor(minutes / (24 * 60)), 'day')} ago`;
  return time.slice(0, 10);
}

export const shortId = (id: string): string => id.slice(0, 8);

const MAX_LISTED = 50;

/** Indented lines under a heading, or nothing if there are none. */
export function section(heading: string, lines: string[], limit = MAX_LISTED): string[] {
  return lines.length === 0 ? [] : [heading, ...firstFew(lines, limit).map((line) => `  ${line}`)];
}
