import { open, type FileHandle } from 'node:fs/promises';
import { shortHash } from '../../platform/hash';
import { checkAt, fitsAt } from '../files';
import { asInteger, asRecord, asRecords, asString, isRecord } from '../json';
import { countedIn, eventsAfter, readDocument, type EventPosition } from '../parsing';
import { newTally, type Tally } from '../profile';
import type { SessionEvent } from '../session';
import { replayLog, replayTail, type Anchor, type Replay } from './log';
import { eventsByTurn } from './parser';

/**
 * The events say what is new, also once the editor has rewritten the log. With `log`, their check is a chain, which
 * can go on from `before`. Without it, as for a document and from earlier versions, it is that of `eventsAfter`.
 */
interface ChatPosition extends EventPosition {
  log?: Partial<Shortcut>;
}

/** Spares a read all that comes before the latest request. */
interface Shortcut extends Anchor {
  /** How far the file was read, and its check there. */
  offset: number;
  check: string;
  /** The events ahead of the anchor. */
  before: EventPosition;
}

const NOTHING: EventPosition = { count: 0, check: '' };

const chain = ({ count, check }: EventPosition, ids: string[]): EventPosition => ({
  count: count + ids.length,
  check: ids.reduce((hash, id) => shortHash(hash + id), check),
});

const idsIn = (turns: SessionEvent[][]) => countedIn(turns.flat()).map(({ id }) => id);

export async function* readChat(
  path: string,
  position: unknown,
  tally: Tally,
): AsyncGenerator<SessionEvent[], ChatPosition> {
  const { count, check, log } = asRecord(position);
  const { turns, whole, before, counts, anchor, place } = await (path.endsWith('.json')
    ? readWhole(path)
    : readLog(path, log));
  const events = eventsByTurn(turns, whole, counts);
  const reached = chain(before, idsIn(events));
  // Some of the chat is read again each time. What was not understood counts only along with new events.
  if (count !== reached.count || reached.count === 0) {
    tally.unreadable += counts.unreadable;
    Object.assign(tally.unknown, counts.unknown);
  }

  const known = { count: (asInteger(count) ?? 0) - before.count, check };
  const checkOf = isRecord(log) ? (ids: string[]) => chain(before, ids).check : undefined;
  const told = yield* eventsAfter(events.flat(), known, tally, checkOf);
  const own = { count: before.count + told.count, check: told.check };
  // A file that holds less than was read before leaves the position's count as it was.
  if (!place || own.count > reached.count) return checkOf ? { ...own, log: {} } : own;
  if (!anchor) return { ...reached, log: {} };
  const { turns: earlier, ...start } = anchor;
  return { ...reached, log: { ...start, ...place, before: chain(before, idsIn(events.slice(0, earlier))) } };
}

interface Found extends Omit<Replay, 'end'> {
  /** The events ahead of `turns`. */
  before: EventPosition;
  counts: Tally;
  place?: Pick<Shortcut, 'offset' | 'check'>;
}

async function readWhole(path: string): Promise<Found> {
  const document = await readDocument(path);
  const turns = asRecords(document?.requests).map((request) => ({ request }));
  return { turns, whole: true, before: NOTHING, counts: { ...newTally(), unreadable: document ? 0 : 1 } };
}

async function readLog(path: string, saved: unknown): Promise<Found> {
  const file = await open(path);
  const found = async ({ end, ...replay }: Replay, before: EventPosition, counts: Tally) => ({
    ...replay,
    before,
    counts,
    place: { offset: end, check: await checkAt(file, end) },
  });
  try {
    const shortcut = await verify(file, saved);
    const [ofTail, ofAll] = [newTally(), newTally()];
    const tail = shortcut && (await replayTail(file, shortcut, shortcut.offset, ofTail));
    return await (tail ? found(tail, shortcut.before, ofTail) : found(await replayLog(file, ofAll), NOTHING, ofAll));
  } finally {
    await file.close();
  }
}

async function verify(file: FileHandle, saved: unknown): Promise<Omit<Shortcut, 'check'> | undefined> {
  const log = asRecord(saved);
  const before = asRecord(log.before);
  const [start = -1, base = -1, offset = -1, count = -1] = [log.start, log.base, log.offset, before.count].map(
    asInteger,
  );
  const check = asString(before.check);
  if (Math.min(start, base, count) < 0 || start >= offset || check === undefined) return undefined;
  return (await fitsAt(file, offset, log.check)) ? { start, base, offset, before: { count, check } } : undefined;
}
