import { foldersAbove } from '../checkpoints/paths';
import { packRefsAndGraph } from '../git/maintenance';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { isReadOnly } from '../platform/errors';
import { idAt, idWords, joinWords, readCache, writeCache, type Cached } from '../state/cache';
import { listPointIds } from './events';
import { readPoints, sessionKey, streamThese, type Point } from './log';
import { POINT_REFS } from './refs';
import { kinOf } from './store';
import { decodeHunk, hashOn, TELLING, weightOf, type Key } from './trace';

// Finds the few Points that a question is about without reading the others. It is a cache of hashes, brought up to date
// by whoever opens it. A hash can match by chance, so the Points themselves have the last word.

/** What a Point can be found by. */
export const TAGS = {
  kin: (hash: string) => tag('kin', hash),
  session: (key: string) => tag('session', key),
  /** It changed this file, or one in this folder. */
  path: (path: string) => tag('path', path),
  /** It wrote this line. */
  line: (key: Key) => Math.floor(key / 4096),
  gitBranch: (name: string) => tag('branch', name),
  commit: (id: string) => tag('commit', id),
  kind: (kind: Point['kind']) => tag('kind', kind),
};

const tag = (kind: string, text: string) => hashOn(text, hashOn(kind)) >>> 0;

const withFolders = (path: string) => [...foldersAbove(path), path];

function tagsOf({ kind, manifest }: Point): number[] {
  const { source, git: { branch, left, commit } = {}, changes, calls = [], written = [] } = manifest ?? {};
  const hunks = [...(changes?.traces?.flat() ?? []), ...calls.flatMap(({ trace }) => trace)];
  const lines = hunks
    .flatMap((hunk) => decodeHunk(hunk).lines)
    .filter(({ mark, key }) => mark !== '=' && mark !== '-' && weightOf(key) >= TELLING);
  return [
    ...new Set([
      TAGS.kind(kind),
      ...(source ? kinOf(source).map(TAGS.kin) : []),
      ...[branch ?? left ?? []].flat().map(TAGS.gitBranch),
      ...(commit ? [TAGS.commit(commit)] : []),
      ...[...[...(changes?.files ?? []), ...calls].map(({ path }) => path), ...written]
        .flatMap(withFolders)
        .map(TAGS.path),
      ...lines.map(({ key }) => TAGS.line(key)),
    ]),
  ];
}

interface Head {
  /** The Points that refs named. The rows are those and all their ancestors. */
  tips: string[];
  /** The files in which a Point lists lines and has no trace of them, as version 0.1.0 did. */
  untraced: string[];
  /** When the newest Point was made, in milliseconds. */
  latest?: number;
}

/** A row is its length, its Session's tag, its kind's, the rest of its tags, and the Point's id. They run oldest first. */
const [SESSION, KIND] = [1, 2];

export class Catalog {
  private readonly starts: number[] = [];
  private readonly idLength: number;

  constructor(
    private readonly repo: Repo,
    readonly stored: Cached<Head>,
    /** It has only the latest Points, because a hook could not wait for the rest. */
    readonly isPartial = false,
  ) {
    this.idLength = repo.objectFormat === 'sha1' ? 5 : 8;
    const { words } = stored;
    for (let at = 0; at < words.length; at += words[at] ?? Infinity) this.starts.push(at);
  }

  /** Every row, newest first, as are all lists of rows. */
  get rows(): number[] {
    return this.starts.toReversed();
  }

  idOf = (row: number): string => idAt(this.stored.words, this.endOf(row), this.idLength);

  idWord = (row: number, at: number): number => this.stored.words[this.endOf(row) + at] ?? 0;

  /** 0 for a Point that no Session made. */
  sessionOf = (row: number): number => this.stored.words[row + SESSION] ?? 0;

  isTurn = (row: number): boolean => this.stored.words[row + KIND] === TURN;

