import { findField, findSection, type MarkerEntry, type SavepointDocument, type Section } from '../format/document';
import {
  FILES_TO_INSPECT,
  type FieldSpec,
  REQUIRED_READING,
  RESUME_PROMPT,
  SECTIONS,
  type SectionSpec,
} from '../format/fields';
import type { Range } from '../format/lines';
import type { Fix, TextEdit } from './problem';

const TRUST_SENTENCE = 'Compare this Savepoint with the repository before you edit. If they differ, disk state wins.';

export const applyEdits = (text: string, edits: TextEdit[]): string =>
  edits
    .toSorted((a, b) => b.range.start - a.range.start)
    .reduce((result, edit) => result.slice(0, edit.range.start) + edit.text + result.slice(edit.range.end), text);

export const lineEndingOf = ({ text }: SavepointDocument): string => /\r?\n/.exec(text)?.[0] ?? '\n';

/** In the document's own line endings. */
export function replace(document: SavepointDocument, range: Range, text: string): TextEdit {
  return { range, text: text.replaceAll('\n', lineEndingOf(document)) };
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
