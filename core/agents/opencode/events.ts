import { readDatabase } from '../../platform/sqlite/read';
import { asId, asInteger, asRecord } from '../json';
import { delegated } from '../parsing';
import { newTally, type Tally } from '../profile';
import { rewindEvent, type SessionEvent, type SessionKey } from '../session';
import { isEvent } from '../usage';
import { isUnfinished, parseMessage, type Delegation, type Item } from './parser';
import { hasMessage, isAbandoned, messagesFrom, START, type Place, type Message } from './rows';

/** The last message that was read. */
interface Position extends Place {
  /** Its events so far, if it was still being written. */
  seen?: string[];
  /** When the last message that was read of each subagent began. */
  children: Record<string, number>;
}

/** A hook reads the first event to tell a fork, and should not pay for more. */
const FIRST_PAGE = 8;

function positionFrom(saved: unknown): Position | undefined {
  const record = asRecord(saved);
  const [time, id] = [asInteger(record.time), asId(record.id)];
  if (time === undefined || id === undefined) return undefined;
  const children = Object.entries(asRecord(record.children)).filter(
    (entry): entry is [string, number] => asId(entry[0]) !== undefined && asInteger(entry[1]) !== undefined,
  );
  const seen = Array.isArray(record.seen)
    ? record.seen.flatMap((each) => (typeof each === 'string' ? each : []))
    : undefined;
  return { time, id, seen, children: Object.fromEntries(children) };
}

async function* messagesOf(
  path: string,
  session: string,
  side: '>' | '>=' | '<',
  from: Place,
): AsyncGenerator<Message> {
  let page = await readDatabase(path, (query) => messagesFrom(query, session, side, from, FIRST_PAGE));
  for (let last; (last = page.at(-1));) {
    yield* page;
    const anchor = { time: last.time, id: last.id };
    page = await readDatabase(path, (query) => messagesFrom(query, session, side === '<' ? side : '>', anchor));
  }
}

const isOwn = (item: Item): item is SessionEvent => !('child' in item);

/** A rewind deletes messages, so it shows as the loss of the last one that was read. */
async function rewindBefore({ path, id }: SessionKey, lost: Place): Promise<SessionEvent> {
  for await (const message of messagesOf(path, id, '<', lost)) {
    const last = parseMessage(message, false, newTally()).filter(isOwn).findLast(isEvent);
    if (last) return rewindEvent(lost.id, { after: last.id });
  }
  return rewindEvent(lost.id, { after: '' });
}

export async function* readEvents(
  session: SessionKey,
  saved: unknown,
  tally: Tally,
): AsyncGenerator<SessionEvent[], Position> {
  const { path, id } = session;
  const known = positionFrom(saved);
  const children = new Map(Object.entries(known?.children ?? {}));
  let place: Omit<Position, 'children'> = known ?? START;

  async function* weave(items: Item[], within: string[], subagent?: string): AsyncGenerator<SessionEvent[]> {
    const run: SessionEvent[] = [];
    for (const item of items) {
      if (isOwn(item)) run.push(subagent === undefined ? item : delegated(item, subagent));
      else {
        yield run.splice(0);
        yield* delegate(item, within);
      }
    }
    yield run;
  }

  async function* delegate({ child, name, until }: Delegation, within: string[]): AsyncGenerator<SessionEvent[]> {
    if (within.includes(child)) return;
    for await (const message of messagesOf(path, child, '>=', { time: (children.get(child) ?? -1) + 1, id: '' })) {
      if (message.time > until) return;
      children.set(child, message.time);
      yield* weave(parseMessage(message, false, tally), [...within, child], name);
    }
  }

  if (!known) tally.restarted = true;
  else if (!(await readDatabase(path, (query) => hasMessage(query, id, known)))) {
    yield [await rewindBefore(session, known)];
    // Later reads go on from what is left, so that the rewind is told once.
    const [left] = await readDatabase(path, (query) => messagesFrom(query, id, '<', known, 1));
    place = left ? { time: left.time, id: left.id } : START;
  }

  const seen = new Set(place.seen);
  for await (const message of messagesOf(path, id, place.seen ? '>=' : '>', place)) {
    const { time } = message;
    const open = isUnfinished(message) && !(await readDatabase(path, (query) => isAbandoned(query, id, message)));
    const items = parseMessage(message, open, tally);
    yield* weave(
      items.filter((item) => !isOwn(item) || !seen.has(item.id)),
      [id],
    );
    place = { time, id: message.id, seen: open ? items.filter(isOwn).map((event) => event.id) : undefined };
    if (open) break;
  }
  return { ...place, children: Object.fromEntries(children) };
}
