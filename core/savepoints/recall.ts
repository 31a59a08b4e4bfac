import { CairnError } from '../platform/errors';
import { typedBlocker } from './blocker-field';
import { fieldValue, projectValidation, type SavepointDocument } from './format/document';
import { asksNothing, PROJECT_VALIDATION } from './format/fields';
import { joinGoal } from './handoff-event';
import { cleanInput, DRAFTABLE, LISTS, mapParts, TEXTS, type ClaimedCheck, type Handoff } from './input';
import { readSavepoint } from './inspect';
import { unescapeCheck, unescapeText } from './write/escape';
import { DRAFTED, EVIDENCE, REQUEST } from './write/fields';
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
export function recallFields(document: SavepointDocument): Handoff {
  const read = (text: string): string => unescapeText(document, text);
  const value = (label: string): string => read(fieldValue(document, label) ?? '');
  const { status, reason = '', nextValidation } = projectValidation(document);
  const questions = value(TEXTS.unresolvedBlockers.label);
  return cleanInput({
    ...mapParts(TEXTS, (_, { label }) => value(label)),
    goal: joinGoal(value(TEXTS.goal.label), value(REQUEST)),
    ...mapParts(LISTS, (_, { label }) => listItems(fieldValue(document, label) ?? '').map(read)),
    unresolvedBlockers: asksNothing(questions) ? '' : questions,
    filesToInspectFirst: document.filesToInspect.map(({ path }) => recallPath(document, path)),
    drafted: mapParts(DRAFTABLE, (_, words) => new RegExp(`^- ${words}, from (.+)`, 'm').exec(value(DRAFTED))?.[1]),
    validation: {
      status,
      reason: unescapeCheck(document, reason),
      nextValidation: read(nextValidation),
      commands: recallCommands(document),
    },
  }).handoff;
}

/** The same, with a blocker that was typed into the file among the open questions. */
export function recallHandoff(document: SavepointDocument, saved?: SavepointDocument): Handoff {
  const handoff = recallFields(document);
  const open = [handoff.unresolvedBlockers, typedBlocker(document, saved)];
  return { ...handoff, unresolvedBlockers: open.filter(Boolean).join('\n') };
}

const listItems = (value: string): string[] =>
  value
    .split(/^[-*+] /m)
    .map((item) => item.replaceAll('\n  ', '\n').trimEnd())
    .filter(Boolean);

/** A path as it is written in the text, turned into the form in which Git gives it. */
export const recallPath = (document: SavepointDocument, written: string): string =>
  unescapeText(document, written).replace(/^\.\//, '');

/** The value of a field that holds one name or id, with or without backticks. */
export function recallName(document: SavepointDocument, label: string): string | undefined {
  const value = fieldValue(document, label);
  return value === undefined ? undefined : unescapeText(document, /^`([^`]+)`/.exec(value)?.[1] ?? value);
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
      command: unescapeCheck(document, command),
      result: result as Check['result'],
      summary: unescapeCheck(document, summary),
      evidence: evidence as Check['evidence'],
    }),
  );
}

function recallCommands(document: SavepointDocument): ClaimedCheck[] {
  const checks = recallChecks(document);
  if (checks.length > 0) return checks;
  const entries = (fieldValue(document, PROJECT_VALIDATION) ?? '').matchAll(/\b(\w{2,9}): `([^`\n]+)` - ([^;\n]+)/g);
  return [...entries].map(([, result = '', command = '', summary = '']) => ({
    command: unescapeCheck(document, command),
    result,
    summary: unescapeCheck(document, summary),
  }));
}