  /** The rows that have any of these tags. A tag that more than `most` rows have finds none. */
  rowsWith(tags: Iterable<number>, most = Infinity): number[] {
    const { words } = this.stored;
    const found = new Map(Array.from(tags, (each): [number, number[]] => [each, []]));
    const add = (word: number, at: number) => {
      const row = this.rowAt(at);
      if (at > row && at < this.endOf(row)) found.get(word)?.push(row);
    };
    // The engine's own search is quicker than a loop that runs once, unless there are many to look for.
    if (found.size <= FEW_TAGS) {
      for (const each of found.keys())
        for (let at = words.indexOf(each); at >= 0; at = words.indexOf(each, at + 1)) add(each, at);
    } else for (const at of placesOf(words, [...found.keys()])) add(words[at] ?? 0, at);
    return [...new Set([...found.values()].filter(({ length }) => length <= most).flat())].sort((a, b) => b - a);
  }

  /** The newest row of each Session, as far as the caller reads on. With `tags`, the newest that has one of them. */
  *sessions(tags?: number[]): Generator<number> {
    const [{ words }, seen] = [this.stored, new Set([0])];
    for (let index = this.starts.length - 1; index >= 0; index--) {
      const row = this.starts[index] ?? 0;
      if (seen.has(this.sessionOf(row))) continue;
      if (tags && !tags.some((each) => words.subarray(row + KIND, this.endOf(row)).includes(each))) continue;
      seen.add(this.sessionOf(row));
      yield row;
    }
  }

  read(rows: number[]): Promise<Point[]> {
    return readPoints(this.repo, rows.map(this.idOf));
  }

  /** Those of these Points that have no row. */
  lacking(ids: string[]): string[] {
    const { words } = this.stored;
    const starts = new Set(ids.map((id) => parseInt(id.slice(0, 8), 16)));
    const known = new Set(this.starts.filter((row) => starts.has(words[this.endOf(row)] ?? 0)).map(this.idOf));
    return ids.filter((id) => !known.has(id));
  }

  /** The rows of these Points as they are stored, oldest first. The ids run newest first. */
  select(ids: string[]): Uint32Array[] {
    const { words } = this.stored;
    const rows = new Map(this.starts.map((row) => [this.idOf(row), row]));
    return ids
      .flatMap((id) => rows.get(id) ?? [])
      .reverse()
      .map((row) => words.subarray(row, row + (words[row] ?? 0)));
  }

  private rowAt(place: number): number {
    let [low, high] = [0, this.starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.starts[middle] ?? 0) <= place) low = middle;
      else high = middle;
    }
    return this.starts[low] ?? 0;
  }

  private endOf(row: number): number {
    return row + (this.stored.words[row] ?? 0) - this.idLength;
  }
}

const FEW_TAGS = 32;

/** Where these may stand. Most words are ruled out by their first bits. */
function placesOf(words: Uint32Array, tags: number[]): number[] {
  const [sieve, places] = [new Uint8Array(1 << 20), [] as number[]];
  for (const each of tags) sieve[each >>> 12] = 1;
  for (let at = 0; at < words.length; at++) if (sieve[(words[at] ?? 0) >>> 12] === 1) places.push(at);
  return places;
}

const TURN = TAGS.kind('turn');

/** A hook reads this many new Points at most. */
const AT_ONCE = 300;

/** Sessions that run side by side save their Points this far out of order, which is not worth listing them all for. */
const OVERLAP_MS = 60_000;

export async function openCatalog(repo: Repo): Promise<Catalog> {
  const catalog = await update(repo, () => readCache<Head>(repo, 'catalog'));
  // A manifest can become readable: a partial clone downloads it, or an upgrade understands it.
  const damaged = await catalog.read(catalog.rowsWith([TAGS.kind('damaged')]).slice(0, AT_ONCE));
  return damaged.some(({ manifest }) => manifest) ? update(repo, () => undefined) : catalog;
}

