import { sharedPath, type Repo } from '../git/repo';
import { readState, writeState } from '../platform/files';
import { withLock } from '../platform/lock';

/** What `forget` removed, so that it is never imported again. It holds ids only. */
export interface Forgotten {
  /** `<agent>/<session id>` */
  sessions: string[];
  /** `<agent>/<event id>`. A fork has the same event ids, so this covers forks too. */
  events: string[];
}

const path = (repo: Repo) => sharedPath(repo, 'forgotten.json');

export async function readForgotten(repo: Repo): Promise<Forgotten> {
  return { sessions: [], events: [], ...(await readState<Forgotten>(path(repo))) };
}

export function addForgotten(repo: Repo, { sessions = [], events = [] }: Partial<Forgotten>): Promise<void> {
  return withLock(`${path(repo)}.lock`, async () => {
    const known = await readForgotten(repo);
    const union = (a: string[], b: string[]) => [...new Set([...a, ...b])];
    await writeState(path(repo), {
      ...known,
      sessions: union(known.sessions, sessions),
      events: union(known.events, events),
    });
  });
}
