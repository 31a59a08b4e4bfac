import { type Block, readBlocks } from './blocks';
import type { Field, Marker, MarkerEntry, SavepointDocument, Section } from './document';
import { FILES_TO_INSPECT, REQUIRED_READING } from './fields';
import { type Line, rangeOf, restOfLine, splitLines } from './lines';
import { isMarkerKey, MARKER_END, MARKER_START } from './marker';
import { citedDetails, listedPaths } from './mentions';

/** Reads any text, in linear time. What is wrong with it is for the linter to say. */
export function parseSavepoint(text: string): SavepointDocument {
  const lines = splitLines(text);
  const blocks = readBlocks(lines);
  const sections: Section[] = [];
  const fields: Field[] = [];
  const numberedFields: Field[] = [];
  let section: Section | undefined;

  for (const block of blocks) {
    if (block.kind === 'heading' && block.level === 2) {
      section = { title: block.title, heading: rangeOf(block.first), range: rangeOf(block.first) };
      sections.push(section);
    }
    if (section) section.range.end = block.last.end;
    if (block.kind !== 'item') continue;
    const field = readField(block, section);
    if (field) (block.numbered ? numberedFields : fields).push(field);
  }

  const markers = blocks.flatMap((block) => readMarker(block) ?? []);
  const lists = [...numberedFields, ...fields].filter(({ label }) => label === FILES_TO_INSPECT);
  const list = lists.find((field) => field.section === REQUIRED_READING) ?? lists[0];
  const last = blocks.at(-1);
  return {
    text,
    lines,
    sections,
    fields,
    numberedFields,
    marker: markers.at(-1),
    earlierMarkers: markers.slice(0, -1),
    details: blocks.flatMap(proseLines).flatMap(citedDetails),
    filesToInspect: listedPaths(list?.lines ?? []),
    unclosedFence: last?.kind === 'fence' && !last.closed ? rangeOf(last.first) : undefined,
  };
}

function proseLines(block: Block): Line[] {
  if (block.kind === 'item') return [block.first, ...block.body];
  return block.kind === 'text' ? [block.first] : [];
}

function readField(item: Block & { kind: 'item' }, section: Section | undefined): Field | undefined {
  const content = restOfLine(item.first, item.bulletWidth);
  const colon = content.text.search(/:(?:\s|$)/);
  if (colon < 1) return undefined;
  const opening = restOfLine(content, colon + 1);
  const indent = item.body.reduce(
    (least, { text }) => (text === '' ? least : Math.min(least, text.search(/\S/))),
    Infinity,
  );
  const lines = [opening, ...item.body].filter(({ text }) => text !== '');
  return {
    label: content.text.slice(0, colon),
    value: [opening.text, ...item.body.map(({ text }) => text.slice(indent))].join('\n').trim(),
    section: section?.title,
    range: { start: item.first.start, end: item.last.end },
    labelRange: { start: content.start, end: content.start + colon },
    valueRange: { start: restOfLine(lines[0] ?? opening, 0).start, end: item.last.end },
    lines,
  };
}

/** A fence is a marker only if it opens like one. A marker quoted further down in a fence is text. */
function readMarker(block: Block): Marker | undefined {
  if (block.kind !== 'fence' && block.kind !== 'bare-marker') return undefined;
  const body = block.body.filter(({ text }) => text !== '');
  const [head] = body;
  if (!head) return undefined;
  const hasStart = head.text === MARKER_START;
  const end = body.findIndex(({ text }) => text === MARKER_END);
  if (!hasStart && !(end > 0 && isMarkerKey(readEntry(head).key))) return undefined;
  return {
    range: { start: block.first.start, end: block.last.end },
    head: rangeOf(head),
    entries: body.slice(hasStart ? 1 : 0, end < 0 ? undefined : end).map(readEntry),
    hasStart,
    hasEnd: end >= 0,
    fenced: block.kind === 'fence' && block.language === 'text' && block.closed && (end < 0 || end === body.length - 1),
  };
}

function readEntry(line: Line): MarkerEntry {
  const content = restOfLine(line, 0);
  const [key = ''] = content.text.split(':', 1);
  const value = restOfLine(content, key.length + 1);
  return {
    key,
    value: value.text,
    range: rangeOf(content),
    keyRange: { start: content.start, end: content.start + key.length },
    valueRange: rangeOf(value),
  };
}
