import { readFileAt, streamObjects, type GitObject } from '../git/objects';
import type { Repo } from '../git/repo';
import { startGit } from '../git/run';
import { toCairnError } from '../platform/errors';
import { formatBytes, MB, oneLine } from '../platform/text';
import { damagedPoint, manifestSchema, parseManifest, type Manifest, type PointKind } from './manifest';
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

/** The Points of some Sessions, without the others that lie below them on a branch. */
export interface Only {
  /** By key. */
  sessions: string[];
  /** And all that they resumed. */
  resumed?: boolean | undefined;
}

export interface LogQuery {
  only?: Only | undefined;
  /** Ids of the Points to start from. By default, every branch, Session and fetched branch. */
  from?: string[];
  /** Leaves out these Points and their ancestors. */
  not?: string[];
  skip?: number;
  limit?: number;
  /** Turns the order round, after `skip` and `limit` have applied. */
  oldestFirst?: boolean;
}

const MAX_MANIFEST_BYTES = 16 * MB;

/** From this many Points on, compiling the manifest's schema pays off. */
const LONG_HISTORY = 300;

/** Points and their ancestors, newest first, and never a parent before its child. */
export const logPoints = (repo: Repo, query: LogQuery = {}): Promise<Point[]> => collect(streamPoints(repo, query));

/** As `logPoints`, with one manifest in memory at a time. */
export function streamPoints(repo: Repo, query: LogQuery = {}): AsyncGenerator<Point> {
  if (query.only) return streamOnly(repo, query, query.only);
  const { from, not = [], skip = 0, limit = -1, oldestFirst } = query;
  const args = ['--date-order', `--skip=${skip}`, `--max-count=${limit}`];
  if (oldestFirst) args.push('--reverse');
  if (!from) args.push(`--glob=${POINT_REFS}*`);
  return walk(repo, args, [...(from ?? []), ...not.map((id) => `^${id}`)]);
}

async function* streamOnly(repo: Repo, query: LogQuery, { sessions, resumed }: Only): AsyncGenerator<Point> {
  const { from, not, skip = 0, limit = Infinity } = query;
  const [kept, awaited, read] = [[] as Point[], new Set(from), new Set<string>()];
  for await (const point of streamPoints(repo, { from, not })) {
    const isOwn = awaited.delete(point.id) && sessions.includes(sessionKey(point) ?? '');
    const isRead = read.delete(point.id);
    for (const id of isOwn ? point.parents : []) awaited.add(id);
    for (const id of isRead ? point.parents : isOwn && resumed ? (point.manifest?.resumedFrom ?? []) : []) read.add(id);
    if (isOwn || isRead) kept.push(point);
    if (awaited.size + read.size === 0 || kept.length >= skip + limit) break;
  }
  const page = kept.slice(skip, skip + limit);
  yield* query.oldestFirst ? page.reverse() : page;
}

/** Just these Points, each once, in the order given. */
export const readPoints = (repo: Repo, ids: string[]): Promise<Point[]> => collect(streamThese(repo, ids));

export async function* streamThese(repo: Repo, ids: string[]): AsyncGenerator<Point> {
  if (ids.length > 0) yield* walk(repo, ['--no-walk=unsorted'], ids);
}

/** A file of a Point's tree, such as `savepoint/SAVEPOINT.md`. */
export async function readPointFile(repo: Repo, id: string, path: string): Promise<string | undefined> {
  return (await readFileAt(repo, id, path))?.toString();
}

/** Two Git processes at any length, and the second reads manifests while the first is still listing. */
async function* walk(repo: Repo, args: string[], revisions: string[]): AsyncGenerator<Point> {
  const listing = startGit(repo, ['rev-list', '--format=%P%x00%T%x00%an%x00%ct', ...args, '--stdin'], {
    input: revisions.map((revision) => `${revision}\n`).join(''),
    // Into a pipe, Git would write each commit by itself.
    env: { GIT_FLUSH: '0' },
  });
  const commits: RegExpExecArray[] = [];
  async function* manifestNames() {
    const decoder = new TextDecoder();
    let rest = '';
    for await (const chunk of listing.stdout) {
      const text = rest + decoder.decode(chunk, { stream: true });
      const found = [...text.matchAll(/^commit (\w+)\n([\w ]*)\0(\w+)\0([^\0]*)\0(\d*)\n/gm)];
      const last = found.at(-1);
      rest = last ? text.slice(last.index + last[0].length) : text;
      commits.push(...found);
      yield found.map(([, , , tree = '']) => `${tree}:manifest.json\n`).join('');
    }
  }
  try {
    let index = 0;
    let schema = manifestSchema;
    for await (const file of streamObjects(repo, manifestNames(), MAX_MANIFEST_BYTES)) {
      if (index === LONG_HISTORY) schema = (await import('./compiled-manifest')).compiledSchema;
      const [, id = '', parents, , author = '', time] = commits[index++] ?? [];
      const { kind, title, createdAt, manifest } = describe(id, file, Number(time), schema);
      yield { id, parents: parents ? parents.split(' ') : [], kind, title, author, createdAt, manifest };
    }
    await listing.exit;
  } finally {
    listing.stop();
  }
}

async function collect(stream: AsyncIterable<Point>): Promise<Point[]> {
  const points: Point[] = [];
  for await (const point of stream) points.push(point);
  return points;
}

function describe(
  id: string,
  file: GitObject | undefined,
  time: number,
  schema: typeof manifestSchema,
): Omit<Point, 'id' | 'parents' | 'author'> {
  try {
    if (file?.type !== 'blob') throw damagedPoint(id, 'it has no manifest.json');
    if (!file.content) throw damagedPoint(id, `manifest.json is larger than ${formatBytes(MAX_MANIFEST_BYTES)}`);
    const manifest = parseManifest(id, file.content.toString(), schema);
    return { kind: manifest.kind, title: oneLine(manifest.title, 200), createdAt: manifest.createdAt, manifest };
  } catch (error) {
    const createdAt = new Date(Math.min(time * 1000, Date.now())).toISOString();
    return { kind: 'damaged', title: toCairnError(error).message, createdAt };
  }
}

/** One Session's share of some Points. */
export interface SessionSummary {
  /** `<agent>/<id>` */
  key: string;
  agent: string;
  id: string;
  title: string;
  points: number;
}

export function sessionKey({ manifest }: Point): string | undefined {
  return manifest?.source ? `${manifest.source.agent}/${manifest.source.session}` : undefined;
}

/** That of its oldest Point, but not a commit's subject. The Points are newest first. */
export const sessionTitle = (points: Point[]): string =>
  (points.findLast(({ kind }) => kind !== 'commit') ?? points.at(-1))?.title ?? '';

/** Takes Points newest first. */
export function summarizeSessions(points: Point[]): SessionSummary[] {
  const sessions = new Map<string, { agent: string; id: string; own: Point[] }>();
  for (const point of points) {
    const [key, source] = [sessionKey(point), point.manifest?.source];
    if (key === undefined || !source) continue;
    if (!sessions.get(key)?.own.push(point))
      sessions.set(key, { agent: source.agent, id: source.session, own: [point] });
  }
  return [...sessions].map(([key, { agent, id, own }]) => ({
    key,
    agent,
    id,
    title: sessionTitle(own),
    points: own.length,
  }));
}
