import { isTextMode, type MarkerEntry, markerEntry, markerValue, type SavepointDocument } from '../format/document';
import { SAVEPOINT_FILE } from '../format/fields';
import { namesSavepointFile, NOT_WRITTEN } from '../format/marker';
import { leavesDetailsFolder, type DetailFact } from './disk';
import { setMarkerValue } from './fixes';
import type { Finding, LintContext, Rule } from './problem';

function wrongPath(entry: MarkerEntry, message: string, { path }: LintContext): Finding {
  // A line that has run into the next is for the marker's repair, which keeps both.
  const fixable = path !== undefined && namesSavepointFile(path) && !entry.value.includes('SAVEPOINT_MODE:');
  return {
    message,
    range: entry.valueRange,
    ...(fixable && { fix: setMarkerValue(entry, path, 'Use the path of this file') }),
  };
}

const wrongValue = (entry: MarkerEntry, message: string, value: string): Finding => ({
  message,
  range: entry.valueRange,
  fix: setMarkerValue(entry, value),
});

/** A rule on each citation of a detail file. */
function detailRule(code: string, fault: (path: string, fact: DetailFact | undefined) => string | false): Rule {
  return {
    code,
    severity: 'error',
    check: (document, { disk }) =>
      (isTextMode(document) ? [] : document.details).flatMap(({ path, range }) => {
        const message = fault(path, disk?.details[path]);
        return message ? { message, range } : [];
      }),
  };
}

function textModeFindings(document: SavepointDocument): Finding[] {
  const fixed = [
    ['SAVEPOINT_PATH', NOT_WRITTEN],
    ['DETAILS_READY', 'not-needed'],
  ] as const;
  return [
    ...fixed.flatMap(([key, value]) => {
      const entry = markerEntry(document, key);
      return entry && entry.value !== value ? wrongValue(entry, `In text mode ${key} must be ${value}.`, value) : [];
    }),
    ...document.details.map(({ range }) => ({ message: 'Text mode cannot cite a detail file.', range })),
  ];
}

/** Rules on the files that a Savepoint names: itself and its details. */
export const FILE_RULES: readonly Rule[] = [
  {
    code: 'text-mode-conflict',
    severity: 'error',
    check: (document) => (isTextMode(document) ? textModeFindings(document) : []),
  },
  {
    code: 'path-invalid',
    severity: 'error',
    check(document, context) {
      const entry = markerEntry(document, 'SAVEPOINT_PATH');
      if (!entry?.value || isTextMode(document) || namesSavepointFile(entry.value)) return [];
      return [wrongPath(entry, `SAVEPOINT_PATH must be an absolute path ending in ${SAVEPOINT_FILE}.`, context)];
    },
  },
  {
    code: 'path-mismatch',
    severity: 'error',
    check(document, context) {
      const entry = markerEntry(document, 'SAVEPOINT_PATH');
      if (!entry || isTextMode(document) || !namesSavepointFile(entry.value)) return [];
      const target = context.disk?.markerPath;
      if (target === 'another-file') return [wrongPath(entry, 'SAVEPOINT_PATH names another file.', context)];
      if (target !== 'missing' || context.allowExamplePaths) return [];
      return [wrongPath(entry, 'SAVEPOINT_PATH names no file here. The Savepoint may have been moved.', context)];
    },
  },
  {
    code: 'details-flag',
    severity: 'error',
    check(document) {
      const entry = markerEntry(document, 'DETAILS_READY');
      if (!entry || markerValue(document, 'SAVEPOINT_MODE') !== 'file') return [];
      const cited = document.details.length > 0;
      if (entry.value === 'yes' && !cited) {
        return [wrongValue(entry, 'DETAILS_READY is yes, but no `details/NAME.md` is cited.', 'not-needed')];
      }
      return entry.value === 'not-needed' && cited
        ? [wrongValue(entry, 'DETAILS_READY is not-needed, but a detail file is cited.', 'yes')]
        : [];
    },
  },
  detailRule(
    'detail-outside',
    (path, fact) =>
      (leavesDetailsFolder(path) || fact?.state === 'outside') && `${path} leads out of the details folder.`,
  ),
  detailRule('detail-missing', (path, fact) => fact?.state === 'missing' && `${path} does not exist.`),
  detailRule('detail-unreadable', (_path, fact) => fact?.state === 'unreadable' && fact.cause),
  detailRule('detail-secret', (path, fact) => {
    if (fact?.state !== 'read' || fact.secretLines.length === 0) return false;
    const [first = 1, ...others] = fact.secretLines;
    return `${path} holds a secret on line ${first}${others.length > 0 ? `, and ${others.length} more` : ''}.`;
  }),
];
