import { findField, type Field, type SavepointDocument } from './format/document';
import { CHECKPOINT, EXACT, RESUME_PROMPT, SECTIONS, SEE_EXACT } from './format/fields';
import { lineIndexAt, type Range } from './format/lines';
import { LISTS, TEXTS, tidy } from './input';
import { REQUEST } from './write/fields';
import { WORKED_OUT } from './write/merge';
import { PROMPT_LINES, TITLE } from './write/render';

const LABELS = new Set([
  ...SECTIONS.flatMap(({ fields }) => fields.map(({ label }) => label)),
  ...[...Object.values(TEXTS), ...Object.values(LISTS)].map(({ label }) => label),
  ...WORKED_OUT,
  REQUEST,
]);
const HEADINGS = new Set([TITLE, ...SECTIONS.map(({ title }) => `## ${title}`)]);

const isKnown = ({ label }: Field): boolean => LABELS.has(label.startsWith(EXACT) ? label.slice(EXACT.length) : label);

/** What a person has written in one of Cairn's Savepoints outside its fields, in the order of the file. */
export function handNotes(document: SavepointDocument): string {
  if (!findField(document, CHECKPOINT)) return '';
  const { lines, fields, numberedFields, blockers, sections, marker } = document;
  const notes: (string | undefined)[] = lines.map(({ text }) => (HEADINGS.has(text) ? undefined : text));
  const leaveOut = ({ start, end }: Range): void =>
    void notes.fill(undefined, lineIndexAt(lines, start), lineIndexAt(lines, end) + 1);
  for (const field of [...[...fields, ...numberedFields].filter(isKnown), ...blockers])
    leaveOut(field.value.startsWith(SEE_EXACT) ? field.labelRange : field.range);
  if (marker) leaveOut(marker.range);
  let at = lineIndexAt(lines, sections.find(({ title }) => title === RESUME_PROMPT)?.range.start ?? Infinity);
  for (const line of PROMPT_LINES) {
    const index = notes.indexOf(line, at);
    if (index >= 0) [notes[index], at] = [undefined, index];
  }
  return tidy(notes.filter((line) => line !== undefined).join('\n')).replace(/\n{3,}/g, '\n\n');
}
