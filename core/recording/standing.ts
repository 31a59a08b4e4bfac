import { readObjects, type GitObject } from '../git/objects';
import { sharedPath, type Repo } from '../git/repo';
import { hasCode } from '../platform/errors';
import { withLock } from '../platform/lock';
import { storedId } from '../points/encode';
import { parseManifest, type Manifest } from '../points/manifest';
import { SESSION_REFS, sessionRef } from '../points/refs';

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

/** The start of the path of each file that this clone keeps about the Session with this ref. */
export const sessionStatePath = (repo: Repo, ref: string): string =>
  sharedPath(repo, 'sessions', ref.slice(SESSION_REFS.length).replace('/', '.'));

export const withSessionLock = <T>(repo: Repo, ref: string, action: () => Promise<T>): Promise<T> =>
  withLock(`${sessionStatePath(repo, ref)}.lock`, action);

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
