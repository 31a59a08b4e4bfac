import { dirname } from 'node:path';
import { CairnError } from '../../platform/errors';
import { plural, quotePath } from '../../platform/text';
import { fieldValue, findField, projectValidation, type SavepointDocument } from '../format/document';
import { CHECKPOINT, PROJECT_VALIDATION } from '../format/fields';
import type { Range } from '../format/lines';
import { codeSpans, listedPaths, type Mention } from '../format/mentions';
import type { SavepointReport } from '../report';
import { dropEdit, followEdit, mentionsOf, renamedTo } from '../inspected-files';
import { recallPath } from '../recall';
import { verifySavepoint } from '../verify';
import { FINGERPRINT } from '../write/fields';
import { applyRules, type Finding, type Problem, type Rule } from './problem';

/** How the repository compares with a Savepoint, or the reason why that is not known. */
export type WorkspaceFacts = { report: SavepointReport; saved?: SavepointDocument | undefined } | { unchecked: string };

export async function checkWorkspace(file: string, document: SavepointDocument): Promise<WorkspaceFacts> {
  try {
    const facts = await verifySavepoint(file, document);
    return facts.report.root === null ? { unchecked: `${dirname(file)} is not in a Git repository.` } : facts;
  } catch (error) {
    if (!(error instanceof CairnError)) throw error;
    return { unchecked: `${error.message} ${error.hint ?? ''}`.trimEnd() };
  }
}

/** Changes when an edit calls for comparing again, because the text now speaks of another state. */
export const workspaceInputs = (document: SavepointDocument): string =>
  JSON.stringify([fieldValue(document, FINGERPRINT), fieldValue(document, CHECKPOINT)]);

const MAX_NAMED_FILES = 20;

/** The field that stands for the recorded state as a whole. */
function snapshotRange(document: SavepointDocument): Range {
  const field = findField(document, FINGERPRINT) ?? findField(document, '`git status --short`');
  return field?.range ?? document.marker?.head ?? { start: 0, end: 0 };
}

function driftFindings(document: SavepointDocument, { drift, comparedBy }: SavepointReport): Finding[] {
  const elsewhere = snapshotRange(document);
  if (comparedBy === 'unknown') {
    return [
      { message: 'The files have drifted, and this repository lacks the saved ones to say how.', range: elsewhere },
    ];
  }
  const unexpected = drift.filter(({ expected }) => !expected);
  if (unexpected.length === 0) return [];
  const places = new Map(
    fileMentions(document)
      .toReversed()
      .map(({ path, range }) => [path, range]),
  );
  // The files that the Savepoint speaks of matter most, so they are the last to be left out.
  const named = unexpected
    .toSorted((a, b) => Number(places.has(b.path)) - Number(places.has(a.path)))
    .slice(0, MAX_NAMED_FILES)
    .map(({ path, change }) => ({
      message: `${quotePath(path)} has drifted: ${change} since this Savepoint was saved.`,
      range: places.get(path) ?? elsewhere,
    }));
  const rest = unexpected.length - named.length;
  if (rest === 0) return named;
  return [
    ...named,
    { message: `${plural(rest, 'more file')} drifted. Load the Savepoint to list all.`, range: elsewhere },
  ];
}

function onValidation(document: SavepointDocument, applies: boolean, message: string): Finding[] {
  const field = findField(document, PROJECT_VALIDATION);
  return field && applies ? [{ message, range: field.valueRange }] : [];
}

const warning = (
  code: string,
  check: (document: SavepointDocument, report: SavepointReport) => Finding[],
): Rule<WorkspaceFacts> => ({
  code,
  severity: 'warning',
  check: (document, facts) => ('report' in facts ? check(document, facts.report) : []),
});

/** Rules on how the repository differs from what the Savepoint recorded. They never make the file invalid. */
export const WORKSPACE_RULES: readonly Rule<WorkspaceFacts>[] = [
  warning('drift', driftFindings),
  warning('validation-stale', (document, { validation }) =>
    onValidation(
      document,
      validation.stale && !projectValidation(document).status.startsWith('not-run'),
      'The files have changed since this result. Run the check again.',
    ),
  ),
  warning('validation-failing', (document, { validation }) =>
    onValidation(
      document,
      validation.status === 'failed-blocking' &&
        validation.evidence === 'observed' &&
        projectValidation(document).status !== 'failed-blocking',
      'Cairn saw a check fail on the files as they are now.',
    ),
  ),
  warning('required-file-missing', (document, { missingFiles, renamedFiles }) =>
    mentionsOf(document, missingFiles).map((mention) => {
      const path = recallPath(document, mention.path);
      const to = renamedTo(renamedFiles, path);
      const drop = { title: `Drop ${path} from the list`, edits: [dropEdit(document, mention)] };
      const finding = { message: `${path} is to be inspected first, but does not exist.`, range: mention.range };
      if (to === undefined) return { ...finding, fix: drop };
      const fix = { title: `Follow the rename to ${to}`, edits: [followEdit(document, mention, to)] };
      return { ...finding, fix, otherFix: drop };
    }),
  ),
  {
    code: 'drift-unchecked',
    severity: 'information',
    check: (document, facts) =>
      'unchecked' in facts
        ? [{ message: `Drift was not checked: ${facts.unchecked}`, range: snapshotRange(document) }]
        : [],
  },
];

export const lintWorkspace = (document: SavepointDocument, facts: WorkspaceFacts): Problem[] =>
  applyRules(WORKSPACE_RULES, document, facts);

/** Whether saving the Savepoint again, from the files as they are, is a way to deal with a problem. */
export const isMendedByRefresh = ({ code }: Problem): boolean =>
  ['drift', 'validation-stale', 'validation-failing', 'blocker-unmarked'].includes(code);

/**
 * Everything in a field that may be a path, with the places that speak of a file most directly first:
 * the files to inspect, then the lists of paths, then code quoted in a sentence.
 */
export function fileMentions(document: SavepointDocument): Mention[] {
  const lines = [...document.numberedFields, ...document.fields].flatMap((field) => field.lines);
  const quoted = lines.flatMap(codeSpans).map(({ text, start, end }) => ({ path: text, range: { start, end } }));
  const byPlace = new Map<number, Mention>();
  for (const { path, range } of [...document.filesToInspect, ...listedPaths(lines), ...quoted]) {
    if (!byPlace.has(range.start)) byPlace.set(range.start, { path: recallPath(document, path), range });
  }
  return [...byPlace.values()];
}
