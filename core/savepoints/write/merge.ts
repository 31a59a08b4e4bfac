import { findField, findSection, type Field, type SavepointDocument } from '../format/document';
import { BLOCKER, EXACT, FILES_TO_INSPECT, PROJECT_VALIDATION, QUOTING, RESUME_PROMPT } from '../format/fields';
import { lineIndexAt, type Range } from '../format/lines';
import { parseSavepoint } from '../format/parse';
import { hasOlderEscapes, unescapeText } from './escape';
import { DRAFTED, EVIDENCE, field } from './fields';
import { SNAPSHOT_LABELS } from './render-snapshot';

/** A Savepoint as it is on disk, less its marker. */
export interface Earlier {
  document: SavepointDocument;
  /** The text that Cairn wrote, if a Point here has it. */
  saved: SavepointDocument | undefined;
  /** What a person typed as a blocker, anywhere in the file. The fresh text has it under `Blocker`. */
  typedBlocker: string;
  lineEnding: string;
  /** The labels of the fields that Cairn drafted, and has now drafted again. */
  redrafted?: string[];
}

/** The fields that Cairn works out. All else in the file is its author's. */
export const WORKED_OUT = new Set([
  ...SNAPSHOT_LABELS,
  ...[BLOCKER, DRAFTED, QUOTING, 'Savepoint validation', PROJECT_VALIDATION, EVIDENCE, 'Secret redaction check'],
]);

export const addedByHand = (label: string, value: string): string => field(`Added by hand to ${label}`, value);

/** A field that gives another's value exactly is part of that one. */
const labelOf = ({ label }: Field): string => (label.startsWith(EXACT) ? label.slice(EXACT.length) : label);

const allFields = ({ fields, numberedFields }: SavepointDocument): Field[] =>
  [...fields, ...numberedFields.filter(({ label }) => label === FILES_TO_INSPECT)].sort(
    (a, b) => a.range.start - b.range.start,
  );

const fieldsOf = (document: SavepointDocument | undefined, label: string): Field[] =>
  document ? allFields(document).filter((each) => labelOf(each) === label) : [];

const textOf = ({ text }: SavepointDocument, { start, end }: Range): string => text.slice(start, end);

/** Without the saved text, the lines of a list that Cairn made can only be told by their form. */
const LISTED =
  /^ +- (?:`[^`]*`(?: - from `[^`]*`)?$|\w+ \((?:observed|claimed)\): |(?:goal|current state|next action|files), from )/;

/**
 * Puts the fields that Cairn works out afresh into the earlier text, and leaves every other line where it is.
 * What was typed into such a field moves to a field of its own below it, where no later refresh takes it for Cairn's.
 */
export function mergeBody(earlier: Earlier, freshText: string): { text: string; moved: string[] } {
  const { document, saved } = earlier;
  const fresh = parseSavepoint(freshText);
  const lines: (string | undefined)[] = document.text.split(/\r\n?|\n/);
  const spanOf = ({ start, end }: Range): [number, number] => [
    lineIndexAt(document.lines, start),
    lineIndexAt(document.lines, end),
  ];
  const moved: string[] = [];

  function rewrite(label: string, fields: Field[]): void {
    const text = fieldsOf(fresh, label)
      .map(({ range }) => textOf(fresh, range))
      .join('\n');
    const written = new Set(fieldsOf(saved, label).flatMap((each) => each.lines.map((line) => line.text)));
    const isCairns = (line: string, opens: boolean): boolean =>
      (saved ? written.has(line) : opens || LISTED.test(line)) ||
      label === BLOCKER ||
      text.includes(unescapeText(document, line.trim()));
    const kept = fields.flatMap((each) => {
      const [opening = '', ...rest] = textOf(document, { start: each.labelRange.end + 1, end: each.range.end }).split(
        /\r\n?|\n/,
      );
      const below = rest.filter((line) => line.trim() === '' || !isCairns(line.trimEnd(), false));
      const value = [isCairns(opening.trim(), true) ? '' : opening.trim(), ...below].join('\n').trimEnd();
      return value ? addedByHand(label, value) : [];
    });
    if (kept.length > 0) moved.push(label);

    let last = 0;
    for (const each of fields) {
      const [from, to] = spanOf(each.range);
      lines.fill(undefined, from, to + 1);
      for (const line of each.lines) written.delete(line.text);
      last = to;
    }
    // Text that was typed at the margin, in the middle of a list, has cut the rest of the list off from its label.
    const next = allFields(document).find((each) => spanOf(each.range)[0] > last && findField(fresh, each.label));
    for (let index = last + 1; index < (next ? spanOf(next.range)[0] : lines.length); index++) {
      const line = document.lines[index]?.text ?? '';
      if (line.startsWith(' ') && written.delete(line)) lines[index] = undefined;
    }
    lines[last] = [text, ...kept].filter(Boolean).join('\n') || undefined;
  }

  // The format allows one such field, which gathers what the others say.
  for (const each of document.blockers) {
    const [from, to] = spanOf(each.range);
    lines.fill(undefined, from, to + 1);
  }

  const places = new Map<string, number>();
  const earlierLabels = saved ? allFields(saved).map(labelOf) : WORKED_OUT;
  for (const label of new Set([...allFields(fresh).map(labelOf), ...earlierLabels])) {
    const all = fieldsOf(document, label);
    // The same label in a section of the author's is the author's.
    const section = (all.find((each) => each.section === fieldsOf(fresh, label)[0]?.section) ?? all[0])?.section;
    const fields = all.filter((each) => each.section === section).slice(0, label === BLOCKER ? 1 : undefined);
    const last = fields.at(-1);
    if (!last) continue;
    places.set(label, spanOf(last.range)[1]);
    const isOutdated =
      fields.some(({ value }) => hasOlderEscapes(document, value)) && fieldsOf(fresh, label).length > 0;
    if (WORKED_OUT.has(label) || isOutdated || earlier.redrafted?.includes(label)) rewrite(label, fields);
  }

  // What the earlier text lacks follows whatever precedes it in the fresh one.
  let at = 0;
  const insert = (text: string): void => {
    // Indented text would become part of a field that is put above it.
    const free = lines.findIndex((line, index) => index > at && (line === undefined || /^\S/.test(line)));
    at = Math.max(
      at,
      lines.findLastIndex((line, index) => index < free && line !== ''),
    );
    lines[at] = lines[at] === undefined ? text : `${lines[at] ?? ''}\n${text}`;
  };
  for (const { title, range } of fresh.sections) {
    const heading = findSection(document, title)?.heading;
    if (heading) at = spanOf(heading)[0];
    else insert(title === RESUME_PROMPT ? `\n${textOf(fresh, range)}` : `\n## ${title}\n`);
    if (heading && title === RESUME_PROMPT) at = lines.length - 1;
    for (const each of allFields(fresh).filter(({ section }) => section === title)) {
      const place = places.get(labelOf(each));
      if (place === undefined) insert(textOf(fresh, each.range));
      else at = place;
    }
  }
  return {
    text: lines
      .filter((line) => line !== undefined)
      .join('\n')
      .trimEnd(),
    moved,
  };
}