async function update(repo: Repo, known: () => Cached<Head> | undefined): Promise<Catalog> {
  const listing = git(repo, ['for-each-ref', '--format=%(objectname)', POINT_REFS]);
  const stored = known() ?? { head: { tips: [], untraced: [] }, words: new Uint32Array() };
  const catalog = new Catalog(repo, stored);
  const tips = [...new Set((await listing).match(/\w+/g))];
  const [before, now] = [new Set(stored.head.tips), new Set(tips)];
  const [added, gone] = [tips.filter((id) => !before.has(id)), stored.head.tips.filter((id) => !now.has(id))];
  if (added.length + gone.length === 0) return catalog;

  const { fresh, kept } = await compare(repo, catalog, { tips, added, gone });
  const isPartial = repo.isHook === true && fresh.length > AT_ONCE;
  const wanted = (isPartial ? fresh.slice(0, AT_ONCE) : fresh).reverse();
  const [rows, untraced] = [[] as number[][], new Set(stored.head.untraced)];
  const { latest: previous = 0 } = stored.head;
  let [earliest, latest] = [Infinity, previous];
  for await (const point of streamThese(repo, wanted)) {
    const time = Date.parse(point.createdAt) || 0;
    [earliest, latest] = [Math.min(earliest, time), Math.max(latest, time)];
    const [key, { traces, files = [] } = {}] = [sessionKey(point), point.manifest?.changes];
    const row = [0, key === undefined ? 0 : TAGS.session(key), ...tagsOf(point), ...idWords(point.id)];
    rows.push(row.with(0, row.length));
    for (const { path, lines } of traces ? [] : files) if (lines.length > 0) untraced.add(path);
    if (wanted.length > AT_ONCE && rows.length % 100 === 0) repo.onProgress?.(rows.length, wanted.length + 1);
  }
  const next = { head: { tips, untraced: [...untraced], latest }, words: joinWords([...kept, ...rows]) };
  if (isPartial) return new Catalog(repo, next, true);
  // A fetch or an import brings Points that are older than some that were here.
  if (earliest < previous - OVERLAP_MS)
    next.words = joinWords(new Catalog(repo, next).select(await listPointIds(repo, tips)));
  await writeCache(repo, 'catalog', next);
  if (wanted.length > AT_ONCE) {
    await packRefsAndGraph(repo).catch((error: unknown) => {
      if (!isReadOnly(error)) throw error;
    });
    repo.onProgress?.(1, 1);
  }
  return new Catalog(repo, next);
}

/** The Points that it lacks, newest first, and the rows that still stand. Refs nearly always only move forward. */
async function compare(
  repo: Repo,
  catalog: Catalog,
  { tips, added, gone }: Record<'tips' | 'added' | 'gone', string[]>,
) {
  const list = async (revisions: string[], ...args: string[]) => {
    const input = `${revisions.join('\n')}\n`;
    const output = await git(repo, ['rev-list', '--ignore-missing', ...args, '--stdin'], {
      input,
      env: { GIT_FLUSH: '0' },
    });
    return output === '' ? [] : output.split('\n');
  };
  const { head, words } = catalog.stored;
  if (words.length > 0 && added.length > 0) {
    // Leaving out every old tip would have Git open each of them.
    const near = [
      ...gone,
      ...catalog.rows.slice(0, 50).map(catalog.idOf),
      ...(head.tips.length > AT_ONCE ? [] : head.tips),
    ];
    const lines = await list([...added, ...near.map((id) => `^${id}`)], '--date-order', '--parents');
    const met = new Set([...added, ...lines.flatMap((line) => line.split(' '))]);
    const fresh = lines.map((line) => line.replace(/ .*/, ''));
    if (gone.every((id) => met.has(id))) return { fresh: catalog.lacking(fresh), kept: [words] };
  }
  const all = tips.length > 0 ? await list(tips, '--date-order') : [];
  return { fresh: catalog.lacking(all), kept: catalog.select(all) };
}

/** Every Point of these Sessions, by their keys, newest first. */
export async function pointsOfSessions(repo: Repo, keys: Iterable<string>): Promise<Point[]> {
  const [wanted, open] = [new Set(keys), await openCatalog(repo)];
  const points = await open.read(open.rowsWith([...wanted].map(TAGS.session)));
  return points.filter((point) => wanted.has(sessionKey(point) ?? ''));
}

/** Newest first. */
export async function pointsWith(repo: Repo, tags: number[]): Promise<Point[]> {
  const catalog = await openCatalog(repo);
  return catalog.read(catalog.rowsWith(tags));
}

/** The ids of the Points that may share any of these hashes. Undefined where a hook could not have them all. */
export async function relativesInCatalog(repo: Repo, kin: string[]): Promise<string[] | undefined> {
  const catalog = await openCatalog(repo);
  // A Point whose manifest is damaged still has its hashes, in its commit.
  return catalog.isPartial
    ? undefined
    : catalog.rowsWith([...kin.map(TAGS.kin), TAGS.kind('damaged')]).map(catalog.idOf);
}
