import { win32 } from 'node:path';
import type { SessionEvent } from '../agents/session';
import { testPatterns } from '../evidence/test-command';
import { currentGitBranch } from '../git/branches';
import { userIdentity } from '../git/fast-import';
import { listWorktrees, type Repo } from '../git/repo';
import { MB, shortId } from '../platform/text';
import { streamEvents, withEvents, type PointWithEvents } from '../points/events';
import { commitLinks, type CommitLink } from '../points/links';
import { logPoints, sessionKey, type LogQuery, type Only, type Point } from '../points/log';
import type { Manifest } from '../points/manifest';
import { notedPoints } from '../points/noted';
import { independent } from '../points/refs';
import { gitBranchOf } from '../recording/carried';
import { readUndoings } from '../recording/undoings';
import { workIn } from '../recording/work';
import { addPoint, isFull, newStage, settle, type Outline } from './outline';
import { addClues, noClues, pathShortener, type Clues } from './roots';

/** One Session, as far as it was read. */
export interface Thread {
  source: Manifest['source'];
  /** Who saved it, if that is not this user. */
  teammate: string | undefined;
  /** The Git branch that it worked on, if that is known and is not this one. */
  otherBranch?: string | undefined;
  outline: Outline;
  /** Makes the paths in its texts relative. */
  shorten: (text: string) => string;
}

/** A line of work. */
export interface Direction {
  /** Its Point branch, else its newest Point. */
  name: string;
  /** The one that was saved last comes last. */
  threads: Thread[];
}

export interface Reading {
  directions: Direction[];
  /** What several directions have in common. */
  shared: Thread[];
  /** Without their events. */
  points: Point[];
  /** There are older Points than these. */
  partial: boolean;
  /** What is wrong with each Point that could not be read. */
  damaged: string[];
}

/** How much of a history is read. It grows with the briefing, and not with the history. */
const reachOf = (size: number) => ({
  limit: Math.min(2000, 500 + Math.floor(size / 250)),
  characters: 12 * MB + 200 * size,
});

/** Points that nobody named are one line of work, in which this Git branch's comes last, as the latest. */
export type Unnamed = { only?: Only | undefined };

/** Reads the latest Points of these tips, enough for a briefing of `size` characters. */
export async function readHistory(repo: Repo, tips: string[], size: number, unnamed?: Unnamed): Promise<Reading> {
  const { limit, characters } = reachOf(size);
  const heads = unnamed ? [tips] : (await independent(repo, tips)).map((tip) => [tip]);
  const latest = (from: string[], not: string[]) =>
    readLatest(repo, { from, not, limit, only: unnamed?.only }, characters / heads.length);
  const own = await Promise.all(heads.map((from) => latest(from, heads.filter((other) => other !== from).flat())));
  const ids = new Set(own.flatMap(({ points }) => points.map(({ id }) => id)));
  const parents = own.flatMap(({ points, partial }) => (partial ? [] : points.flatMap((point) => point.parents)));
  const forks = heads.length > 1 ? parents.filter((id) => !ids.has(id)) : [];
  const groups = [...own, ...(forks.length > 0 ? [await latest(forks, [])] : [])];

  const all = groups.flatMap(({ points }) => points);
  const threadsOf = await threadReader(repo, all);
  const isOurs = ({ otherBranch }: Thread) => Number(unnamed !== undefined && otherBranch === undefined);
  const threads = groups.map(({ points }) => threadsOf(points).sort((a, b) => isOurs(a) - isOurs(b)));
  const names = own.map(({ points: [tip] }) => tip?.manifest?.branch);
  const nameOf = (at: number) => (names.filter((name) => name === names[at]).length === 1 ? names[at] : undefined);
  return {
    directions: heads.map(([tip = ''], at) => ({ name: nameOf(at) ?? shortId(tip), threads: threads[at] ?? [] })),
    shared: threads[heads.length] ?? [],
    points: all.map((point) => ({ ...point, events: undefined })),
    partial: groups.some(({ partial }) => partial) || threads.flat().some(({ outline }) => isFull(outline)),
    damaged: all.flatMap(({ damage }) => damage ?? []),
  };
}

