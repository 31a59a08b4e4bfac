import { SKIP_REASONS } from '../../core/checkpoints/model';
import { shellSentence, withAdvice } from '../../core/platform/actions';
import { oneLine, plural, quotePath, shortId } from '../../core/platform/text';
import { describeSession } from '../../core/recording/save-session';
import type { Stashed } from '../../core/recording/stash';
import { STATUS_WORDS } from '../../core/savepoints/format/validation';
import type { SavedSavepoint } from '../../core/savepoints/save';
import { draftedItems } from '../../core/savepoints/write/fields';

export const savedWarnings = ({ warnings, redactions, skipped }: SavedSavepoint): string[] => [
  ...warnings,
  ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
  ...skipped.map(({ path, reason }) => `Not captured: ${quotePath(path)} (${SKIP_REASONS[reason]})`),
];

export function describeSaved(saved: SavedSavepoint, sentence = shellSentence): string[] {
  const { path, checkpoint, point, validation, resumeReady, reasons } = saved;
  const evidence = validation.status.startsWith('not-run') ? '' : ` (${validation.evidence})`;
  return [
    `Wrote ${path}`,
    `Checkpoint ${shortId(checkpoint)}, Point ${shortId(point)}`,
    ...describeRecord(saved),
    ...draftedItems(saved.drafted).map((item) => `Drafted the ${item}`),
    `Project validation: ${STATUS_WORDS[validation.status]}${evidence}`,
    `RESUME_READY: ${resumeReady ? 'yes' : 'no'}`,
    ...reasons.map((reason) => `  ${reason.code}: ${oneLine(withAdvice(reason, sentence))}`),
  ];
}

function describeRecord({ session, branch }: SavedSavepoint): string[] {
  if (!session) return [];
  const which = `${describeSession(session)}${session.foundBy === 'newest' ? ', the newest here' : ''}`;
  return [`Recorded ${plural(session.events, 'new event')} of ${which} (${branch ?? 'loose'})`];
}

export function stashedWarnings({ session, warnings }: Stashed): string[] {
  if (session.foundBy !== 'newest') return warnings;
  return [`Took the newest Session here: ${describeSession(session)}, "${session.title}".`, ...warnings];
}

export function describeStashed({ id, branch, events, redactions, session }: Stashed): string[] {
  if (id === null) return [`Nothing new to save in ${describeSession(session)}.`];
  const what = events === 0 ? 'the earlier turns' : plural(events, 'event');
  const point = branch === null ? `loose Point ${shortId(id)}` : `Point ${shortId(id)} on ${branch}`;
  return [
    `Saved ${what} of ${describeSession(session)} as ${point}.`,
    ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
  ];
}
