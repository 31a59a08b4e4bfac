import { getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { CairnError } from '../platform/errors';
import type { Empties } from './settings';

// The library's own `modify` reformats the lines around an edit, so its edits cannot be taken back byte for byte.

export type JsonPath = (string | number)[];

const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;
const WHOLE_FILE = 'file';
const malformed = (message: string) => new CairnError('malformed', message);
const endOf = (node: Node) => node.offset + node.length;
const splice = (text: string, from: number, to: number, insert = '') => text.slice(0, from) + insert + text.slice(to);
const isBlank = (text: string) => text.trim() === '';
const squeezed = (text: string) => text.replace(/\s/g, '');
const trimmedEnd = (text: string, offset: number) => text.slice(0, offset).trimEnd().length;
export const lineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

function parse(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\uFEFF/, ' '), errors);
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    const isTrailingComma = /,\s*[\]}]$/.test(text.slice(0, first.offset + 1));
    const what = isTrailingComma
      ? 'a comma before this closing bracket'
      : printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw malformed(`It is not valid JSON (line ${line}: ${what.toLowerCase()}).`);
  }
  if (root?.type !== 'object') throw malformed('It does not hold a JSON object.');
  return root;
}

function find(text: string, path: JsonPath): Node | undefined {
  let node: Node | undefined = parse(text);
  for (const [index, step] of path.entries()) {
    if (!node) return undefined;
    if (node.type !== (typeof step === 'number' ? 'array' : 'object')) {
      throw malformed(
        `"${path.slice(0, index).join('.')}" is not ${typeof step === 'number' ? 'a list' : 'an object'}.`,
      );
    }
    const children: Node[] = node.children ?? [];
    const named = children.filter((property) => property.children?.[0]?.value === step);
    if (typeof step === 'string' && named.length > 1) throw malformed(`It has the key "${step}" twice.`);
    node = typeof step === 'number' ? children[step] : named[0]?.children?.[1];
  }
  return node;
}

export function valueAt(text: string | null, path: JsonPath): unknown {
  const node = text === null || isBlank(text) ? undefined : find(text, path);
  return node && getNodeValue(node);
}

/** Adds a key that is not there yet or, where the path ends in a number, appends to a list. Makes what leads to it. */
export function insert(text: string | null, path: JsonPath, value: unknown, empties: Empties): string {
  if (text === null || isBlank(text)) {
    if (text !== null) empties[WHOLE_FILE] = text;
    return insert(`${text?.startsWith('\uFEFF') ? '\uFEFF' : ''}{}\n`, path, value, {});
  }
  const [parentPath, step = 0] = [path.slice(0, -1), path.at(-1)];
  find(text, path);
  const parent = find(text, parentPath);
  if (!parent) return insert(text, parentPath, typeof step === 'number' ? [value] : { [step]: value }, empties);

  const source = text.slice(parent.offset, endOf(parent));
  const last = parent.children?.at(-1);
  if (!last) empties[JSON.stringify(parentPath)] = source;
  const key = typeof step === 'string' ? `${JSON.stringify(step)}: ` : '';
  const at = trimmedEnd(text, endOf(parent) - 1);
  const eol = lineEnding(text);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, parent.offset);
  const newLine = eol + (last && source.includes('\n') ? indentAt(text, last.offset) : outer + unit);
  const added =
    last && !source.includes('\n')
      ? ` ${key}${JSON.stringify(value)}`
      : `\n${key}${JSON.stringify(value, null, unit)}`.replaceAll('\n', newLine);
  const edited = splice(text, at, at, last || source.includes('\n') ? added : added + eol + outer);
  return last ? splice(edited, endOf(last), endOf(last), ',') : edited;
}

/** Puts another value in the place of one that is there. */
export function replace(text: string, path: JsonPath, value: unknown): string {
  const node = find(text, path);
  return node ? splice(text, node.offset, endOf(node), JSON.stringify(value)) : text;
}

const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';

/** The inverse of {@link insert}: what this leaves empty goes too, up to the file, unless it was there before. */
export function remove(text: string, path: JsonPath, empties: Empties): string | null {
  if (path.length === 0) return empties[WHOLE_FILE] ?? null;
  const value = find(text, path);
  const node = value?.parent?.type === 'property' ? value.parent : value;
  const parent = node?.parent;
  if (!node || !parent) return text;

  const edited = cut(text, node, parent.children ?? []);
  const parentEnd = endOf(parent) - (text.length - edited.length);
  const left = squeezed(edited.slice(parent.offset, parentEnd));
  const parentPath = path.slice(0, -1);
  const original = empties[JSON.stringify(parentPath)];
  if (original !== undefined && squeezed(original) === left) return splice(edited, parent.offset, parentEnd, original);
  if (left !== '{}' && left !== '[]') return edited;
  const hasComments = parentPath.length === 0 && !isBlank(splice(edited, parent.offset, parentEnd));
  return hasComments ? edited : remove(edited, parentPath, empties);
}

/** Takes out a member with one comma and the space before it, and no comment. */
function cut(text: string, node: Node, siblings: Node[]): string {
  const index = siblings.indexOf(node);
  const [previous, next] = [siblings[index - 1], siblings[index + 1]];
  const commaBetween = (left: Node, right: Node) =>
    endOf(left) + blankComments(text.slice(endOf(left), right.offset)).indexOf(',');
  let edited = text;
  if (next) edited = splice(edited, commaBetween(node, next), commaBetween(node, next) + 1);
  // What follows on this line must not slide up into a line comment.
  const start = trimmedEnd(text, node.offset);
  const comments = text.slice(previous ? endOf(previous) : node.parent?.offset, start).match(COMMENT);
  const afterComment = comments?.at(-1)?.startsWith('//');
  const keepBreak = afterComment && !/^[ \t]*[\r\n]/.test(edited.slice(endOf(node)));
  edited = splice(edited, keepBreak ? node.offset : start, endOf(node));
  if (!next && previous) edited = splice(edited, commaBetween(previous, node), commaBetween(previous, node) + 1);
  return edited;
}

const blankComments = (gap: string) => gap.replace(COMMENT, (comment) => ' '.repeat(comment.length));
