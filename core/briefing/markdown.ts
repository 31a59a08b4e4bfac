import { oneLine, printable, shortId } from '../platform/text';

// Whatever comes from a Point reaches a document through one of these, so it cannot become structure.

/** Text as it was written, in a fence that it cannot close. Past `limit` characters, its middle is left out. */
export function quote(text: string, limit = Infinity): string {
  const body = printable(shorten(text, limit)).replace(/^\n+/, '').trimEnd();
  const fence = delimiter(body, 3);
  return `${fence}\n${body}\n${fence}`;
}

/** A path, a command or a name, on one line. */
export const code = (text: string, limit = 200): string => span(printable(oneLine(text, limit)) || ' ');

/** A line as it is, between backticks that it cannot close. */
export function span(line: string): string {
  const ticks = delimiter(line, 1);
  return ticks === '`' ? `\`${line}\`` : `${ticks} ${line} ${ticks}`;
}

/** Words inside a line that has begun already. */
export const inline = (text: string, limit = 200): string =>
  printable(oneLine(text, limit)).replace(/[\\`*[\]<>&#|~$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '\\$&');

/** An address as people type it. */
export const cite = (address: string): string => code(shortAddress(address));

export const shortAddress = (address: string): string => address.replace(/^\w+/, shortId);

export const utcTime = (time: string): string => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** The start and the end, which hold what was asked and how it came out. */
function shorten(text: string, limit: number): string {
  // Saying what was cut takes room too.
  if (text.length <= limit + 12) return text;
  const head = text.slice(0, Math.ceil(limit * 0.6)).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - Math.floor(limit * 0.4)).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[… cut …]\n${tail}`;
}

function delimiter(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}
