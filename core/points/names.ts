import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { sessionKey, streamPoints } from './log';
import { resolveId, SESSION_REFS } from './refs';

const SHORTEST = 4;
const SEARCHED = 5000;

/**
 * The Point that any id which Cairn prints stands for: a branch, `REMOTE/BRANCH`, a Point's id or its start, an address,
 * a Session's id for its newest Point, or the id of a commit or Checkpoint for the newest Point that cites it.
 */
export async function resolvePoint(repo: Repo, name: string, options: { literally?: boolean } = {}): Promise<string> {
  const bare = name.replace(/:\d+(?:\.\d+)?$/, '');
  const id =
    (await resolveId(repo, bare, options)) ?? (bare.length >= SHORTEST ? await byOtherId(repo, bare) : undefined);
  if (id !== undefined) return id;
  throw new CairnError('unknown-point', `There is no Point or branch "${name}".`, {
    next: [{ action: 'list-branches' }, { action: 'list-points' }],
  });
}

async function byOtherId(repo: Repo, name: string): Promise<string | undefined> {
  const isNamed = (key: string) => (name.includes('/') ? key : key.replace(/^[^/]*\//, '')).startsWith(name);
  const own = [...(await listRefs(repo, SESSION_REFS))].map(
    ([ref, tip]) => [ref.slice(SESSION_REFS.length), tip] as const,
  );
  const sessions = new Map(own.filter(([key]) => isNamed(key)));
  let citing: string | undefined;
  // A Session that was fetched has no ref of its own.
  for await (const point of sessions.size > 0 ? [] : streamPoints(repo, { limit: SEARCHED })) {
    const [key, { commit, checkpoint } = {}] = [sessionKey(point), point.manifest?.git];
    if (key !== undefined && isNamed(key) && !sessions.has(key)) sessions.set(key, point.id);
    if (commit?.startsWith(name) || checkpoint?.startsWith(name)) citing ??= point.id;
  }
  const exact = [...sessions].filter(([key]) => key === name || key.endsWith(`/${name}`));
  const [first, another] = exact.length > 0 ? exact : sessions;
  if (!another) return first?.[1] ?? citing;
  throw new CairnError('ambiguous-session', `"${name}" names several Sessions.`, {
    hint: `Choose one: ${[...sessions.keys()].slice(0, 10).join(', ')}.`,
  });
}
