import {
  claimsReady,
  isTextMode,
  type Marker,
  markerEntry,
  markerValue,
  type SavepointDocument,
} from '../format/document';
import { rangeOf } from '../format/lines';
import {
  isMarkerKey,
  isMarkerValue,
  MARKER_END,
  MARKER_KEYS,
  MARKER_SPECS,
  MARKER_START,
  READY_NEEDS,
} from '../format/marker';
import { closeFence, repairMarker } from './marker-repair';
import type { Finding, Rule } from './problem';

/** A rule whose faults are all mended by writing the marker afresh. */
function repairable(code: string, check: (marker: Marker, document: SavepointDocument) => Finding[]): Rule {
  return {
    code,
    severity: 'error',
    check(document, context) {
      const findings = document.marker ? check(document.marker, document) : [];
      if (findings.length === 0) return [];
      const fix = repairMarker(document, context);
      return findings.map((finding) => ({ ...finding, fix }));
    },
  };
}

/** The first entry for each known key, in the order written. */
const firstEntries = (marker: Marker): Marker['entries'] =>
  MARKER_KEYS.flatMap((key) => marker.entries.find((entry) => entry.key === key) ?? []).sort(
    (a, b) => a.range.start - b.range.start,
  );

export const MARKER_RULES: readonly Rule[] = [
  {
    code: 'marker-missing',
    severity: 'error',
    check(document, context) {
      if (document.marker) return [];
      const last = document.lines.findLast(({ text }) => text !== '') ?? { start: 0, end: 0 };
      const message = document.lines.some(({ text }) => text.trim() === MARKER_START)
        ? `The ${MARKER_START} marker is indented or inside another code fence, so it counts as text.`
        : `The file does not end with a ${MARKER_START} marker.`;
      return [{ message, range: rangeOf(last), fix: repairMarker(document, context) }];
    },
  },
  {
    code: 'fence-unclosed',
    severity: 'error',
    check(document) {
      const { unclosedFence, marker } = document;
      // Below the marker it is one more thing that may not follow.
      if (!unclosedFence || (marker && marker.range.end < unclosedFence.end)) return [];
      const edits = closeFence(document);
      const fix = { title: edits[0]?.text ? 'Close the fence' : 'Remove the fence', edits };
      return [{ message: 'This code fence is never closed.', range: unclosedFence.opening, fix }];
    },
  },
  {
    code: 'marker-duplicate',
    severity: 'error',
    check: ({ earlierMarkers }) =>
      earlierMarkers.map(({ head, range }) => ({
        message: 'A Savepoint has one marker, and another follows this one.',
        range: head,
        fix: { title: 'Remove this marker', edits: [{ range, text: '' }] },
      })),
  },
  {
    code: 'marker-not-last',
    severity: 'error',
    check(document, context) {
      const { marker, lines } = document;
      const after = marker && lines.find(({ text, start }) => text !== '' && start > marker.range.end);
      if (!after) return [];
      const fix = repairMarker(document, context, 'Move the marker to the end');
      return [{ message: 'Nothing may follow the marker.', range: rangeOf(after), fix }];
    },
  },
  repairable('marker-frame', ({ hasStart, hasEnd, fenced, head }) =>
    [
      ...(hasStart ? [] : [`The marker must start with the line ${MARKER_START}.`]),
      ...(hasEnd ? [] : [`The marker must end with the line ${MARKER_END}.`]),
      ...(fenced ? [] : ['The marker must stand alone in a closed `text` code fence.']),
    ].map((message) => ({ message, range: head })),
  ),
  repairable('marker-key-missing', ({ head }, document) =>
    MARKER_KEYS.filter((key) => !markerEntry(document, key)).map((key) => ({
      message: `The marker lacks ${key}.`,
      range: head,
    })),
  ),
  repairable('marker-key-unknown', ({ entries }) =>
    entries
      .filter(({ key }) => !isMarkerKey(key))
      .map(({ keyRange }) => ({
        message: 'The marker allows only its nine keys, and this is not one.',
        range: keyRange,
      })),
  ),
  repairable('marker-key-duplicate', (marker) => {
    const firsts = firstEntries(marker);
    return marker.entries
      .filter((entry) => isMarkerKey(entry.key) && !firsts.includes(entry))
      .map(({ key, keyRange }) => ({ message: `${key} is already in the marker.`, range: keyRange }));
  }),
  repairable('marker-key-order', (marker, document) => {
    const written = firstEntries(marker);
    const expected = MARKER_KEYS.filter((key) => markerEntry(document, key));
    return written
      .flatMap(({ key, keyRange }, index) =>
        key === expected[index]
          ? []
          : { message: `${expected[index] ?? ''} must come before ${key}.`, range: keyRange },
      )
      .slice(0, 1);
  }),
  repairable('marker-value', (marker) =>
    firstEntries(marker).flatMap(({ key, value, keyRange, valueRange }) => {
      if (!isMarkerKey(key) || isMarkerValue(key, value)) return [];
      const { open, values } = MARKER_SPECS[key];
      const message = open ? `${key} needs a value.` : `${key} must be ${Object.keys(values).join(' or ')}.`;
      return { message, range: value === '' ? keyRange : valueRange };
    }),
  ),
  repairable('marker-ready-conflict', (_marker, document) =>
    (claimsReady(document) ? READY_NEEDS : []).flatMap(([key, allowed]) => {
      const entry = markerEntry(document, key);
      if (!entry || !isMarkerValue(key, entry.value) || allowed.includes(entry.value)) return [];
      return { message: `RESUME_READY is yes, so ${key} must be ${allowed.join(' or ')}.`, range: entry.valueRange };
    }),
  ),
  {
    code: 'blockers-unnamed',
    severity: 'warning',
    check(document) {
      const blockers = markerEntry(document, 'BLOCKERS');
      if (blockers?.value !== 'none' || markerValue(document, 'RESUME_READY') !== 'no') return [];
      if (isTextMode(document)) return [];
      return [{ message: 'RESUME_READY is no, but BLOCKERS does not say why.', range: blockers.valueRange }];
    },
  },
];
