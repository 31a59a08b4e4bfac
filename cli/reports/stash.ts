import { plural, shortId } from '../../core/platform/text';
import { describeSession } from '../../core/recording/save-session';
import type { Stashed } from '../../core/recording/stash';

export function stashedWarnings({ session, warnings }: Stashed): string[] {
  if (session.foundBy !== 'newest') return warnings;
  return [`Took the newest Session here: ${describeSession(session)}, "${session.title}".`, ...warnings];
}

export function describeStashed({ id, branch, events, redactions, session }: Stashed): string[] {
  if (id === null) return [`Nothing new to save in ${describeSession(session)}.`];
  const what = events === 0 ? 'the earlier turns' : plural(events, 'event');
  const where = branch === null ? ', detached' : ` on ${branch}`;
  return [
    `Saved ${what} of ${describeSession(session)} as Point ${shortId(id)}${where}.`,
    ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
  ];
}
