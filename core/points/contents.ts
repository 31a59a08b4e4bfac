import { readObjects, streamObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { MB } from '../platform/text';
import { MAX_POINT_BYTES } from './events';

// A Point as Git stores it. Scanning and forgetting must see every byte, also of a Point that is damaged.

export const MANIFEST_FILE = 'manifest.json';
export const EVENTS_FILE = 'session.jsonl';

export interface TreeEntry {
  mode: string;
  /** One character a byte, so that any name is written back as it was. */
  name: string;
  id: string;
}

export interface StoredPoint {
  id: string;
  /** The commit's header lines, one character a byte. */
  headers: string[];
  message: string;
  entries: TreeEntry[];
  /** The commit or its tree is too large to read. */
  oversized: boolean;
}

const TREE_MODE = '40000';
const MAX_TREE_BYTES = MB;
const MAX_DEPTH = 16;

export async function readStoredPoints(repo: Repo, ids: string[]): Promise<StoredPoint[]> {
  const names = ids.flatMap((id) => [id, `${id}^{tree}`]);
  const objects = await readObjects(repo, names, MAX_TREE_BYTES);
  return ids.map((id, index) => {
    const [commit, tree] = [objects[2 * index]?.content, objects[2 * index + 1]?.content];
    if (!commit || !tree) return { id, headers: [], message: '', entries: [], oversized: true };
    const end = commit.includes('\n\n') ? commit.indexOf('\n\n') : commit.length;
    const headers = commit.toString('latin1', 0, end).split(/\n(?! )/);
    return { id, headers, message: commit.toString('utf8', end + 2), entries: parseTree(repo, tree), oversized: false };
  });
}

/** What a Point holds besides its manifest and events, such as the folder `savepoint`. */
export const attachmentsOf = ({ entries }: StoredPoint): TreeEntry[] =>
  entries.filter(({ name, mode }) => mode === TREE_MODE || (name !== MANIFEST_FILE && name !== EVENTS_FILE));

/** Each item with one file of its Point. `content` is undefined if there is no such file, or it is too large. */
export async function* streamFile<T extends { id: string }>(repo: Repo, points: T[], name: string) {
  if (points.length === 0) return;
  const rest = points.values();
  for await (const file of streamObjects(repo, points.map(({ id }) => `${id}:${name}\n`).join(''), MAX_POINT_BYTES)) {
    const isFile = file?.type === 'blob';
    yield {
      point: rest.next().value as T,
      content: isFile ? file.content : undefined,
      oversized: isFile && !file.content,
    };
  }
}

/** Every file in these Points' attachments. `text` is undefined for one that is too large or too deep to read. */
export async function* streamAttachments(repo: Repo, points: StoredPoint[]) {
  let level = points.flatMap((point) =>
    attachmentsOf(point).map(({ id, name }) => ({ point: point.id, attachment: id, id, path: name })),
  );
  // A tree can name the same subtree many times over, at every level.
  const seen = new Set<string>();
  for (let depth = 0; level.length > 0; depth++) {
    const current = level.values();
    const names = level.map(({ id }) => `${id}\n`).join('');
    level = [];
    for await (const object of streamObjects(repo, names, MAX_POINT_BYTES)) {
      const { value: file } = current.next();
      if (!file || !object) continue;
      if (object.type !== 'tree') yield { ...file, text: object.content?.toString() };
      else if (!object.content || depth === MAX_DEPTH) yield { ...file, text: undefined };
      else {
        for (const { id, name } of parseTree(repo, object.content)) {
          const key = `${file.point} ${file.attachment} ${id}`;
          if (!seen.has(key)) level.push({ ...file, id, path: `${file.path}/${name}` });
          seen.add(key);
        }
      }
    }
  }
}

/** The lines of `session.jsonl`, each with its line break. */
export function splitLines(content: Buffer | undefined): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; content && start < content.length;) {
    const end = content.indexOf(10, start) + 1 || content.length;
    lines.push(content.subarray(start, end));
    start = end;
  }
  return lines;
}

export const encodeTree = (entries: TreeEntry[]): Buffer =>
  Buffer.concat(
    entries.flatMap(({ mode, name, id }) => [Buffer.from(`${mode} ${name}\0`, 'latin1'), Buffer.from(id, 'hex')]),
  );

function parseTree(repo: Repo, tree: Buffer): TreeEntry[] {
  const entry = new RegExp(`(\\d+) ([^\\0]*)\\0(.{${repo.objectFormat === 'sha1' ? 20 : 32}})`, 'gsy');
  return [...tree.toString('latin1').matchAll(entry)].map(([, mode = '', name = '', id = '']) => {
    return { mode, name, id: Buffer.from(id, 'latin1').toString('hex') };
  });
}
