import { asInteger, asRecord, asString, isRecord, parseRecord } from '../agents/json';
import { EVENT_TYPES, MID_TURN, NOTE_KINDS, ROLES, type SessionEvent } from '../agents/session';
import { streamObjects, type GitObject } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { formatBytes, MB } from '../platform/text';
import { logPoints, streamPoints, type Only, type Point } from './log';
import { damagedPoint } from './manifest';
import { resolvePoint } from './names';
import { POINT_REFS } from './refs';

/** Hosts refuse large files, so a longer run of events is split into a chain of Points. */
export const MAX_POINT_BYTES = 40 * MB;

export interface PointEvents {
  id: string;
  /** The event on line N is at index N - 1. */
  events: SessionEvent[];
  /** Why the events cannot be read. There are none then. */
  damage?: string;
}

/** The events of any number of Points, in order, with one Git process. A fetched Point is untrusted, so each is checked. */
export async function* streamEvents(repo: Repo, ids: string[]): AsyncGenerator<PointEvents> {
  if (ids.length === 0) return;
  let index = 0;
  for await (const file of streamObjects(repo, ids.map((id) => `${id}:session.jsonl\n`).join(''), MAX_POINT_BYTES)) {
    const id = ids[index++] ?? '';
    const events = parseEvents(file);
    yield typeof events === 'string' ? { id, events: [], damage: damagedPoint(id, events).message } : { id, events };
  }
}

export async function readEvents(repo: Repo, id: string): Promise<SessionEvent[]> {
  for await (const { events, damage } of streamEvents(repo, [id])) {
    if (damage !== undefined) throw new CairnError('damaged-point', damage);
    return events;
  }
  return [];
}

export const addressOf = (point: string, index: number): string => `${point}:${index + 1}`;

/** The Point and event that `POINT:LINE` names. A note in a handoff has its place after that, as in `POINT:12.2`. */
export async function resolveAddress(repo: Repo, address: string) {
  const [, name, line] = /^(.+):(\d+)(?:\.\d+)?$/.exec(address) ?? [];
  if (name === undefined) {
    throw new CairnError('invalid-address', `"${address}" is not an address.`, {
      hint: 'An address is POINT:LINE, as in 4f2a9c1e:12.',
    });
  }
  const point = await resolvePoint(repo, name);
  const events = await readEvents(repo, point);
  const index = Number(line) - 1;
  const event = events[index];
  if (event) return { address: addressOf(point, index), point, index, event };
  throw new CairnError('unknown-address', `Point ${name} has no event ${index + 1}; it has ${events.length}.`);
}

/** The events, or the reason why there are none to be had. */
export function parseEvents(file: GitObject | undefined): SessionEvent[] | string {
  if (file?.type !== 'blob') return 'it has no session.jsonl';
  const { content } = file;
  if (!content) return `session.jsonl is larger than ${formatBytes(MAX_POINT_BYTES)}`;
  const events: SessionEvent[] = [];
  for (let start = 0; start < content.length;) {
    const end = content.indexOf(10, start) + 1 || content.length;
    const event = toEvent(parseRecord(content.subarray(start, end)));
    if (!event) return `line ${events.length + 1} of session.jsonl is not an event`;
    events.push(event);
    start = end;
  }
  return events;
}

export function toEvent(value: unknown): SessionEvent | undefined {
  const { id, at, role, type, text, tool, midTurn, subagent, target, undoes } = asRecord(value);
  const knownRole = ROLES.find((each) => each === role);
  if (typeof id !== 'string' || typeof text !== 'string' || typeof type !== 'string' || !knownRole) return undefined;
  const event: SessionEvent = { id, role: knownRole, type: EVENT_TYPES.find((each) => each === type) ?? 'other', text };
  if (typeof at === 'string') event.at = at;
  if (typeof midTurn === 'string') event.midTurn = MID_TURN.find((each) => each === midTurn) ?? 'steering';
  if (typeof subagent === 'string') event.subagent = subagent;
  if (typeof target === 'string') event.target = target;
  if (isRecord(undoes))
    event.undoes = { from: asString(undoes.from), after: asString(undoes.after), prompts: asInteger(undoes.prompts) };
  if (type === 'note') Object.assign(event, noteKeys(asRecord(value)));
  const { name, callId, command, paths, edits, exitCode, failed } = asRecord(tool);
  if (typeof name !== 'string') return event;
  event.tool = { name };
  if (typeof callId === 'string') event.tool.callId = callId;
  if (typeof command === 'string') event.tool.command = command;
  if (Array.isArray(paths)) event.tool.paths = paths.flatMap((path) => asString(path) ?? []);
  if (edits === true) event.tool.edits = true;
  if (failed === true) event.tool.failed = true;
  if (asInteger(exitCode) !== undefined) event.tool.exitCode = asInteger(exitCode);
  return event;
}

function noteKeys({ kind, paths, replaces }: Record<string, unknown>): Partial<SessionEvent> {
  return {
    ...(typeof kind === 'string' && { kind: NOTE_KINDS.find((each) => each === kind) ?? 'decision' }),
    ...(Array.isArray(paths) && { paths: paths.flatMap((path) => asString(path) ?? []) }),
    ...(typeof replaces === 'string' && { replaces }),
  };
}

export type PointWithEvents = Point & PointEvents;

/** Each Point that `tips` reach, once and after its parents. Only one Point's events are in memory at a time. */
export async function* streamHistory(repo: Repo, tips: string[], only?: Only): AsyncGenerator<PointWithEvents> {
  const files = streamEvents(repo, (await listPointIds(repo, tips, only)).reverse());
  try {
    for await (const point of streamPoints(repo, { from: tips, only, oldestFirst: true })) {
      const file = await files.next();
      if (!file.done) yield withEvents(point, file.value);
    }
  } finally {
    await files.return(undefined);
  }
}

/** Without a manifest that this version can read, there is no telling what the events mean. */
export const withEvents = (point: Point, events: PointEvents): PointWithEvents =>
  point.manifest ? { ...point, ...events } : { ...point, events: [], damage: point.title };

/** In the order of `logPoints`, without reading a manifest. By default, every Point. */
export async function listPointIds(repo: Repo, tips?: string[], only?: Only): Promise<string[]> {
  if (only) return (await logPoints(repo, { from: tips, only })).map(({ id }) => id);
  const input = (tips ?? []).map((tip) => `${tip}\n`).join('');
  const args = ['rev-list', '--date-order', tips ? '--stdin' : `--glob=${POINT_REFS}*`];
  const output = await git(repo, args, { input, env: { GIT_FLUSH: '0' } });
  return output ? output.split('\n') : [];
}

/** Each Point's `session.jsonl` unparsed, for a reader that can rule out most Points by their bytes. */
export async function* streamEventFiles(repo: Repo, ids: string[]): AsyncGenerator<[string, GitObject | undefined]> {
  const names = ids.map((id) => `${id}:session.jsonl\n`).join('');
  let index = 0;
  for await (const file of streamObjects(repo, names, MAX_POINT_BYTES)) yield [ids[index++] ?? '', file];
}
