import { isFrameLine, resembles, salvageEntries } from '../format/damaged-marker';
import { findSection, markerValue, type SavepointDocument } from '../format/document';
import { MARKERS, RESUME_PROMPT } from '../format/fields';
import type { Line } from '../format/lines';
import {
  flagsFor,
  isMarkerValue,
  MARKER_KEYS,
  namesSavepointFile,
  NOT_WRITTEN,
  READY_NEEDS,
  renderMarker,
  splitBlockers,
  type MarkerKey,
  type MarkerValues,
} from '../format/marker';
import { applyEdits, replace } from './fixes';
import type { Fix, LintContext, TextEdit } from './problem';

export const NEEDS_REVIEW = 'needs-review';

export const markerLines = ({ lines, marker }: SavepointDocument): Line[] =>
  marker ? lines.filter(({ start, end }) => start >= marker.range.start && end <= marker.range.end) : [];

/** Whether a line in the marker is no part of it, but something that a person typed there. */
export const isStray = ({ text }: Line): boolean => !isFrameLine(text) && salvageEntries(text).length === 0;

/** Keeps each sound value. A lost one is as it was saved, or else what the rest of the file implies. */
function repairedValues(document: SavepointDocument, { path, saved }: LintContext): MarkerValues {
  const entries = markerLines(document).flatMap(({ text }) => salvageEntries(text));
  const written = (key: MarkerKey): string[] => entries.flatMap(([each, value]) => (each === key ? value : []));
  const sound = (key: MarkerKey): string | undefined =>
    written(key)
      .flatMap((value) => (key === 'BLOCKERS' && resembles(value, 'none') ? 'none' : [value, value.toLowerCase()]))
      .find((value) => isMarkerValue(key, value));
  const known = (key: MarkerKey): string | undefined => {
    if (key === 'RESUME_READY' && /^n/i.test(written(key)[0] ?? '')) return 'no';
    return sound(key) ?? (saved && document.marker && markerValue(saved, key));
  };

  const isReady = known('RESUME_READY') === 'yes';
  const codes = splitBlockers(known('BLOCKERS') ?? '');
  // A marker that says ready, or names all that is wrong, vouches for the rest.
  const vouches = isReady || known('BLOCKERS') !== undefined;
  const flag = (holds: boolean): string => (vouches && holds ? 'yes' : 'no');
  const flags = flagsFor(codes);
  const implied: MarkerValues = {
    SAVEPOINT_PATH: path ?? NOT_WRITTEN,
    SAVEPOINT_MODE: known('SAVEPOINT_PATH') === NOT_WRITTEN ? 'text' : 'file',
    DETAILS_READY: document.details.length > 0 ? flag(true) : 'not-needed',
    PROMPT_READY: flag(findSection(document, RESUME_PROMPT) !== undefined),
    DISK_RECORDED: flag(findSection(document, 'Repo Snapshot') !== undefined),
    VALIDATION_RECORDED: flag(flags.VALIDATION_RECORDED === 'yes'),
    REDACTION_CHECKED: flag(flags.REDACTION_CHECKED === 'yes'),
    RESUME_READY: flag(codes.length === 0),
    BLOCKERS: 'none',
  };
  const values = Object.fromEntries(MARKER_KEYS.map((key) => [key, known(key) ?? implied[key]])) as MarkerValues;
  if (values.SAVEPOINT_MODE === 'text') values.SAVEPOINT_PATH = NOT_WRITTEN;
  else if (!namesSavepointFile(values.SAVEPOINT_PATH) && path) values.SAVEPOINT_PATH = path;
  if (READY_NEEDS.some(([key, allowed]) => !allowed.includes(values[key]))) values.RESUME_READY = 'no';
  if (values.SAVEPOINT_MODE === 'file' && values.RESUME_READY === 'no' && values.BLOCKERS === 'none')
    values.BLOCKERS = NEEDS_REVIEW;
  return values;
}

/** A fence that holds nothing is a slip, and goes. */
export function closeFence(document: SavepointDocument): TextEdit[] {
  if (!document.unclosedFence) return [];
  const { opening, end } = document.unclosedFence;
  const held = document.text.slice(opening.start, end);
  if (isFrameLine(held)) return [{ range: { start: opening.start, end }, text: '' }];
  const [fence = ''] = /^`+|^~+/.exec(held) ?? [];
  return [replace(document, { start: end, end }, `\n${fence}`)];
}

/** All of the text but the marker, so that one can follow it. What was typed inside the marker stays. */
export function withoutMarker(document: SavepointDocument): string {
  const strays = markerLines(document)
    .filter(isStray)
    .map(({ text }) => text.replace(/^[`~]{3,} */, ''));
  const removal = document.marker && replace(document, document.marker.range, strays.join('\n'));
  return applyEdits(document.text, [...closeFence(document), ...(removal ? [removal] : [])]).trimEnd();
}

function endWith(document: SavepointDocument, title: string, marker: string): Fix {
  const body = withoutMarker(document);
  let start = 0;
  while (start < body.length && body[start] === document.text[start]) start++;
  // An editor cannot place an edit between the halves of a line ending or of a character.
  start = document.lines.findLast((line) => line.start <= start)?.start ?? 0;
  const { range, text } = replace(document, { start, end: document.text.length }, `${body && '\n\n'}${marker}\n`);
  return { title, edits: [{ range, text: body.slice(start) + text }] };
}

/** One edit that leaves one sound marker at the end, whatever is wrong with it. */
export function repairMarker(document: SavepointDocument, context: LintContext, title = 'Repair the marker'): Fix {
  const marker = renderMarker(repairedValues(document, context));
  if (document.marker) return endWith(document, title, marker);
  return endWith(document, 'Add the marker', findSection(document, MARKERS) ? marker : `## ${MARKERS}\n\n${marker}`);
}
