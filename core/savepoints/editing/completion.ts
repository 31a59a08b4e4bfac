import { findField, findSection, type Marker, type SavepointDocument } from '../format/document';
import { PROJECT_VALIDATION, SECTIONS } from '../format/fields';
import { type Line, lineIndexAt, type Range } from '../format/lines';
import { isMarkerKey, MARKER_KEYS, MARKER_SPECS } from '../format/marker';
import { VALIDATION_STATUSES } from '../format/validation';

export interface Completion {
  label: string;
  kind: 'name' | 'value';
  /** Markdown. */
  about: string;
  /** Replaces `range`, which lies on one line and holds the cursor. */
  text: string;
  range: Range;
}

/** The line being typed. Unlike a `Line`, it keeps the spaces up to the cursor. */
interface Typing extends Line {
  beforeCursor: string;
}

const from = (typing: Typing, column: number): Range => ({ start: typing.start + column, end: typing.end });

/** `prefix` is what stands before the value, up to and with its colon and any spaces. */
function values(choices: Readonly<Record<string, string>>, prefix: string, range: Range): Completion[] {
  const space = prefix.endsWith(':') ? ' ' : '';
  return Object.entries(choices).map(([label, about]) => ({ label, kind: 'value', about, text: space + label, range }));
}

function inMarker(marker: Marker, typing: Typing, path: string | undefined): Completion[] {
  const [prefix, key = ''] = /^(\w+): */.exec(typing.beforeCursor) ?? [];
  if (prefix !== undefined) {
    if (!isMarkerKey(key)) return [];
    const own = key === 'SAVEPOINT_PATH' && path !== undefined ? { [path]: 'The path of this file.' } : {};
    return values({ ...own, ...MARKER_SPECS[key].values }, prefix, from(typing, prefix.length));
  }
  if (!/^\w*$/.test(typing.text) || /^(?:END_)?SAVEPOINT_V1$/.test(typing.text)) return [];
  const others = marker.entries.filter(({ range }) => range.start !== typing.start);
  return MARKER_KEYS.filter((missing) => !others.some((entry) => entry.key === missing)).map((label) => ({
    label,
    kind: 'name',
    about: MARKER_SPECS[label].about,
    text: `${label}: `,
    range: from(typing, 0),
  }));
}

function statuses(typing: Typing): Completion[] {
  const label = `- ${PROJECT_VALIDATION}:`;
  if (!typing.text.startsWith(label)) return [];
  const [, spaces] = /^( *)[\w-]*$/.exec(typing.beforeCursor.slice(label.length)) ?? [];
  if (spaces === undefined || typing.beforeCursor.length < label.length) return [];
  const prefix = label + spaces;
  const word = /^[\w-]*/.exec(typing.text.slice(prefix.length))?.[0] ?? '';
  const start = typing.start + prefix.length;
  return values(VALIDATION_STATUSES, prefix, { start, end: start + word.length });
}

function missingFields(document: SavepointDocument, typing: Typing): Completion[] {
  if (!typing.beforeCursor.startsWith('- ') || typing.text.includes(':')) return [];
  const title = document.sections.findLast(({ heading }) => heading.start < typing.start)?.title;
  return (SECTIONS.find((section) => section.title === title)?.fields ?? [])
    .filter(({ label }) => !findField(document, label))
    .map(({ label, about }) => ({ label, kind: 'name', about, text: `${label}: `, range: from(typing, 2) }));
}

function missingSections(document: SavepointDocument, typing: Typing): Completion[] {
  if (!typing.beforeCursor.startsWith('## ')) return [];
  return SECTIONS.filter(({ title }) => !findSection(document, title)).map(({ title }) => ({
    label: title,
    kind: 'name',
    about: 'A section that file mode needs.',
    text: title,
    range: from(typing, 3),
  }));
}

/** What may be typed at an offset. `path` is the file's own, which `SAVEPOINT_PATH` should name. */
export function completeSavepoint(document: SavepointDocument, offset: number, path?: string): Completion[] {
  const line = document.lines[lineIndexAt(document.lines, offset)];
  if (!line) return [];
  const end = Math.max(line.end, offset);
  const typing: Typing = {
    start: line.start,
    end,
    text: document.text.slice(line.start, end),
    beforeCursor: document.text.slice(line.start, offset),
  };
  const { marker } = document;
  if (marker && marker.head.end < offset && offset <= marker.range.end) return inMarker(marker, typing, path);
  return [...statuses(typing), ...missingFields(document, typing), ...missingSections(document, typing)];
}
