import {
  findField,
  findSection,
  type MarkerEntry,
  markerValue,
  type SavepointDocument,
  type Section,
} from '../format/document';
import {
  FILES_TO_INSPECT,
  type FieldSpec,
  MARKERS,
  REQUIRED_READING,
  RESUME_PROMPT,
  SECTIONS,
  type SectionSpec,
} from '../format/fields';
import type { Range } from '../format/lines';
import {
  isMarkerValue,
  namesSavepointFile,
  MARKER_KEYS,
  type MarkerKey,
  type MarkerValues,
  NOT_WRITTEN,
  READY_NEEDS,
  renderMarker,
} from '../format/marker';
import type { Fix, LintContext, TextEdit } from './problem';

const TRUST_SENTENCE = 'Compare this Savepoint with the repository before you edit. If they differ, disk state wins.';

function replace(document: SavepointDocument, range: Range, text: string): TextEdit {
  return { range, text: text.replaceAll('\n', /\r?\n/.exec(document.text)?.[0] ?? '\n') };
}

const insert = (document: SavepointDocument, at: number, text: string): TextEdit =>
  replace(document, { start: at, end: at }, text);

function append(document: SavepointDocument, text: string): TextEdit {
  const end = document.text.trimEnd().length;
  return replace(document, { start: end, end: document.text.length }, `${end > 0 ? '\n\n' : ''}${text}\n`);
}

export function setMarkerValue(entry: MarkerEntry, value: string, title = `Set ${entry.key} to ${value}`): Fix {
  return { title, edits: [{ range: entry.range, text: `${entry.key}: ${value}` }] };
}

/** Keeps each sound value and never claims more than the marker did: a flag that is lost becomes `no`. */
function repairedValues(document: SavepointDocument, { path }: LintContext): MarkerValues {
  const lost: Partial<MarkerValues> = {
    SAVEPOINT_PATH: path ?? NOT_WRITTEN,
    SAVEPOINT_MODE: markerValue(document, 'SAVEPOINT_PATH') === NOT_WRITTEN ? 'text' : 'file',
    DETAILS_READY: document.details.length > 0 ? 'no' : 'not-needed',
    BLOCKERS: 'none',
  };
  const repaired = (key: MarkerKey): string => {
    const written = markerValue(document, key) ?? '';
    return [written, written.toLowerCase()].find((value) => isMarkerValue(key, value)) ?? lost[key] ?? 'no';
  };
  const values = Object.fromEntries(MARKER_KEYS.map((key) => [key, repaired(key)])) as MarkerValues;
  if (values.SAVEPOINT_MODE === 'text') values.SAVEPOINT_PATH = NOT_WRITTEN;
  else if (!namesSavepointFile(values.SAVEPOINT_PATH) && path) values.SAVEPOINT_PATH = path;
  if (READY_NEEDS.some(([key, allowed]) => !allowed.includes(values[key]))) values.RESUME_READY = 'no';
  if (values.RESUME_READY === 'no' && values.BLOCKERS === 'none') values.BLOCKERS = 'needs-review';
  return values;
}

export function repairMarker(document: SavepointDocument, context: LintContext): Fix {
  const text = renderMarker(repairedValues(document, context));
  const { marker } = document;
  if (!marker) {
    const heading = findSection(document, MARKERS) ? '' : `## ${MARKERS}\n\n`;
    return { title: 'Add the marker', edits: [append(document, heading + text)] };
  }
  // Notes that were typed inside the fence, below the marker, are kept above it.
  const lastEntry = marker.entries.at(-1)?.range ?? marker.head;
  const notes = document.lines
    .filter((line) => line.start > lastEntry.end && line.end <= marker.range.end && line.text !== '')
    .slice(1)
    .filter((line) => !/^\s*(?:```|~~~)/.test(line.text))
    .map((line) => `${line.text}\n`)
    .join('');
  return { title: 'Repair the marker', edits: [replace(document, marker.range, notes ? `${notes}\n${text}` : text)] };
}

export function moveMarkerLast(document: SavepointDocument, marker: Range): Fix {
  const following = document.text.slice(marker.end);
  const gap = following.length - following.trimStart().length;
  const text = document.text.slice(marker.start, marker.end).replaceAll('\r\n', '\n');
  return {
    title: 'Move the marker to the end',
    edits: [{ range: { start: marker.start, end: marker.end + gap }, text: '' }, append(document, text)],
  };
}

/** `TODO`, not `none`: a fix must not make up an answer. */
const blankField = ({ label }: FieldSpec): string => `- ${label}: TODO`;

export function addField(document: SavepointDocument, section: Section, spec: SectionSpec, field: FieldSpec): Fix {
  const previous = spec.fields
    .slice(0, spec.fields.indexOf(field))
    .map(({ label }) => findField(document, label))
    .findLast((found) => found?.section === section.title);
  const first = document.fields.find((found) => found.section === section.title);
  const line = blankField(field);
  let edit = insert(document, section.heading.end, `\n\n${line}`);
  if (previous) edit = insert(document, previous.range.end, `\n${line}`);
  else if (first) edit = insert(document, first.range.start, `${line}\n`);
  return { title: `Add the field "${field.label}"`, edits: [edit] };
}

const SECTION_BODIES: Record<string, string> = {
  [REQUIRED_READING]: `1. ${FILES_TO_INSPECT}: none`,
  [RESUME_PROMPT]: `\`\`\`text\n${TRUST_SENTENCE}\n\`\`\``,
};

/** Where only the heading was lost, it goes back above its fields. */
export function addSection(document: SavepointDocument, spec: SectionSpec): Fix {
  const title = `Add the section "${spec.title}"`;
  const labels = spec.title === REQUIRED_READING ? [FILES_TO_INSPECT] : spec.fields.map(({ label }) => label);
  const orphan = [...document.fields, ...document.numberedFields].find(({ label }) => labels.includes(label));
  if (orphan) return { title, edits: [insert(document, orphan.range.start, `## ${spec.title}\n\n`)] };

  const body = SECTION_BODIES[spec.title] ?? spec.fields.map(blankField).join('\n');
  const text = `## ${spec.title}\n\n${body}`.trimEnd();
  const next = SECTIONS.slice(SECTIONS.indexOf(spec) + 1).flatMap((later) => findSection(document, later.title) ?? []);
  const at = next[0]?.heading.start ?? document.marker?.range.start;
  return { title, edits: [at === undefined ? append(document, text) : insert(document, at, `${text}\n\n`)] };
}

export function addTrustSentence(document: SavepointDocument, prompt: Section): Fix {
  return { title: 'Say that disk state wins', edits: [insert(document, prompt.heading.end, `\n\n${TRUST_SENTENCE}`)] };
}
