import { readFileAt, streamObjects, type GitObject } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { toCairnError } from '../platform/errors';
import { formatBytes, MB, oneLine } from '../platform/text';
import { damagedPoint, parseManifest, type Manifest, type PointKind } from './manifest';
import { POINT_REFS } from './refs';

/** A Point without its events. One that cannot be read keeps its place in the history, and says why. */
export interface Point {
  id: string;
  parents: string[];
  kind: PointKind | 'damaged';
  title: string;
  author: string;
  createdAt: string;
  /** Undefined when damaged. */
  manifest?: Manifest;
}

export interface LogQuery {
  /** Ids of the Points to start from. By default, every branch, Session and fetched branch. */
  from?: string[];
  /** Leaves out these Points and their ancestors. */
  not?: string[];
  skip?: number;
  limit?: number;
}

const MAX_MANIFEST_BYTES = 16 * MB;

/** Points and their ancestors, newest first, and never a parent before its child. */
export function logPoints(repo: Repo, query: LogQuery = {}): Promise<Point[]> {
  const { from, not = [], skip = 0, limit = -1 } = query;
  const args = ['--date-order', `--skip=${skip}`, `--max-count=${limit}`, ...(from ? [] : [`--glob=${POINT_REFS}*`])];
  return walk(repo, args, [...(from ?? []), ...not.map((id) => `^${id}`)]);
}

/** Just these Points, each once, in the order given. */
export function readPoints(repo: Repo, ids: string[]): Promise<Point[]> {
  return walk(repo, ['--no-walk=unsorted'], ids);
}

/** A file of a Point's tree, such as `savepoint/SAVEPOINT.md`. */
export async function readPointFile(repo: Repo, id: string, path: string): Promise<string | undefined> {
  return (await readFileAt(repo, id, path))?.toString();
}

async function walk(repo: Repo, args: string[], revisions: string[]): Promise<Point[]> {
  const input = revisions.map((revision) => `${revision}\n`).join('');
  const output = await git(repo, ['rev-list', '--format=%P%x00%T%x00%an%x00%ct', ...args, '--stdin'], { input });
  const commits = [...output.matchAll(/^commit (\w+)\n([\w ]*)\0(\w+)\0([^\0]*)\0(\d*)$/gm)];
  const names = commits.map(([, , , tree = '']) => `${tree}:manifest.json\n`).join('');
  const points: Point[] = [];
  if (commits.length === 0) return points;
  for await (const file of streamObjects(repo, names, MAX_MANIFEST_BYTES)) {
    const [, id = '', parents, , author = '', time] = commits[points.length] ?? [];
    points.push({ id, parents: parents ? parents.split(' ') : [], author, ...describe(id, file, Number(time)) });
  }
  return points;
}

function describe(id: string, file: GitObject | undefined, time: number): Omit<Point, 'id' | 'parents' | 'author'> {
  try {
    if (file?.type !== 'blob') throw damagedPoint(id, 'it has no manifest.json');
    if (!file.content) throw damagedPoint(id, `manifest.json is larger than ${formatBytes(MAX_MANIFEST_BYTES)}`);
    const manifest = parseManifest(id, file.content.toString());
    return { kind: manifest.kind, title: oneLine(manifest.title, 200), createdAt: manifest.createdAt, manifest };
  } catch (error) {
    const createdAt = new Date(Math.min(time * 1000, Date.now())).toISOString();
    return { kind: 'damaged', title: toCairnError(error).message, createdAt };
  }
}
