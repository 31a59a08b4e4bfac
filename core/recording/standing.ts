import { readObjects, type GitObject } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { hasCode } from '../platform/errors';
import { storedId } from '../points/encode';
import { streamEvents } from '../points/events';
import { parseManifest, type Manifest } from '../points/manifest';
import { POINT_REFS, SESSION_REFS, sessionRef } from '../points/refs';
import { KIN_TRAILER } from '../points/store';
import type { State } from '../state/declarations';
import { stateFile, type StateFile } from '../state/store';

export interface SessionName {
  agent: string;
  id: string;
}

/** How far a Session has been saved: its newest Point, if it has one. */
export interface Standing {
  tip?: string;
  /** Undefined when that Point is damaged. The transcript is then read from its start. */
  manifest?: Manifest;
}

export const refOf = ({ agent, id }: SessionName): string => sessionRef({ agent, id: storedId(id) });

/** What this clone keeps about the Session with this ref. */
export const bindingFile = (repo: Repo, ref: string): StateFile<State<'binding'>> =>
  stateFile(repo, 'binding', ref.slice(SESSION_REFS.length).replace('/', '.'));

export const withSessionLock = <T>(repo: Repo, ref: string, action: () => Promise<T>): Promise<T> =>
  bindingFile(repo, ref).locked(action);

/** Where each of these refs or Points stands, with one Git process. */
export async function readStandings(repo: Repo, names: string[]): Promise<Standing[]> {
  const objects = await readObjects(
    repo,
    names.flatMap((name) => [name, `${name}:manifest.json`]),
  );
  return names.map((_name, index) => toStanding(objects[2 * index], objects[2 * index + 1]));
}

export async function readStanding(repo: Repo, name: string): Promise<Standing> {
  return (await readStandings(repo, [name]))[0] ?? {};
}

function toStanding(commit: GitObject | undefined, file: GitObject | undefined): Standing {
  if (!commit) return {};
  try {
    return { tip: commit.id, manifest: parseManifest(commit.id, file?.content?.toString() ?? '') };
  } catch (error) {
    if (hasCode(error, 'damaged-point')) return { tip: commit.id };
    throw error;
  }
}

/** A Point as far as its commit tells, so that all of them can be searched without opening a tree. */
export interface IndexedPoint {
  id: string;
  parents: string[];
  /** As `kinOf` gives them: first the hash of its own Session. None when no Session made it. */
  kin: string[];
}

/** The Points that may share any of these hashes, or without them every Point. Newest first. */
export async function indexPoints(repo: Repo, kin?: string[]): Promise<IndexedPoint[]> {
  const ids = kin && (await (await import('../points/catalog')).relativesInCatalog(repo, kin));
  if (ids?.length === 0) return [];
  const scope = ids ? ['--no-walk=unsorted'] : ['--date-order', `--glob=${POINT_REFS}*`];
  const input = ids?.map((id) => `${id}\n`).join('');
  const output = await git(repo, ['rev-list', ...scope, '--format=%P%x00%b', '--stdin'], { input });
  const commits = output.matchAll(new RegExp(`^commit (\\w+)\\n([\\w ]*)\\0(?:${KIN_TRAILER}([\\w ]+))?`, 'gm'));
  return Array.from(commits, ([, id = '', parents, kin]) => ({
    id,
    parents: parents ? parents.split(' ') : [],
    kin: kin?.split(' ') ?? [],
  }));
}

/** The Points of a Session, of its forks and of its origin, newest first. */
export const relativesOf = (index: IndexedPoint[], kin: string[]): IndexedPoint[] =>
  index.filter((point) => point.kin.some((hash) => kin.includes(hash)));

/** Which of these Points holds each event, by the event's id. */
export async function findHolders(repo: Repo, points: string[]): Promise<Map<string, string>> {
  const holders = new Map<string, string>();
  for await (const { id, events } of streamEvents(repo, points)) for (const event of events) holders.set(event.id, id);
  return holders;
}
