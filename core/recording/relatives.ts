import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { streamEvents } from '../points/events';
import { POINT_REFS } from '../points/refs';
import { KIN_TRAILER } from '../points/store';

/** A Point as far as its commit tells, so that all of them can be searched without opening a tree. */
export interface IndexedPoint {
  id: string;
  parents: string[];
  /** As `kinOf` gives them: first the mark of its own Session. None when no Session made it. */
  kin: string[];
}

/** Every Point, newest first. */
export async function indexPoints(repo: Repo): Promise<IndexedPoint[]> {
  const output = await git(repo, ['rev-list', '--date-order', '--format=%P%x00%b', `--glob=${POINT_REFS}*`, '--stdin']);
  const commits = output.matchAll(new RegExp(`^commit (\\w+)\\n([\\w ]*)\\0(?:${KIN_TRAILER}([\\w ]+))?`, 'gm'));
  return Array.from(commits, ([, id = '', parents, kin]) => ({
    id,
    parents: parents ? parents.split(' ') : [],
    kin: kin?.split(' ') ?? [],
  }));
}

/** The Points of a Session, of its forks and of its origin, newest first. */
export const relativesOf = (index: IndexedPoint[], kin: string[]): IndexedPoint[] =>
  index.filter((point) => point.kin.some((mark) => kin.includes(mark)));

/** Which of these Points holds each event, by the event's id. */
export async function findHolders(repo: Repo, points: string[]): Promise<Map<string, string>> {
  const holders = new Map<string, string>();
  for await (const { id, events } of streamEvents(repo, points)) for (const event of events) holders.set(event.id, id);
  return holders;
}
