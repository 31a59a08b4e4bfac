const ZERO_WIDTH_SPACE = '\u200b';

/**
 * Keeps text as text where the editor reads markup in a plain string: `[label](command:…)` in notifications and
 * prompts, and `$(icon)` in quick picks and the status bar. Links have no escape, so both are split invisibly.
 */
export const literal = (text: string): string => text.replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);

const MARKDOWN_LINES = 8;

/** The start of a text as Markdown that shows just that text. The editor's own `appendText` leaves addresses as links. */
export function markdownText(text: string, limit: number): string {
  const lines = text.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
  const start = lines.slice(0, MARKDOWN_LINES).join('\n').slice(0, limit);
  const shown = start.length < lines.join('\n').length ? `${start}…` : start;
  return shown.replace(/[!-/:-@[-`{-~]/g, '\\$&').replaceAll('\n', '  \n');
}

/** Absolute, because "5 minutes ago" goes stale in a view that never polls. */
export function shortTime(time: string, now = new Date()): string {
  const date = new Date(time);
  if (date.toDateString() === now.toDateString()) return date.toLocaleTimeString(undefined, { timeStyle: 'short' });
  const year = date.getFullYear() === now.getFullYear() ? undefined : 'numeric';
  return date.toLocaleDateString(undefined, { year, month: 'short', day: 'numeric' });
}

export const fullTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
