import { readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { textLines } from '../platform/lines';
import { openCatalog, TAGS, type Catalog } from '../points/catalog';
import { sessionKey, type Point } from '../points/log';
import type { FileChange } from '../points/manifest';
import {
  bare,
  decodeHunk,
  END,
  keyOfBare,
  START,
  TELLING,
  traceRewrites,
  weightOf,
  WITHHELD,
  type Hunk,
  type Key,
} from '../points/trace';
import { lineHash, readTexts } from '../recording/changes';
import { findSecrets, isSecretFile, redact } from '../redaction/redact';
import { cellsOf, findAuthors, type Claim } from './authorship';
import { capturedChanges } from './captured';
import { isPlainPath, MAX_TEXT_BYTES, type Neighbours } from './neighbours';

// Which of all the turns' changes can have written a file's lines, and what each of them is worth there.

/** One Point's claim on the lines of one file. */
export interface FileClaim extends Claim {
  point: Point;
  path: string;
  /** Its place among all claims, from the newest. */
  rank: number;
  /** The line of the edit call in `session.jsonl`, where the claim comes from that and not from Checkpoints. */
  call?: number;
  /** Set where the Point has no trace of this change: it is from version 0.1.0, or the turn was too large. */
  untraced?: FileChange | undefined;
}

/** The claims that can bear on some files. */
export interface Claims {
  catalog: Catalog;
  /** The Points that were read, by their ids. */
  points: Map<string, Point>;
  /** Newest first. */
  byPath: Map<string, FileClaim[]>;
  /** The paths in which some turn wrote a line. */
  writtenIn: Map<Key, string[]>;
}

/** A line that more Points than this wrote leads to none of them. */
const MAX_WRITERS = 8;

/** The Points that changed these files, that wrote one of their lines elsewhere, or that changed a file which is gone. */
async function pointsOn(
  catalog: Catalog,
  files: { path: string; text: string }[],
  neighbours: Neighbours,
): Promise<Point[]> {
  const keys = files.flatMap(({ text }) => [...keysOf(text)].filter((key) => weightOf(key) >= TELLING));
  const paths = new Set(files.map(({ path }) => path));
  const gone = async (others: string[]) => {
    const present = await neighbours.exist(others);
    return others.filter((_, at) => !present[at]);
  };
  const untraced = await gone(catalog.stored.head.untraced.filter((path) => !paths.has(path)));
  const rows = new Set([
    ...catalog.rowsWith([...paths, ...untraced.slice(-MAX_LATE)].map(TAGS.path)),
    ...catalog.rowsWith(keys.map(TAGS.line), MAX_WRITERS),
  ]);
  const points = await catalog.read([...rows].sort((a, b) => b - a));
  // All of a renamed file's turns count, also those that wrote only short lines.
  const wanted = new Set(keys);
  const sources = points
    .flatMap(claimsOf)
    .filter(
      ({ path, trace }) =>
        !paths.has(path) && trace.some((hunk) => decodeHunk(hunk).lines.some(({ key }) => wanted.has(key))),
    );
  const renamed = await gone([...new Set(sources.map(({ path }) => path))]);
  return [...points, ...(await catalog.read(catalog.rowsWith(renamed.map(TAGS.path)).filter((row) => !rows.has(row))))];
}

/** What a Point says of each file, the latest first. */
function claimsOf({ manifest }: Point): ({ path: string; trace: string[] } & Pick<FileClaim, 'call' | 'untraced'>)[] {
  const { changes, calls = [] } = manifest ?? {};
  const files = (changes?.files ?? []).map((file, at) => {
    const trace = changes?.traces?.[at] ?? [];
    const isUntraced = changes?.traces ? trace[0] === WITHHELD : file.after !== null;
    return isUntraced ? { path: file.path, trace: [], untraced: file } : { path: file.path, trace };
  });
  return [...calls.map(({ path, line, trace }) => ({ path, trace, call: line })), ...files].reverse();
}

/** `unsaved` stands for the calls of Sessions that have no Point for them yet. */
export async function readClaims(
  repo: Repo,
  files: { path: string; text: string }[],
  neighbours: Neighbours,
  unsaved: Point[] = [],
): Promise<Claims> {
  const catalog = await openCatalog(repo);
  const points = await pointsOn(catalog, files, neighbours);
  // Git's order is by whole seconds, in which two Sessions can both end a turn.
  const times = new Map(points.map((point) => [point, Date.parse(point.createdAt)]));
  points.sort((a, b) => (times.get(b) ?? 0) - (times.get(a) ?? 0)).unshift(...unsaved);

  const [byPath, writtenIn] = [new Map<string, FileClaim[]>(), new Map<Key, string[]>()];
  let rank = 0;
  const add = (point: Point, path: string, trace: string[], more: Partial<FileClaim>) => {
    const claim = { point, path, rank: rank++, hunks: trace.map(decodeHunk), ...more };
    if (!byPath.get(path)?.push(claim)) byPath.set(path, [claim]);
    for (const { mark, key } of claim.hunks.flatMap(({ lines }) => lines)) {
      if (mark !== '+' && mark !== '*') continue;
      const paths = writtenIn.get(key);
      if (!paths) writtenIn.set(key, [path]);
      else if (paths.length < MAX_PATHS && !paths.includes(path)) paths.push(path);
    }
  };
  for (const point of points) for (const { path, trace, ...more } of claimsOf(point)) add(point, path, trace, more);
  return { catalog, points: new Map(points.map((point) => [point.id, point])), byPath, writtenIn };
}

/** A line that turns have written in this many files is one that anybody writes. */
const MAX_PATHS = 3;

/** The claim that wrote each line of a text. */
export async function authorsOf(
  repo: Repo,
  claims: Claims,
  path: string,
  text: string,
  neighbours: Neighbours,
): Promise<(FileClaim | undefined)[]> {
  const lines = textLines(text);
  const bared = bareLines(text, lines);
  const own = claims.byPath.get(path) ?? [];
  const formerly = await untracedElsewhere(claims, path, neighbours);
  const lacking = [path, ...formerly]
    .flatMap((each) => claims.byPath.get(each) ?? [])
    .filter(({ untraced }) => untraced);
  await traceLate(repo, lacking);
  const late = new Set(lacking.flatMap(writtenBy));
  const cells = cellsOf(bared, (key) => claims.writtenIn.has(key) || late.has(key));
  const keys = new Set(cells.map(({ key }) => key));

  const sources = new Set(
    [...keys].flatMap((key) => (weightOf(key) >= TELLING && claims.writtenIn.get(key)) || []).concat(formerly),
  );
  sources.delete(path);
  const foreign = await foreignClaims(repo, claims, { path, keys }, [...sources], neighbours);
  const byHash = once(
    () =>
      new Map(
        lines.flatMap((line, at) =>
          (at === 0 ? [line, `\ufeff${line}`] : [line]).map((each) => [lineHash(each), keyOfBare(bared[at] ?? '')]),
        ),
      ),
  );
  const relevant = [...own, ...foreign]
    .sort((a, b) => a.rank - b.rank)
    .map((claim) =>
      claim.untraced && claim.hunks.length === 0 ? { ...claim, hunks: hunksByHash(claim.untraced, byHash()) } : claim,
    );
  for (const claim of relevant)
    if (claim.hunks.some(({ isOver }) => isOver)) claim.stood ??= await keysBefore(repo, claim);

  const authors = findAuthors(cells, bared, relevant);
  const unseen = await unseenBefore(repo, [...new Set(authors)]);
  return authors.map((claim) => (claim && unseen.has(claim) ? undefined : claim));
}

/** After `authorsOf`: a change to this file that was too large to trace, and that no Checkpoint here makes up for. */
export const hiddenClaim = ({ byPath }: Claims, path: string): FileClaim | undefined =>
  byPath
    .get(path)
    ?.find(
      ({ untraced, hunks, point }) =>
        untraced?.lines.length === 0 && hunks.length === 0 && point.manifest?.changes?.traces && !isSecretFile(path),
    );

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** Few files hold a secret, and looking for one line by line would take most of the time. */
function bareLines(text: string, lines = textLines(text)): string[] {
  const hasSecret = findSecrets(text).length > 0;
  return lines.map((line) => bare(hasSecret ? redact(line).text : line));
}

const keysOf = (text: string | undefined) => new Set(textLines(text ?? '').map((line) => keyOfBare(bare(line))));

const writtenBy = ({ hunks }: Claim): Key[] =>
  hunks.flatMap(({ lines }) => lines.flatMap(({ mark, key }) => (mark === '+' || mark === '*' ? key : [])));

/** Claims on other files, whose lines may have been moved or renamed to this one. */
async function foreignClaims(
  repo: Repo,
  claims: Claims,
  file: { path: string; keys: Set<Key> },
  sources: string[],
  neighbours: Neighbours,
): Promise<FileClaim[]> {
  const texts = await neighbours.read(sources);
  const found = sources.flatMap((source, at) => {
    const all = claims.byPath.get(source) ?? [];
    const stayed = keysOf(texts[at]);
    const isCommon = (key: Key) => (claims.writtenIn.get(key)?.length ?? 0) >= MAX_PATHS;
    const discounted = new Set([...file.keys].filter((key) => stayed.has(key) || isCommon(key)));
    const hasMoved = (key: Key) => file.keys.has(key) && !discounted.has(key) && weightOf(key) >= TELLING;
    return all.some((claim) => claim.untraced ?? writtenBy(claim).some(hasMoved))
      ? all.map((claim) => ({ ...claim, discounted }))
      : [];
  });
  // What this file had before a turn did not come from that turn.
  const heads = [
    ...new Set(found.flatMap(({ point, call }) => (call === undefined && point.manifest?.git.head) || [])),
  ].slice(0, 200);
  const blobs =
    heads.length > 0 && !file.path.includes('\n')
      ? await readObjects(
          repo,
          heads.map((head) => `${head}:${file.path}`),
          MAX_TEXT_BYTES,
        )
      : [];
  const had = new Map(heads.map((head, at) => [head, blobs[at]?.content && keysOf(blobs[at].content.toString())]));
  return found.map((claim) => {
    const { git: { head } = {}, changes } = claim.point.manifest ?? {};
    const earlier = changes?.files.some(({ path }) => path === file.path) ? undefined : had.get(head ?? '');
    return earlier ? { ...claim, discounted: new Set([...claim.discounted, ...earlier]) } : claim;
  });
}

/** Files that are gone, and whose lines no index knows. */
async function untracedElsewhere({ byPath }: Claims, path: string, neighbours: Neighbours): Promise<string[]> {
  const paths = [...byPath].flatMap(([each, claims]) =>
    each !== path && claims.some(({ untraced }) => untraced?.lines.length) ? each : [],
  );
  const present = await neighbours.exist(paths);
  return paths.filter((_, at) => !present[at]).slice(0, MAX_LATE);
}

/** Reading more versions than this would take longer than the answer is worth. The others go by their hashes. */
const MAX_LATE = 20;

/** Makes up for missing traces where Git still has both versions of the file. */
async function traceLate(repo: Repo, claims: FileClaim[]): Promise<void> {
  const wanted = claims
    .filter(({ untraced, path }) => untraced && !isSecretFile(path))
    .slice(0, MAX_LATE)
    .filter(({ hunks }) => hunks.length === 0);
  const sides = ({ point, untraced }: FileClaim) => [
    untraced,
    ...(untraced?.before === null
      ? (point.manifest?.changes?.files.filter(({ after }) => !after).slice(0, 20) ?? [])
      : []),
  ];
  const texts = await readTexts(
    repo,
    wanted.flatMap(sides).flatMap((file) => [file?.before, file?.after]),
    4 * MAX_TEXT_BYTES,
  );
  for (const claim of wanted) {
    // The files that the turn deleted come along, since it may only have renamed one.
    const [own, ...deleted] = sides(claim).map((file) => [
      texts.get(file?.before ?? undefined),
      texts.get(file?.after ?? undefined),
    ]);
    if (own?.[0] === undefined || own[1] === undefined) continue;
    const rewrites = [own, ...deleted].map(([before = '', after = '']) => ({
      before: textLines(before),
      after: textLines(after),
    }));
    // An empty hunk says that the turn wrote nothing, where none at all would send it to the hashes.
    claim.hunks = [...(traceRewrites(rewrites)[0] ?? []).map(decodeHunk), { at: undefined, lines: [] }];
  }
}

/** A change by its exact hashes alone. A line that the text does not have gets a key that nothing has. */
function hunksByHash({ hunks, lines, before }: FileChange, keys: Map<string, Key>): Hunk[] {
  const unknown = 0;
  let next = 0;
  return (lines.length > 0 ? hunks : []).map(([, removed, start, count]) => {
    const written = lines
      .slice(next, (next += count))
      .map((hash) => ({ mark: '+' as const, key: keys.get(hash) ?? unknown }));
    const gone = Array.from({ length: Math.min(removed, 1000) }, () => ({ mark: '-' as const, key: -1 }));
    const edges = [START, END].map((key) => ({ mark: '=' as const, key }));
    return before === null
      ? { at: 0, lines: [...edges.slice(0, 1), ...written, ...edges.slice(1)] }
      : { at: start, lines: [...gone, ...written] };
  });
}

/** The lines of a file in the last commit before a turn. */
async function keysBefore(repo: Repo, { point, path }: FileClaim): Promise<Set<Key>> {
  if (!isPlainPath(path)) return new Set();
  const before = `--min-age=${Math.floor(Date.parse(point.createdAt) / 1000) - 1}`;
  // The turn itself may have committed the file.
  const commits = await git(repo, ['rev-list', '-2', '--timestamp', '--ignore-missing', before, 'HEAD', '--', path]);
  const began = Date.parse(point.createdAt) - TURN_MS;
  const [newest, older] = commits.split('\n').map((line) => line.split(' '));
  const [, commit] = (1000 * Number(newest?.[0]) > began ? (older ?? newest) : newest) ?? [];
  const [blob] = commit ? await readObjects(repo, [`${commit}:${path}`], MAX_TEXT_BYTES) : [];
  return keysOf(blob?.content?.toString());
}

/** A commit this shortly before a turn's end is taken for its own. */
const TURN_MS = 2 * 60_000;

/** Version 0.1.0 listed a file that the baseline could not see as if the turn had written all of it. */
async function unseenBefore(repo: Repo, claims: (FileClaim | undefined)[]): Promise<Set<FileClaim>> {
  const unseen = new Set<FileClaim>();
  const doubtful = claims.filter(
    (claim): claim is FileClaim => claim?.untraced !== undefined && !claim.point.manifest?.changes?.traces,
  );
  // Such a claim is the file's first, and takes more lines than any other.
  for (const claim of doubtful.sort((a, b) => b.rank - a.rank).slice(0, 3)) {
    const { kept } = await capturedChanges(repo, [claim.point]);
    if (kept.some(({ path, reason }) => path === claim.path && reason === 'unseen-before')) unseen.add(claim);
  }
  return unseen;
}

/** Every Point of these Points' Sessions, by the Session's key, newest first. */
export async function sessionsOf(
  { catalog, points }: Claims,
  some: Point[],
): Promise<Map<string | undefined, Point[]>> {
  const sessions = new Map(some.map((point) => [sessionKey(point), [] as Point[]]));
  const rows = catalog.rowsWith([...sessions.keys()].flatMap((key) => (key === undefined ? [] : TAGS.session(key))));
  for (const point of await catalog.read(rows.filter((row) => !points.has(catalog.idOf(row)))))
    points.set(point.id, point);
  for (const point of rows.flatMap((row) => points.get(catalog.idOf(row)) ?? []))
    sessions.get(sessionKey(point))?.push(point);
  return sessions;
}
