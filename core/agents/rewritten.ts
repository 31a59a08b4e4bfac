import { readFile, stat } from 'node:fs/promises';
import { CairnError } from '../platform/errors';
import { shortHash } from '../platform/hash';
import { formatBytes } from '../platform/text';
import { asInteger, asRecord, parseRecord, type JsonRecord } from './json';
import type { Tally } from './profile';
import { MAX_LINE_BYTES } from './records';
import type { SessionEvent } from './session';

/** Where to read on in a transcript that its agent rewrites, where offsets mean nothing. */
export interface EventPosition {
  count: number;
  /** A hash of the ids of those events. */
  check: string;
}

const BATCH = 500;

/** A transcript that is one JSON document. Undefined if it is damaged, or caught while being written. */
export async function readDocument(path: string): Promise<JsonRecord | undefined> {
  if ((await stat(path)).size > MAX_LINE_BYTES) {
    throw new CairnError('too-large', `${path} is one JSON document of more than ${formatBytes(MAX_LINE_BYTES)}.`, {
      hint: 'Continue the Session in a current version of its agent, which writes JSON Lines.',
    });
  }
  return parseRecord(await readFile(path));
}

/** Yields those of a whole Session's events that come after `position`. */
export function* eventsAfter(
  events: SessionEvent[],
  position: unknown,
  tally: Tally,
): Generator<SessionEvent[], EventPosition> {
  const checkAt = (count: number) => shortHash(JSON.stringify(events.slice(0, count).map(({ id }) => id)));
  const { count, check } = asRecord(position);
  const known = Math.max(0, asInteger(count) ?? 0);
  const fits = known <= events.length && check === checkAt(known);
  if (!fits) tally.restarted = true;
  for (let at = fits ? known : 0; at < events.length; at += BATCH) yield events.slice(at, at + BATCH);
  // A file caught in mid-write holds less than was read before. Stepping back would later repeat those events unannounced.
  if (known > events.length && typeof check === 'string') return { count: known, check };
  return { count: events.length, check: checkAt(events.length) };
}
