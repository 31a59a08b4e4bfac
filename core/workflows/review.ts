import { isTiedTo, type StandingNote } from '../briefing/standing-notes';
import { fingerprintId, writeFingerprint } from '../checkpoints/fingerprint';
import { takeSnapshot } from '../checkpoints/snapshot';
import { evidenceFor, type Evidence } from '../evidence/runs';
import { currentGitBranch, defaultGitBranch, GIT_BRANCHES } from '../git/branches';
import { emptyTree, resolveCommit, treeOf } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { withScratchObjects } from '../git/scratch';
import { blameAdded, type AddedFile } from '../history/added';
import { originsOf, requireCommit, type LineOrigin } from '../history/blame';
import { sessionsOf } from '../history/claims';
import { CairnError } from '../platform/errors';
import { readPoints, sessionKey, type Point } from '../points/log';
import { changedPaths } from '../points/manifest';
import { sumUsage, type Usage } from '../points/usage';
import { gitBranchOf } from '../recording/carried';
import { standingNotes } from '../savepoints/decisions';

/** The first and the last of some lines that follow each other, counted from 1. */
export type LineRange = [number, number];

export interface ReviewedFile extends Omit<AddedFile, 'lines'> {
  added: number;
  byAgents: number;
  /** The added lines that no agent is known to have written. */
  others: LineRange[];
}

/** One request, with the added lines that came of it. */
export interface ReviewedTurn extends LineOrigin {
  lines: number;
  files: { path: string; lines: number; ranges: LineRange[] }[];
}

export interface Review {
  /** Commits. `from` is null before the first one, and `to` for the working tree. */
  from: string | null;
  to: string | null;
  added: number;
  byAgents: number;
  files: ReviewedFile[];
  /** Oldest first. */
  turns: ReviewedTurn[];
  /** Turns of the same work that changed files, and of whose lines none is left. */
  dropped: { point: string; title: string; files: string[] }[];
  notes: StandingNote[];
  /** Each command's last result. It is `stale` unless it ran on the final files. */
  checks: Evidence[];
  usage: Usage[];
}

/**
 * Tells the story of a range: `A..B` or `A...B` from where the two part, or from there to the working tree if there is
 * no `B`. By default `A` is the default branch.
 */
export async function reviewRange(repo: Repo, range?: string): Promise<Review> {
  const [start = '', end, further] = range?.split(/\.{2,3}/) ?? [];
  if (further !== undefined || range === '')
    throw new CairnError('invalid-argument', `"${range ?? ''}" is not a range.`, {
      hint: 'Give one as in main..HEAD.',
    });
  const to = end === undefined ? undefined : await requireCommit(repo, end || 'HEAD');
  const others = range === undefined ? await defaultTips(repo) : [await requireCommit(repo, start || 'HEAD')];
  const tip = to ?? (await resolveCommit(repo, 'HEAD'));
  const from = tip && others.length > 0 ? await git(repo, ['merge-base', tip, ...others], { allow: [1] }) : tip;
  if (to !== undefined) return review(repo, { from: from || null, to, tree: await treeOf(repo, to) });

  const snapshot = await takeSnapshot(repo);
  return withScratchObjects(repo, async (scratch) => {
    const fingerprint = await writeFingerprint(scratch, snapshot);
    return review(scratch, {
      from: from || null,
      to: null,
      tree: fingerprint.tree,
      fingerprint: fingerprintId(fingerprint),
    });
  });
}

/** The same for what one commit changed in its first parent. */
export async function reviewCommit(repo: Repo, commit: string): Promise<Review> {
  const [from = null, tree] = await Promise.all([resolveCommit(repo, `${commit}^`), treeOf(repo, commit)]);
  return review(repo, { from, to: commit, tree, isCommit: true });
}

/** The default branch here and on the remotes, since either may be ahead. On that branch itself, what was pushed. */
async function defaultTips(repo: Repo): Promise<string[]> {
  const [usual, current] = await Promise.all([defaultGitBranch(repo), currentGitBranch(repo)]);
  if (usual === undefined) return [];
  const refs = [`refs/remotes/*/${usual}`, ...(usual === current ? [] : [GIT_BRANCHES + usual])];
  return (await git(repo, ['for-each-ref', '--format=%(objectname)', ...refs])).match(/.+/g) ?? [];
}

interface Subject extends Pick<Review, 'from' | 'to'> {
  tree: string;
  fingerprint?: string;
  isCommit?: boolean;
}

