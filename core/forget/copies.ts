import { parseRecord } from '../agents/json';
import { isPrompt } from '../agents/session';
import type { Repo } from '../git/repo';
import { shortId } from '../platform/text';
import { EVENTS_FILE, splitLines, streamFile } from '../points/contents';
import { addressOf, toEvent } from '../points/events';
import { eventTombstone, readReplacements } from '../points/forgotten';
import { sessionKey, type Point } from '../points/log';
import { quotesPoints } from '../points/quotations';
import { bare, partOf, SHORTEST, TELLING, wholeOf, type Likeness } from './likeness';
import { handoffValues, type Selection } from './selection';

export interface Found {
  point: Point;
  tombstone: string;
}

/** Where the Points have what was selected. */
export interface Copies {
  /** The events themselves, also in forks. `prompt` is the text of one that began a turn. */
  events: (Found & { prompt: string | undefined })[];
  /** The Sessions that one of them began. */
  opened: string[];
  /** Output of Cairn's that quotes them. */
  quotations: Found[];
  /** The handoffs of Savepoints that were drafted from them, or that have a whole one. */
  handoffs: Found[];
  /** The addresses of other events that repeat the text. */
  repeatedAt: string[];
  /** The Points in which a Savepoint can have been drafted from them. */
  heirs: Set<Point>;
  /** Whether something that Cairn printed or wrote for an agent quotes them. */
  isQuotedIn: Likeness;
}

const DRAFTED = /^Drafted from the Session: /m;

/** `points` are all there are, newest first. */
export async function findCopies(repo: Repo, points: Point[], selection: Selection): Promise<Copies> {
  const { events, opened } = await findEvents(repo, points, selection);
  const holders = new Set([...selection.emptied, ...events.map(({ point }) => point)]);
  const heirs = heirsOf(points, new Set([...holders].map(({ id }) => id)));
  const quotes = {
    surely: quotedIn(repo, holders, selection, SHORTEST),
    perhaps: quotedIn(repo, holders, selection, TELLING),
  };
  const copies: Copies = {
    events,
    opened,
    quotations: [],
    handoffs: [],
    repeatedAt: [],
    heirs,
    isQuotedIn: quotes.surely,
  };

  const buried = new Set(events.map(({ tombstone }) => tombstone));
  const [hasWhole, hasPart] = [wholeOf(selection.quotes), partOf(selection.said)];
  const lines = new Set(selection.said.flatMap((text) => text.split('\n').map(bare)));
  // A request can be too short to tell by, but not when it is all that a field says.
  const isDraft = (text: string) =>
    DRAFTED.test(text) &&
    handoffValues(text).some((value) => hasPart(value) || (bare(value).length >= SHORTEST && lines.has(bare(value))));
  for await (const { point, content } of streamFile(repo, points, EVENTS_FILE)) {
    for (const [index, line] of splitLines(content).entries()) {
      const record = parseRecord(line);
      const [event, tombstone] = [toEvent(record), eventTombstone(record, line)];
      if (!event || buried.has(tombstone)) continue;
      const { type, text, tool } = event;
      if (type === 'handoff' && (hasWhole(text) || (heirs.has(point) && isDraft(text)))) {
        copies.handoffs.push({ point, tombstone });
        continue;
      }
      const output = quotesPoints(event);
      if (output && quotes[output](`${tool?.command ?? ''}\n${text}`)) copies.quotations.push({ point, tombstone });
      else if (hasPart(text) || hasPart(tool?.command ?? '')) copies.repeatedAt.push(addressOf(point.id, index));
    }
  }
  return copies;
}

async function findEvents(
  repo: Repo,
  points: Point[],
  selection: Selection,
): Promise<Pick<Copies, 'events' | 'opened'>> {
  const buried = new Set(selection.events.map(({ tombstone }) => tombstone));
  const events: Copies['events'] = [];
  const beginsBuried = new Map<string, boolean>();
  for await (const { point, content } of streamFile(repo, points.toReversed(), EVENTS_FILE)) {
    const session = sessionKey(point);
    for (const line of splitLines(content)) {
      const record = parseRecord(line);
      const tombstone = eventTombstone(record, line);
      const event = toEvent(record);
      const prompt = event && isPrompt(event) ? event.text : undefined;
      if (session && prompt !== undefined && !beginsBuried.has(session))
        beginsBuried.set(session, buried.has(tombstone));
      if (buried.has(tombstone)) events.push({ point, tombstone, prompt });
    }
  }
  return { events, opened: [...beginsBuried].flatMap(([session, isBuried]) => (isBuried ? session : [])) };
}

/** A branch makes strangers into ancestors, so only a Session that read or forked from a descendant counts. */
function heirsOf(points: Point[], holders: Set<string>): Set<Point> {
  const descendants = new Set<string>();
  const sessions = new Set<string>();
  const heirs = new Set<Point>();
  for (const point of points.toReversed()) {
    const { id, parents, manifest } = point;
    if (!holders.has(id) && !parents.some((parent) => descendants.has(parent))) continue;
    descendants.add(id);
    const session = sessionKey(point) ?? id;
    const hasRead = manifest?.resumedFrom.some((each) => descendants.has(each));
    if (holders.has(id) || hasRead || !manifest?.source || manifest.source.forkedFrom !== undefined)
      sessions.add(session);
    if (sessions.has(session)) heirs.add(point);
  }
  return heirs;
}

/** Such text can be had again for the asking, so a small sign is enough: a few words, or the id of a Point. */
function quotedIn(repo: Repo, holders: Set<Point>, { said, shown }: Selection, least: number): Likeness {
  const ids = new Set([...holders].map(({ id }) => id));
  const former = [...readReplacements(repo)].flatMap(([old, id]) => (ids.has(id) ? old : []));
  const names = new Set([...ids, ...former].map(shortId));
  const [hasSaid, hasShown] = [partOf(said, least), partOf(shown)];
  return (text) =>
    text.match(/\b[\da-f]{8}/g)?.some((name) => names.has(name)) === true || hasSaid(text) || hasShown(text);
}
