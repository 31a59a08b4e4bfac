import { describeGaps } from '../agents/jsonl';
import { newTally, type Tally } from '../agents/profile';
import { readSession } from '../agents/read';
import { carrierOf } from '../agents/replies';
import type { Session, SessionEvent, Spent } from '../agents/session';
import type { Repo } from '../git/repo';
import { shortHash } from '../platform/hash';
import { plural } from '../platform/text';
import { cleanEvent, storedId } from '../points/encode';
import type { Forgotten } from '../points/forgotten';
import { ancestry } from '../points/graph/layout';
import type { Manifest } from '../points/manifest';
import { kinOf } from '../points/store';
import { countSavedStart, currentName, isPlain } from './plain-file';
import { findHolders, readStanding, relativesOf, type IndexedPoint, type SessionName, type Standing } from './standing';

export type Source = NonNullable<Manifest['source']>;

/** Where a read of a Session's new events begins. */
export interface Start {
  session: Session;
  source: Source;
  /** The Session's previous Point, be it in this clone's own ref or fetched. */
  previous: Standing;
  /** Whether a fork, or another clone, may have stored events that the previous Point does not lead to. */
  search: boolean;
  /** How many events at the start of a plain file are saved already. */
  skip: number;
  isKept(event: SessionEvent): boolean;
  index(): Promise<IndexedPoint[]>;
}

/** What a read found besides events. It is complete when the read ends, and `links` holds those so far. */
export interface Found {
  tally: Tally;
  position?: unknown;
  /** Points that hold events of this Session, and that its previous Point does not lead to. */
  links: string[];
  /** The hashes of its forks and origin. */
  relatives: string[];
  /** Tokens that the agent recorded only after their event was stored. The next Point takes them. */
  late: Spent[];
}

export const newFound = (): Found => ({ tally: newTally(), links: [], relatives: [], late: [] });

/** What a read had to pass over. */
export async function describeUnread(session: Session, { tally, position }: Found): Promise<string[]> {
  return [
    ...(tally.unreadable > 0 ? [`Skipped ${plural(tally.unreadable, 'unreadable record')} of ${session.path}.`] : []),
    ...(isPlain(session) && position !== undefined ? await describeGaps(session.path, tally, position) : []),
  ];
}

export const isForgotten = (forgotten: Forgotten, { agent, id }: SessionName): boolean =>
  forgotten.sessions.includes(`${agent}/${storedId(id)}`);

export const kinOfSession = ({ agent, id, forkedFrom }: Session, root: string | undefined): string[] =>
  kinOf({ agent, session: storedId(id), root, forkedFrom: forkedFrom && storedId(forkedFrom) });

/** A fork begins with the same event as its origin, also where neither transcript names the other. */
export async function findRoot(session: Session): Promise<string | undefined> {
  if (isPlain(session)) return undefined;
  for await (const [first] of readSession(session, undefined, newTally())) {
    if (first) return shortHash(`${session.agent}/${first.id}/${cleanEvent(first).event.text}`);
  }
  return undefined;
}

/** `name` is the Session's as `currentName` gives it, and `standing` that of its ref. */
export async function findStart(
  repo: Repo,
  session: Session,
  known: { name: SessionName; standing: Standing; root: string | undefined; forgotten: Forgotten; search: boolean },
  index: Start['index'],
): Promise<Start> {
  const { agent, forkedFrom } = session;
  const source: Source = {
    agent,
    session: storedId(known.name.id),
    root: known.root,
    forkedFrom: forkedFrom && storedId(forkedFrom),
  };
  const removed = new Set(known.forgotten.events);
  const isKept = ({ id }: SessionEvent) =>
    removed.size === 0 || ![id, carrierOf(id)].some((each) => removed.has(`${agent}/${storedId(each)}`));
  const search = known.search || known.standing.tip === undefined;
  const previous = search ? await newestPoint(repo, await index(), source, known.standing) : known.standing;
  const start = { session, source, previous, search, skip: 0, isKept, index };
  if (!isPlain(session)) return start;
  const skip = await countSavedStart(repo, session, known.name, previous, isKept);
  if (skip !== undefined) return { ...start, skip };
  const next = await currentName(repo, session, 1);
  return findStart(repo, session, { ...known, name: next, standing: {} }, () => Promise.resolve([]));
}

/** Another clone with the same transcript may have saved further than this one. */
async function newestPoint(repo: Repo, index: IndexedPoint[], source: Source, own: Standing): Promise<Standing> {
  const [hash] = kinOf(source);
  const newest = index.find(({ kin }) => kin[0] === hash)?.id;
  if (newest === undefined || newest === own.tip) return own;
  return own.tip === undefined || ancestry(index, [newest]).has(own.tip) ? readStanding(repo, newest) : own;
}

/** Yields the events that no Point holds yet, not redacted, a batch at a time. */
export async function* readNewEvents(repo: Repo, start: Start, found: Found): AsyncGenerator<SessionEvent[]> {
  const { session, previous } = start;
  const stored = new StoredEvents(repo, start);
  const reading = readSession(session, previous.manifest?.source?.position, found.tally, found.late);
  let { skip } = start;
  try {
    for (;;) {
      const next = await reading.next();
      if (next.done) {
        Object.assign(found, { position: next.value }, stored.outcome());
        return;
      }
      const kept = next.value.filter((event) => start.isKept(event) && skip-- <= 0);
      const events = isPlain(session) ? kept : await stored.drop(kept, found.tally.restarted);
      if (events.length < kept.length) found.links = stored.outcome().links;
      if (events.length > 0) yield events;
    }
  } finally {
    await reading.return(undefined);
  }
}

/** The ids that Points hold already. They are loaded only when a read can meet them, which an ordinary turn cannot. */
class StoredEvents {
  private holders = new Map<string, string>();
  private loaded: 'none' | 'others' | 'all' = 'none';
  private points: IndexedPoint[] = [];
  private reached = new Set<string>();
  private readonly met = new Set<string>();

  constructor(
    private readonly repo: Repo,
    private readonly start: Start,
  ) {}

  async drop(events: SessionEvent[], restarted: boolean): Promise<SessionEvent[]> {
    const needed = restarted ? 'all' : this.start.search ? 'others' : 'none';
    if (needed !== this.loaded) {
      const { previous, source } = this.start;
      this.loaded = needed;
      const index = await this.start.index();
      this.points = relativesOf(index, kinOf(source));
      this.reached = ancestry(index, previous.tip === undefined ? [] : [previous.tip]);
      const [own] = kinOf(source);
      const wanted = this.points.filter(({ id, kin }) => restarted || kin[0] !== own || !this.reached.has(id));
      this.holders = await findHolders(
        this.repo,
        wanted.map(({ id }) => id),
      );
    }
    if (this.holders.size === 0) return events;
    return events.filter(({ id }) => {
      const holder = this.holders.get(storedId(carrierOf(id)));
      if (holder !== undefined) this.met.add(holder);
      return holder === undefined;
    });
  }

  outcome(): Pick<Found, 'links' | 'relatives'> {
    const [own] = kinOf(this.start.source);
    const met = this.points.filter(({ id }) => this.met.has(id) && !this.reached.has(id));
    // A Session's newest Point leads to its earlier ones.
    const newest = new Map(met.reverse().map(({ id, kin }) => [kin[0], id]));
    const hashes = new Set(this.points.flatMap(({ kin }) => kin[0] ?? []));
    return { links: [...newest.values()], relatives: [...hashes].filter((hash) => hash !== own) };
  }
}
