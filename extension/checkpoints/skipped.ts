import { SKIP_REASONS, type Skipped } from '../../core/checkpoints/model';
import { plural, quotePath } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { notify, SHOW_LOG } from '../ui/notifications';

/** Names the first file that was left out in a notification, and all of them in the log. */
export function reportSkipped({ log }: Cairn, subject: string, skipped: Skipped[]): void {
  const lines = skipped.map(({ path, reason }) => `${subject} leaves out ${quotePath(path)} (${SKIP_REASONS[reason]})`);
  for (const line of lines) log.warn(line);
  const [first, ...rest] = lines;
  if (first)
    notify('warning', rest.length > 0 ? `${first} and ${plural(rest.length, 'other file')}.` : `${first}.`, SHOW_LOG);
}
