import { CairnError } from '../platform/errors';
import { fieldValue, markerValue, projectValidation, type SavepointDocument } from './format/document';
import { isNone, MARKERS, PROJECT_VALIDATION, RESUME_PROMPT, SECTIONS } from './format/fields';
import { splitBlockers } from './format/marker';
import { joinGoal } from './handoff-event';
import { cleanInput, DRAFTABLE, LISTS, mapParts, TEXTS, type ClaimedCheck, type Handoff } from './input';
import { readSavepoint } from './inspect';
import { unescapeText } from './write/escape';
import {
  CAPTURED_AT,
  CHECKPOINT,
  DRAFTED,
  EVIDENCE,
  FINGERPRINT,
  FINGERPRINT_APART,
  FULL_LIST,
  NOT_CAPTURED,
  REQUEST,
} from './write/fields';
import type { Additions } from './write/render';
import type { Check } from './write/validation';

/** Reads a file that must be a Savepoint, though it need not be a valid one. */
export async function readWithMarker(file: string): Promise<SavepointDocument> {
  const document = await readSavepoint(file);
  if (document.marker) return document;
  throw new CairnError('not-a-savepoint', `${file} has no SAVEPOINT_V1 marker.`, {
    hint: 'Check the path.',
    next: { action: 'save', lead: 'To make a Savepoint' },
  });
}

/** Reads back what the author of a Savepoint said, whether Cairn, a person or another tool wrote the file. */
export function recallHandoff(document: SavepointDocument): Handoff {
  const value = (label: string): string => fieldValue(document, label) ?? '';
  const { status, reason = '', nextValidation } = projectValidation(document);
  const questions = value(TEXTS.unresolvedBlockers.label);
  return cleanInput({
    ...mapParts(TEXTS, (_, { label }) => unescapeText(value(label))),
    goal: unescapeText(joinGoal(value(TEXTS.goal.label), value(REQUEST))),
    ...mapParts(LISTS, (_, { label }) => listItems(value(label)).map(unescapeText)),
    unresolvedBlockers: unescapeText(isNone(questions) || questions === '' ? authorsBlocker(document) : questions),
    filesToInspectFirst: document.filesToInspect.map(({ path }) => unescapeText(path).replace(/^\.\//, '')),
    drafted: mapParts(
      DRAFTABLE,
      (_, words) => new RegExp(`^- ${words}, from (.+)`, 'm').exec(unescapeText(value(DRAFTED)))?.[1],
    ),
    validation: {
      status,
      reason: unescapeText(reason),
      nextValidation: unescapeText(nextValidation),
      commands: recallCommands(document),
    },
  }).handoff;
}

/** `Blocker`, unless a tool filled it in from the marker: Cairn with a list, savepoint.py with the codes. */
function authorsBlocker(document: SavepointDocument): string {
  const value = fieldValue(document, 'Blocker') ?? '';
  const codes = splitBlockers(markerValue(document, 'BLOCKERS') ?? '');
  const generated = codes.length > 0 && (value.startsWith('- ') || value === codes.join(', '));
  return generated ? '' : value;
}

const listItems = (value: string): string[] => value.split(/^[-*+] /m).filter((item) => item.trim() !== '');

/** The value of a field that holds one name or id, with or without backticks. */
export function recallName(document: SavepointDocument, label: string): string | undefined {
  const value = fieldValue(document, label);
  return value === undefined ? undefined : unescapeText(/^`([^`]+)`/.exec(value)?.[1] ?? value);
}

/** An id from a file goes to Git only if it looks like nothing else. */
export function recallId(document: SavepointDocument, label: string): string | undefined {
  return recallName(document, label)?.match(/^(?:[0-9a-f]{40}|[0-9a-f]{64})(?:\+[0-9a-f]+)?$/)?.[0];
}

const CHECK_LINE = /^- (passed|failed|unknown) \((observed|claimed)\): `([^`\n]+)`(?: - (.*))?$/gm;

/** The checks as the file lists them. Whether `observed` is true is for the reader to find out. */
export function recallChecks(document: SavepointDocument): Check[] {
  return [...(fieldValue(document, EVIDENCE) ?? '').matchAll(CHECK_LINE)].map(
    ([, result, evidence, command = '', summary = '']) => ({
      command: unescapeText(command),
      result: result as Check['result'],
      summary: unescapeText(summary),
      evidence: evidence as Check['evidence'],
    }),
  );
}

function recallCommands(document: SavepointDocument): ClaimedCheck[] {
  const checks = recallChecks(document);
  if (checks.length > 0) return checks;
  const entries = (fieldValue(document, PROJECT_VALIDATION) ?? '').matchAll(/\b(\w{2,9}): `([^`\n]+)` - ([^;\n]+)/g);
  return [...entries].map(([, result = '', command = '', summary = '']) => ({
    command: unescapeText(command),
    result,
    summary: unescapeText(summary),
  }));
}

const OUR_LABELS = new Set<string>([
  ...[...SECTIONS.flatMap(({ fields }) => fields), ...Object.values(TEXTS), ...Object.values(LISTS)].map(
    ({ label }) => label,
  ),
  ...[CAPTURED_AT, CHECKPOINT, DRAFTED, EVIDENCE, FINGERPRINT, FINGERPRINT_APART, FULL_LIST, NOT_CAPTURED, REQUEST],
]);

/** The sections and fields that are not Cairn's, as they were written. */
export function recallAdditions({ text, sections, fields, numberedFields }: SavepointDocument): Additions {
  const slice = (start: number, end: number): string =>
    text
      .slice(start, end)
      .replace(/[ \t]*\r\n?/g, '\n')
      .trim();
  return sections.flatMap(({ title, heading, range }) => {
    if (title === MARKERS || title === RESUME_PROMPT) return [];
    if (!SECTIONS.some((known) => known.title === title)) {
      const body = slice(heading.end, range.end);
      const ours = fields.filter(({ section, label }) => section === title && OUR_LABELS.has(label));
      const rest = ours.reduce((left, field) => left.replace(slice(field.range.start, field.range.end), ''), body);
      return [{ section: title, text: rest.trim() }];
    }
    return [...numberedFields, ...fields]
      .filter(({ section, label }) => section === title && !OUR_LABELS.has(label))
      .map((field) => ({ section: title, text: slice(field.range.start, field.range.end) }));
  });
}
