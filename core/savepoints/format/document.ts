import {
  asksNothing,
  CHECKPOINT,
  EXACT,
  NEXT_VALIDATION,
  PROJECT_VALIDATION,
  QUESTIONS,
  QUOTING,
  SECTIONS,
  SEE_EXACT,
} from './fields';
import type { Line, Range } from './lines';
import type { MarkerKey } from './marker';
import type { Mention } from './mentions';
import { type ProjectValidation, readValidation } from './validation';

export interface Section {
  title: string;
  heading: Range;
  /** From the heading to the last line that is not blank. */
  range: Range;
}

export interface Field {
  label: string;
  /** Continuation lines are joined by `\n`, less their common indentation. */
  value: string;
  /** The title of the section that it stands in. */
  section: string | undefined;
  range: Range;
  labelRange: Range;
  valueRange: Range;
  /** The value's lines, as they stand in the text. */
  lines: Line[];
}

/** A line of the marker. One without a colon is all key. */
export interface MarkerEntry {
  key: string;
  value: string;
  range: Range;
  keyRange: Range;
  valueRange: Range;
}

export interface Marker {
  /** With its fence. */
  range: Range;
  /** The `SAVEPOINT_V1` line, or the line that stands in its place. */
  head: Range;
  entries: MarkerEntry[];
  hasStart: boolean;
  hasEnd: boolean;
  /** Whether it has a closed `text` fence to itself. */
  fenced: boolean;
}

export interface SavepointDocument {
  text: string;
  lines: Line[];
  sections: Section[];
  /** The items `- Label: value`. */
  fields: Field[];
  /** The items `1. Label: value`. */
  numberedFields: Field[];
  /** Each field `Blocker`, and each line that names a blocker in another spelling, such as `* **Blockers:** …`. */
  blockers: Field[];
  /** The last marker, which is the one that counts. */
  marker: Marker | undefined;
  earlierMarkers: Marker[];
  /** Each citation of `details/NAME.md`, relative to the Savepoint. A file may be cited more than once. */
  details: Mention[];
  /** Relative to the repository. */
  filesToInspect: Mention[];
  /** A code fence that is never closed: its opening line, and where what it was meant to hold ends. */
  unclosedFence: { opening: Range; end: number } | undefined;
}

/** A label that is used twice is read from the section where the format puts it. */
export function findField(document: SavepointDocument, label: string): Field | undefined {
  const home = SECTIONS.find(({ fields }) => fields.some((field) => field.label === label))?.title;
  const fields = document.fields.filter((field) => field.label === label);
  const found = fields.find((field) => field.section === home) ?? fields[0];
  return (found?.value.includes(SEE_EXACT) ? findField(document, EXACT + label) : undefined) ?? found;
}

export const isVerbatim = (document: SavepointDocument): boolean => findField(document, QUOTING) !== undefined;

export const fieldValue = (document: SavepointDocument, label: string): string | undefined =>
  findField(document, label)?.value;

export const findSection = (document: SavepointDocument, title: string): Section | undefined =>
  document.sections.find((section) => section.title === title);

export const markerEntry = (document: SavepointDocument, key: MarkerKey): MarkerEntry | undefined =>
  document.marker?.entries.find((entry) => entry.key === key);

export const markerValue = (document: SavepointDocument, key: MarkerKey): string | undefined =>
  markerEntry(document, key)?.value;

/** What the marker says; the linter judges whether it is so. */
export const claimsReady = (document: SavepointDocument): boolean => markerValue(document, 'RESUME_READY') === 'yes';

/**
 * The fields in which the text says that something stands in the way, whatever the marker says. Other tools list open
 * questions in a ready file, so those count only in Cairn's, which cite a Checkpoint.
 */
export const openQuestions = (document: SavepointDocument): Field[] =>
  [...document.blockers, findField(document, CHECKPOINT) && findField(document, QUESTIONS)]
    .filter((field) => field !== undefined)
    .filter(({ value }) => !asksNothing(value));

export const isTextMode = (document: SavepointDocument): boolean => markerValue(document, 'SAVEPOINT_MODE') === 'text';

/** Several rules ask, and a long value is slow to read. */
const validations = new WeakMap<SavepointDocument, ProjectValidation>();

export function projectValidation(document: SavepointDocument): ProjectValidation & { nextValidation: string } {
  const validation = validations.get(document) ?? readValidation(fieldValue(document, PROJECT_VALIDATION) ?? '');
  validations.set(document, validation);
  return {
    ...validation,
    nextValidation: fieldValue(document, NEXT_VALIDATION) ?? '',
  };
}
