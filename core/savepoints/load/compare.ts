import { findDrift, type Drift } from '../../checkpoints/drift';
import { fingerprintId } from '../../checkpoints/fingerprint';
import { isSavepointPath, type Scan } from '../../checkpoints/scan';
import type { Repo } from '../../git/repo';
import { glob } from '../../platform/wildcards';
import { fieldValue, type SavepointDocument } from '../format/document';
import { CHECKPOINT } from '../format/fields';
import { ownPaths } from '../location';
import { recallId, recallName } from '../recall';
import { FINGERPRINT, FINGERPRINT_APART } from '../write/fields';
import { filesNow, listChanges } from '../write/snapshot';

export interface Comparison {
  /** `status` is the weaker check, for a file with no fingerprint. */
  method: 'content' | 'status';
  scan: Scan;
  /** Undefined when the files differ, and this repository cannot say how. */
  drift: Drift[] | undefined;
  /** The fingerprint id of the files now. */
  current: string;
}

/** Compares the files now with what a Savepoint recorded. Writes nothing to the repository. */
export async function compareFiles(repo: Repo, file: string, document: SavepointDocument): Promise<Comparison> {
  const own = ownPaths(repo, file);
  const saved = recallId(document, FINGERPRINT);
  if (saved === undefined) {
    const { scan, fingerprint } = await filesNow(repo);
    const drift = compareStatus(fieldValue(document, '`git status --short`') ?? '', scan);
    return { method: 'status', scan, drift: drift.filter(({ path }) => !own.includes(path)), current: fingerprint };
  }
  const { scan, current, drift } = await findDrift(repo, saved, recallId(document, CHECKPOINT));
  const apart = recallId(document, FINGERPRINT_APART);
  const onlyItself = drift === undefined && apart !== undefined && apart === (await filesNow(repo, own)).fingerprint;
  return {
    method: 'content',
    scan,
    drift: onlyItself ? [] : drift?.filter(({ path }) => !own.includes(path)),
    current: fingerprintId(current),
  };
}

/** Whether HEAD is the commit that the Savepoint names. */
export function atSavedHead(document: SavepointDocument, { head }: Scan): boolean {
  const saved = recallName(document, 'Short HEAD')?.match(/^[0-9a-f]{4,64}\b/)?.[0];
  return saved === undefined ? head === undefined : head?.startsWith(saved) === true;
}

function compareStatus(recorded: string, scan: Scan): Drift[] {
  const before = parseShortStatus(recorded);
  const folders = [...before.keys()].filter((path) => path.endsWith('/'));
  const now = new Map(
    listChanges(scan, []).flatMap(({ path, from, code }): [string, Drift['change']][] => [
      [folders.find((folder) => code === '??' && path.startsWith(folder)) ?? path, changeOf(code)],
      ...(from === undefined ? [] : [[from, 'deleted'] satisfies [string, Drift['change']]]),
    ]),
  );
  const undone = { added: 'deleted', deleted: 'added', modified: 'modified' } as const;
  return [
    ...[...now].flatMap(([path, change]) => (before.get(path) === change ? [] : { path, change })),
    ...[...before].flatMap(([path, change]) => (now.has(path) ? [] : { path, change: undone[change] })),
  ].filter(({ path }) => !isSavepointPath(path));
}

function changeOf(code: string): Drift['change'] {
  if (code.includes('D')) return 'deleted';
  return /[ACR?]/.test(code) ? 'added' : 'modified';
}

/** Reads `git status --short` as other tools and people record it: on lines, in backticks, or joined by semicolons. */
function parseShortStatus(text: string): Map<string, Drift['change']> {
  const changes = new Map<string, Drift['change']>();
  for (const part of text.split(/[\n;`]|,(?= +[MADRCUT?]{1,2} )/)) {
    const [, code, paths] = /^(?:- +)?([MADRCUT?]{1,2}) +(.+)$/.exec(part.trim()) ?? [];
    if (code === undefined || paths === undefined) continue;
    const [path = '', from] = paths.split(' -> ').map(unquote).reverse();
    if (from !== undefined && code.includes('R')) changes.set(from, 'deleted');
    changes.set(path, changeOf(code));
  }
  return changes;
}

/** Git quotes a path with a space or another unusual character, and writes bytes beyond ASCII in octal. */
function unquote(path: string): string {
  if (!/^".*"$/.test(path)) return path;
  return path.slice(1, -1).replace(/(?:\\[0-3][0-7]{2})+|\\(["\\])/g, (escapes, character?: string) => {
    const bytes = escapes.split('\\').slice(1);
    return character ?? Buffer.from(bytes.map((byte) => parseInt(byte, 8))).toString();
  });
}

/** Which paths the prose under "Expected drift" names: files, folders and globs. */
export function expectedDrift(text: string): (path: string) => boolean {
  const names = /^none\b/i.test(text) ? [] : text.split('\n').flatMap(namesIn);
  const plain = new Set(names.map((name) => name.replace(/^\.\/|\/$/g, '')));
  const globs = names.filter((name) => name.includes('*') && name.length < 256).map(glob);
  return (path) =>
    path.split('/').some((_, depth, parts) => plain.has(parts.slice(0, depth + 1).join('/'))) ||
    globs.some((matches) => matches(path));
}

/** In a sentence, a word is a path only if it is in backticks or looks like one. "The docs" names no folder. */
function namesIn(line: string): string[] {
  const item = line.trim().replace(/^[-*+] /, '');
  const quoted = [...item.matchAll(/`([^`]+)`/g)].map(([, name = '']) => name);
  const rest = item.replace(/`[^`]+`/g, '`');
  const words = rest.split(/[\s,;()]+/).map((word) => word.replace(/[.:]$/, ''));
  return [...quoted, ...rest.split(/[,;]/).map((part) => part.trim()), ...words.filter((word) => /[./]/.test(word))];
}
