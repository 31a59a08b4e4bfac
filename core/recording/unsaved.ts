import { formatWarning, growthOf, type Search } from '../agents/read';
import type { Session, SessionEvent } from '../agents/session';
import type { Repo } from '../git/repo';
import { hasCode, isMissing, isReadOnly, toCairnError } from '../platform/errors';
import { shortHash } from '../platform/hash';
import { cleanTitle } from '../points/encode';
import { readForgotten, withoutForgottenTitles, type Forgotten } from '../points/forgotten';
import type { State } from '../state/declarations';
import { stateFile } from '../state/store';
import { describeUnread, findRoot, findStart, isForgotten, kinOfSession, newFound, readNewEvents } from './new-events';
import { currentName } from './plain-file';
import {
  indexPoints,
  readStanding,
  readStandings,
  refOf,
  relativesOf,
  type IndexedPoint,
  type Standing,
} from './standing';
import { sessionsHere } from './whereabouts';

/** A Session, with its title redacted. */
export interface ListedSession extends Session {
  unsavedEvents: number;
  /** Its newest Point. */
  point: string | null;
  /** Why its events could not all be counted. */
  warning?: string;
}

type Count = State<'unsaved'>[string];

/** The events that a save would store now, a batch at a time. Nothing is written, and nothing is redacted. */
export async function* readUnsavedEvents(
  repo: Repo,
  session: Session,
  found = newFound(),
): AsyncGenerator<SessionEvent[]> {
  const name = await currentName(repo, session);
  const [standing, forgotten] = [await readStanding(repo, refOf(name)), readForgotten(repo)];
  if (isForgotten(forgotten, name)) return;
  const root = standing.manifest?.source?.root ?? (await findRoot(session));
  const index = indexPoints(repo, kinOfSession({ ...session, id: name.id }, root));
  const start = await findStart(repo, session, { name, standing, root, forgotten, search: true }, () => index);
  yield* readNewEvents(repo, start, found);
}

/** This worktree's Sessions, newest first, less the forgotten ones. */
export async function listSessions(
  repo: Repo,
  search: Search = {},
): Promise<{ sessions: ListedSession[]; warnings: string[]; more: boolean }> {
  const file = stateFile(repo, 'unsaved');
  const [forgotten, cache] = [readForgotten(repo), file.glance()];
  const all = await sessionsHere(repo, search);
  const sessions = withoutForgottenTitles(
    repo,
    all.sessions.filter((session) => !isForgotten(forgotten, session)),
  );
  const standings = await readStandings(repo, sessions.map(refOf));
  const roots: (string | undefined)[] = [];
  for (const [at, session] of sessions.entries()) {
    const known = standings[at]?.manifest?.source?.root ?? cache?.[refOf(session)]?.root;
    // Counting its events meets the same failure, and reports it.
    roots.push(known ?? (await findRoot(session).catch(() => undefined)));
  }
  const index = await indexPoints(
    repo,
    sessions.flatMap((session, at) => kinOfSession(session, roots[at])),
  );
  // A page leaves the other Sessions' counts as they are.
  const counts: Record<string, Count> = all.more ? { ...cache } : {};
  const listed: ListedSession[] = [];
  for (const [position, session] of sessions.entries()) {
    const standing = standings[position] ?? {};
    const entry = { ...session, title: cleanTitle(session.title), point: standing.tip ?? null };
    try {
      const count = await countUnsaved(
        repo,
        session,
        { standing, root: roots[position], forgotten, index },
        cache?.[refOf(session)],
      );
      counts[refOf(session)] = count;
      listed.push({ ...entry, unsavedEvents: count.unsavedEvents, warning: count.warning });
    } catch (error) {
      if (hasCode(error, 'git-failed')) throw error;
      // Agents delete old transcripts at any time.
      if (!isMissing(error)) listed.push({ ...entry, unsavedEvents: 0, warning: toCairnError(error).message });
    }
  }
  if (JSON.stringify(counts) !== JSON.stringify(cache ?? {})) {
    await file.writeUnlessNewer(counts).catch((error: unknown) => {
      if (!isReadOnly(error)) throw error;
    });
  }
  return {
    sessions: listed,
    more: all.more,
    warnings: [...new Set([...all.warnings, ...listed.flatMap(({ warning }) => warning ?? [])])],
  };
}

async function countUnsaved(
  repo: Repo,
  session: Session,
  {
    standing,
    root,
    forgotten,
    index,
  }: { standing: Standing; root: string | undefined; forgotten: Forgotten; index: IndexedPoint[] },
  cached: Count | undefined,
): Promise<Count> {
  const { updatedAt } = session;
  const family = relativesOf(index, kinOfSession(session, root));
  const key = shortHash(
    [updatedAt, (await growthOf(session))?.size, forgotten.events.length, ...family.map((point) => point.id)].join(),
  );
  if (cached?.key === key) return cached;
  const known = { name: session, standing, root, forgotten, search: true };
  const start = await findStart(repo, session, known, () => Promise.resolve(index));
  const found = newFound();
  let unsavedEvents = 0;
  for await (const events of readNewEvents(repo, start, found)) unsavedEvents += events.length;
  const warnings = [formatWarning(session, found.tally, unsavedEvents) ?? [], await describeUnread(session, found)];
  return { root, key, unsavedEvents, warning: warnings.flat().join(' ') || undefined };
}