async function readLatest(repo: Repo, query: LogQuery & { limit: number }, characters: number) {
  const listed = await logPoints(repo, { ...query, limit: query.limit + 1 });
  const points: PointWithEvents[] = [];
  let left = characters;
  for await (const file of streamEvents(
    repo,
    listed.slice(0, query.limit).map(({ id }) => id),
  )) {
    points.push(withEvents(listed[points.length] as Point, file));
    for (const { text } of file.events) left -= text.length + 200;
    if (left <= 0) break;
  }
  return { points, partial: points.length < listed.length };
}

/** Stands on the line of an event that was read before. */
const REPEATED: SessionEvent = { id: '', role: 'system', type: 'other', text: '' };

const relative = (path: string) =>
  win32.isAbsolute(path) || path.startsWith('..') ? undefined : path.replaceAll('\\', '/').replace(/^\.\//, '');

/** A commit may have been amended long after the last of these Points. */
async function linksOf(repo: Repo, points: Point[]): Promise<Map<string, CommitLink>> {
  const commits = points.filter(({ kind }) => kind === 'commit');
  const links = commits.length > 0 ? (await notedPoints(repo)).filter(({ kind }) => kind === 'link') : [];
  return commitLinks(repo, [...links.reverse(), ...commits]);
}

/** Returns a function that gives the Sessions of some of these Points. Both lists are newest first. */
export async function threadReader(repo: Repo, all: Point[]): Promise<(points: PointWithEvents[]) => Thread[]> {
  const [worktrees, patterns, links, work, current] = await Promise.all([
    listWorktrees(repo),
    testPatterns(repo),
    linksOf(repo, all),
    workIn(repo, all),
    currentGitBranch(repo),
  ]);
  const [undoings, user] = [readUndoings(repo, all), userIdentity(repo).name];

  return (points) => {
    const sessions = new Map<string, { last: Point; outline: Outline; clues: Clues; seen: Set<string> }>();
    for (const point of points.toReversed()) {
      if (point.damage !== undefined || ['note', 'link', 'join'].includes(point.kind)) continue;
      const key = sessionKey(point) ?? point.id;
      const { last, outline = [], clues = noClues(), seen = new Set<string>() } = sessions.get(key) ?? {};
      // What follows a gap is no answer to what came before it.
      if (last && !point.parents.includes(last.id))
        outline.push(newStage('filler', '', '', point.id, Date.parse(point.createdAt)));
      // Two clones can each have saved the same events.
      const names = point.events.map(({ id, text }) => id + text.slice(0, 40));
      const events = point.events.map((event, line) => (seen.has(names[line] ?? '') ? REPEATED : event));
      for (const name of names) seen.add(name);
      addPoint(outline, { ...point, events }, patterns);
      sessions.delete(key);
      sessions.set(key, { last: point, outline, clues: addClues(clues, events, point.manifest), seen });
    }
    return [...sessions].map(([key, { last, outline, clues }]) => {
      const { manifest, author } = last;
      const gitBranch = work.find((each) => each.key === key)?.gitBranch ?? gitBranchOf(last);
      const [source, shorten] = [manifest?.source ?? null, pathShortener(worktrees, clues)];
      settle(outline, (path) => relative(shorten(path)), source, undoings);
      for (const commit of outline.flatMap(({ commits }) => commits)) {
        const link = links.get(commit.point ?? '');
        if (link) [commit.id, commit.unlinked] = [link.commit, !link.linked];
      }
      return {
        source,
        teammate: author === user ? undefined : author,
        otherBranch: gitBranch === current ? undefined : gitBranch,
        outline,
        shorten,
      };
    });
  };
}