async function review(repo: Repo, { from, to, tree, fingerprint = tree, isCommit }: Subject): Promise<Review> {
  const [{ files: added, claims }, standing] = await Promise.all([
    blameAdded(repo, from ?? emptyTree(repo), tree),
    standingNotes(repo),
  ]);
  const authors = added.flatMap(({ lines }) => lines.map(({ claim }) => claim));
  const origins = await originsOf(repo, claims, authors);

  // A request is one turn, in however many Points it stopped.
  const requests = new Map<string, { origin: LineOrigin; files: Map<string, number[]> }>();
  for (const { path, lines } of added) {
    for (const { line, claim } of lines) {
      const origin = claim && origins.get(claim);
      if (!origin) continue;
      const request = requests.get(origin.address ?? origin.point) ?? { origin, files: new Map<string, number[]>() };
      if (origin.createdAt > request.origin.createdAt) request.origin = origin;
      if (!request.files.get(path)?.push(line)) request.files.set(path, [line]);
      requests.set(origin.address ?? origin.point, request);
    }
  }
  const turns = [...requests.values()].map(({ origin, files }) => ({
    ...origin,
    lines: [...files.values()].reduce((sum, lines) => sum + lines.length, 0),
    files: Array.from(files, ([path, lines]) => ({ path, lines: lines.length, ranges: rangesOf(lines) })),
  }));
  const files = added.map(({ lines, ...file }) => {
    const others = lines.filter(({ claim }) => !claim).map(({ line }) => line);
    return { ...file, added: lines.length, byAgents: lines.length - others.length, others: rangesOf(others) };
  });

  const writers = new Set([...origins.keys()].map(({ point }) => point));
  const work = workAround(await sessionsOf(claims, [...writers]), writers, isCommit === true);
  const kept = new Set([...writers].map(turnOf));
  const hasWritten = ({ manifest }: Point) =>
    Boolean(manifest?.written) || manifest?.changes?.files.some(({ lines }) => lines.length > 0);
  return {
    from,
    to,
    added: authors.length,
    byAgents: authors.filter(Boolean).length,
    files,
    turns: turns.sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt)),
    dropped: work
      .filter((point) => !kept.has(turnOf(point)) && hasWritten(point) && !isCommit)
      .map(({ id, title, manifest }) => ({ point: id, title, files: changedPaths(manifest) })),
    notes: notesOn(
      standing,
      work,
      await readPoints(
        repo,
        standing.map(({ address }) => address.replace(/:.*/, '')),
      ),
      files.map(({ path }) => path),
    ),
    checks: evidenceFor(repo, fingerprint).filter(({ stale }) => !stale || to === null),
    usage: sumUsage(work.map(({ manifest }) => manifest?.usage)),
  };
}

const turnOf = (point: Point) => `${sessionKey(point)} ${point.manifest?.changes?.baseline ?? point.id}`;

function rangesOf(lines: number[]): LineRange[] {
  const ranges: LineRange[] = [];
  for (const line of lines) {
    const last = ranges.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}

/**
 * The Points of the same work, oldest first: in each writer's Session, those from its first writer to its last, and those
 * beside them that stood on the same commit. A long Session's work on other branches is none of it.
 */
function workAround(sessions: Map<string | undefined, Point[]>, writers: Set<Point>, writersOnly: boolean): Point[] {
  return [...sessions.values()].flatMap((points) => {
    const own = points.toReversed();
    const wrote = own.filter((point) => writers.has(point));
    if (writersOnly)
      return own.filter((point, at) => writers.has(point) || (isMidTurn(point) && writers.has(own[at + 1] ?? point)));
    const branches = new Set(wrote.map(gitBranchOf));
    const headAt = (at: number) => own[at]?.manifest?.git.head;
    const isBeside = (at: number, edge: number) => own[at] !== undefined && headAt(at) === headAt(edge);
    let [first, last] = [
      own.findIndex((point) => writers.has(point)),
      own.findLastIndex((point) => writers.has(point)),
    ];
    while (isBeside(first - 1, first) && own[first - 1]?.kind !== 'commit') first--;
    while (isBeside(last + 1, last) || (own[last + 1]?.kind === 'commit' && own[last]?.kind !== 'commit')) last++;
    return own.slice(first, last + 1).filter((point) => branches.has(gitBranchOf(point)));
  });
}

/** A commit or a compaction takes the events of a turn so far, with their tokens. */
const isMidTurn = ({ manifest }: Point) =>
  manifest?.changes === undefined && manifest?.written === undefined && manifest?.kind !== 'stash';

/** Those that are tied to the files or to the work's events, or were written on its Git branches while it went on. */
function notesOn(notes: StandingNote[], work: Point[], points: Point[], paths: string[]): StandingNote[] {
  const [ids, branches] = [new Set(work.map(({ id }) => id)), new Set(work.map(gitBranchOf))];
  const began = Math.min(...work.map(({ createdAt }) => Date.parse(createdAt))) - 60 * 60_000;
  const byId = new Map(points.map((point) => [point.id, point]));
  const pointOf = (address = '') => address.replace(/:.*/, '');
  return notes.filter((note) => {
    if (isTiedTo(note, paths) || ids.has(pointOf(note.target)) || ids.has(pointOf(note.address))) return true;
    const saved = byId.get(pointOf(note.address));
    const isHere = saved !== undefined && (gitBranchOf(saved) === undefined || branches.has(gitBranchOf(saved)));
    return (
      isHere &&
      note.paths.length === 0 &&
      note.target === undefined &&
      note.kind !== 'rule' &&
      Date.parse(note.createdAt) >= began
    );
  });
}
