import type { Field, MarkerEntry, SavepointDocument } from '../format/document';
import { PROJECT_VALIDATION, SECTIONS } from '../format/fields';
import { type Range, touches } from '../format/lines';
import { isMarkerKey, MARKER_SPECS } from '../format/marker';
import { readValidation, VALIDATION_STATUSES } from '../format/validation';

export interface Hover {
  /** Made only of Cairn's own words, so the document's text cannot put a link or an image in it. */
  markdown: string;
  range: Range;
}

const choices = (values: Readonly<Record<string, string>>): string =>
  Object.entries(values)
    .map(([value, about]) => `- \`${value}\`: ${about}`)
    .join('\n');

function onMarkerEntry({ key, value, keyRange, valueRange }: MarkerEntry, offset: number): Hover | undefined {
  if (!isMarkerKey(key)) return undefined;
  const { about, values } = MARKER_SPECS[key];
  const onValue = offset >= valueRange.start;
  const meaning = onValue && Object.hasOwn(values, value) ? values[value] : undefined;
  return {
    markdown: meaning ? `\`${key}: ${value}\`\n\n${meaning}` : `\`${key}\`\n\n${about}\n\n${choices(values)}`,
    range: onValue ? valueRange : keyRange,
  };
}

function onLabel({ label, labelRange }: Field): Hover | undefined {
  const spec = SECTIONS.flatMap(({ fields }) => fields).find((field) => field.label === label);
  if (!spec) return undefined;
  const statuses = label === PROJECT_VALIDATION ? `\n\n${choices(VALIDATION_STATUSES)}` : '';
  return { markdown: `**${spec.label}**\n\n${spec.about}${statuses}`, range: labelRange };
}

function onStatus({ text }: SavepointDocument, { value, valueRange }: Field, offset: number): Hover | undefined {
  const { status, explicit } = readValidation(value);
  const meaning = VALIDATION_STATUSES[status];
  if (!explicit) {
    const markdown = `No status is given, and the wording reads as \`${status}\`.\n\n${meaning}`;
    return touches(valueRange, offset) ? { markdown, range: valueRange } : undefined;
  }
  const start = valueRange.start + text.slice(valueRange.start, valueRange.end).search(/[a-z]/i);
  const range = { start, end: start + status.length };
  return touches(range, offset) ? { markdown: `\`${status}\`\n\n${meaning}`, range } : undefined;
}

export function hoverSavepoint(document: SavepointDocument, offset: number): Hover | undefined {
  const entry = document.marker?.entries.find(({ range }) => touches(range, offset));
  if (entry) return onMarkerEntry(entry, offset);
  const field = document.fields.find(({ range }) => touches(range, offset));
  if (!field) return undefined;
  if (touches(field.labelRange, offset)) return onLabel(field);
  return field.label === PROJECT_VALIDATION ? onStatus(document, field, offset) : undefined;
}
