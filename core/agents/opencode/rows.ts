import { isDeepStrictEqual } from 'node:util';
import type { Query } from '../../platform/sqlite/read';
import { MB } from '../../platform/text';
import { MAX_LINE_BYTES } from '../files';
import { asId, asInteger, asString, parseRecord, type JsonRecord } from '../json';
import type { Growth } from '../profile';

// Every statement that Cairn runs. They name only the tables of conversations, and reach messages and parts by index.

/** A place among a Session's messages. */
export interface Place {
  time: number;
  id: string;
}

export const START: Place = { time: -1, id: '' };

/** What is damaged or too large is undefined. */
export interface Message extends Place {
  data: JsonRecord | undefined;
  parts: (JsonRecord | undefined)[];
}

export interface SessionRow {
  id: string;
  cwd: string;
  title: string;
  version: string | undefined;
}

const DATA = `CASE WHEN octet_length(data) <= ${MAX_LINE_BYTES} THEN CAST(data AS BLOB) END AS data`;
const PAGE = { messages: 200, bytes: 2 * MB };

/** Those that are no subagent's: all of them, or the one with this id. */
export function* sessionRows(query: Query, only?: string): Generator<SessionRow> {
  const select = 'SELECT id, directory, title, version FROM session WHERE parent_id IS NULL';
  for (const row of only === undefined ? query(select) : query(`${select} AND id = ?`, only)) {
    const [id, cwd] = [asId(row.id), asString(row.directory)];
    if (id && cwd) yield { id, cwd, title: asString(row.title) ?? '', version: asString(row.version) };
  }
}

/** Undefined for a Session without a message. */
export function growthIn(query: Query, session: string): Growth | undefined {
  const [row] = query(
    `SELECT max(time_updated, coalesce((SELECT max(time_updated) FROM part WHERE message_id = last.id), 0)) AS at,
       (SELECT count(*) FROM part WHERE session_id = ?1) AS size
     FROM message AS last WHERE session_id = ?1 ORDER BY time_created DESC, id DESC LIMIT 1`,
    session,
  );
  return row && { at: asInteger(row.at) ?? 0, size: asInteger(row.size) ?? 0 };
}

/** A page of the messages that compare so with `anchor`, the nearest first. */
export function messagesFrom(
  query: Query,
  session: string,
  side: '>' | '>=' | '<',
  anchor: Place,
  limit = PAGE.messages,
): Message[] {
  const order = side === '<' ? 'DESC' : 'ASC';
  const page: Message[] = [];
  let bytes = 0;
  const parse = (data: unknown) => {
    if (!(data instanceof Uint8Array)) return undefined;
    bytes += data.length;
    return parseRecord(Buffer.from(data.buffer, data.byteOffset, data.length));
  };
  for (const { id, time, data } of query(
    `SELECT id, time_created AS time, ${DATA} FROM message WHERE session_id = ? AND (time_created, id) ${side} (?, ?)
     ORDER BY time_created ${order}, id ${order}`,
    session,
    anchor.time,
    anchor.id,
  )) {
    if (typeof id !== 'string' || typeof time !== 'number') continue;
    const rows = query(`SELECT ${DATA} FROM part WHERE message_id = ? ORDER BY id`, id);
    page.push({ id, time, data: parse(data), parts: Array.from(rows, (row) => parse(row.data)) });
    if (page.length >= limit || bytes > PAGE.bytes) break;
  }
  return page;
}

export function hasMessage(query: Query, session: string, { id }: Place): boolean {
  const [row] = query('SELECT 1 FROM message WHERE id = ? AND session_id = ?', id, session);
  return row !== undefined;
}

/** Whether the agent has gone on to another answer, and left this message as it was when it was read. */
export function isAbandoned(query: Query, session: string, message: Message): boolean {
  const [later] = query(
    `SELECT 1 FROM message WHERE session_id = ? AND (time_created, id) > (?, ?)
     AND CASE WHEN json_valid(data) THEN data ->> 'role' END = 'assistant'`,
    session,
    message.time,
    message.id,
  );
  return later !== undefined && isDeepStrictEqual(messagesFrom(query, session, '>=', message, 1), [message]);
}
