import { streamObjects, type GitObject } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { MAX_POINT_BYTES, streamEvents, type PointEvents } from '../points/events';
import { streamPoints, type Point } from '../points/log';
import { POINT_REFS } from '../points/refs';

export type PointWithEvents = Point & PointEvents;

/** Each Point that `tips` reach, once and after its parents. Only one Point's events are in memory at a time. */
export async function* streamHistory(repo: Repo, tips: string[]): AsyncGenerator<PointWithEvents> {
  const files = streamEvents(repo, (await listPointIds(repo, tips)).reverse());
  try {
    for await (const point of streamPoints(repo, { from: tips, oldestFirst: true })) {
      const file = await files.next();
      if (!file.done) yield withEvents(point, file.value);
    }
  } finally {
    await files.return(undefined);
  }
}

/** Without a manifest that this version can read, there is no telling what the events mean. */
export const withEvents = (point: Point, events: PointEvents): PointWithEvents =>
  point.manifest ? { ...point, ...events } : { ...point, events: [], damage: point.title };

/** In the order of `logPoints`, without reading a manifest. By default, every Point. */
export async function listPointIds(repo: Repo, tips?: string[]): Promise<string[]> {
  const input = (tips ?? []).map((tip) => `${tip}\n`).join('');
  const args = ['rev-list', '--date-order', tips ? '--stdin' : `--glob=${POINT_REFS}*`];
  const output = await git(repo, args, { input, env: { GIT_FLUSH: '0' } });
  return output ? output.split('\n') : [];
}

/** Each Point's `session.jsonl` unparsed, for a reader that can rule out most Points by their bytes. */
export async function* streamEventFiles(repo: Repo, ids: string[]): AsyncGenerator<[string, GitObject | undefined]> {
  const names = ids.map((id) => `${id}:session.jsonl\n`).join('');
  let index = 0;
  for await (const file of streamObjects(repo, names, MAX_POINT_BYTES)) yield [ids[index++] ?? '', file];
}
