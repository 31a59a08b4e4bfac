import { isAbsolute } from 'node:path';
import { isFromPerson } from '../agents/session';
import { pathInside } from '../platform/paths';
import { addressOf, type PointWithEvents } from '../points/events';
import type { Annotations } from './annotations';
import { changedPaths, type PlacedEvent } from './document';

export interface Entry extends PlacedEvent {
  /** Its place among all the events of the history. */
  order: number;
}

/** The latest values under their keys. Older ones drop out, so a history of any length takes bounded memory. */
class Latest<T> {
  private readonly values = new Map<string, T>();
  private dropped = 0;

  constructor(private readonly capacity: number) {}

  /** Counts those that dropped out too. */
  get total(): number {
    return this.values.size + this.dropped;
  }

  get(key: string): T | undefined {
    return this.values.get(key);
  }

  set(key: string, value: T): void {
    this.values.delete(key);
    this.values.set(key, value);
    if (this.values.size <= this.capacity) return;
    const [oldest = ''] = this.values.keys();
    this.values.delete(oldest);
    this.dropped++;
  }

  delete(key: string): void {
    this.values.delete(key);
  }

  newestFirst(): [string, T][] {
    return [...this.values].reverse();
  }
}

/** What a briefing may quote, gathered in one pass over a history. */
export const emptyDigest = (root: string) => ({
  /** The worktree, from which paths are given. */
  root,
  points: 0,
  events: 0,
  /** When the last Point was made. */
  until: '',
  /** By branch, so that each of several directions keeps its own. */
  handoffs: new Latest<Entry>(8),
  summary: undefined as Entry | undefined,
  firstPrompt: undefined as Entry | undefined,
  prompts: new Latest<Entry>(300),
  corrections: new Latest<Entry>(100),
  messages: new Latest<Entry>(200),
  /** By call id. A result joins its call. */
  steps: new Latest<{ call: Entry; result?: Entry }>(100),
  /** The events that a note corrects. */
  corrected: new Latest<Entry>(100),
  /** Where each path was last changed: an address, or a Point's id. */
  files: new Latest<string>(1000),
  /** By command. */
  failures: new Latest<Entry>(50),
  damage: new Latest<string>(20),
});

export type Digest = ReturnType<typeof emptyDigest>;

/** Words with which people correct an agent or set it a rule. They only decide which prompts stay when not all fit. */
const CORRECTING = /^\W*(no|stop|wait)\b|\b(actually|instead|wrong|never|always|must|don['’]?t|do not|not what)\b/i;

/** No briefing quotes more of one event. */
export const MAX_QUOTE = 16_000;

export function addToDigest(digest: Digest, point: PointWithEvents, annotations: Annotations): void {
  digest.points++;
  digest.until = point.createdAt;
  const agent = point.manifest?.source?.agent;
  if (point.damage !== undefined) digest.damage.set(point.id, point.damage);
  for (const path of changedPaths(point)) digest.files.set(path, point.id);
  const failed = new Set(point.events.flatMap(({ tool }) => (tool?.failed && tool.callId) || []));
  for (const [index, event] of point.events.entries()) {
    const entry = { address: addressOf(point.id, index), event: bounded(event), agent, order: digest.events++ };
    if (annotations.notes.has(entry.address)) digest.corrected.set(entry.address, entry);
    if (event.type === 'tool_call' || event.type === 'tool_result') addStep(digest, entry, failed);
    else if (event.type === 'handoff') digest.handoffs.set(point.manifest?.branch ?? '', entry);
    else if (event.subagent === undefined) addTalk(digest, entry, annotations.rewound.has(entry.address));
  }
}

function addTalk(digest: Digest, entry: Entry, rewound: boolean): void {
  const { event } = entry;
  // Two clones can each have saved the same event.
  const key = event.id + event.text.slice(0, 100);
  if (event.type === 'summary' && !rewound) digest.summary = entry;
  if (event.type === 'rewind' || (event.type === 'message' && event.role !== 'system')) digest.messages.set(key, entry);
  if (!isFromPerson(event)) return;
  digest.prompts.set(key, entry);
  if (rewound) return;
  digest.firstPrompt ??= entry;
  if (CORRECTING.test(event.text)) digest.corrections.set(key, entry);
}

function addStep(digest: Digest, entry: Entry, failedCalls: Set<string>): void {
  const { type, tool } = entry.event;
  const key = tool?.callId ?? entry.address;
  const call = type === 'tool_result' ? digest.steps.get(key)?.call : undefined;
  digest.steps.set(key, call ? { call, result: entry } : { call: entry });
  if (tool?.edits && !failedCalls.has(key))
    for (const path of tool.paths ?? []) digest.files.set(fromRoot(digest.root, path), (call ?? entry).address);

  const command = (tool?.command ?? call?.event.tool?.command)?.trim();
  if (!command || tool?.exitCode === undefined) return;
  if (tool.exitCode === 0) digest.failures.delete(command);
  else digest.failures.set(command, entry);
}

/** By its text alone: the path may be from another machine, and is never looked up. */
function fromRoot(root: string, path: string): string {
  return (isAbsolute(path) && pathInside(root, path)) || path;
}

/** An event can hold a megabyte. A slice would keep all of it in memory, so its ends are copied. */
function bounded(event: Entry['event']): Entry['event'] {
  if (event.text.length <= 2 * MAX_QUOTE) return event;
  return {
    ...event,
    text: Buffer.from(`${event.text.slice(0, MAX_QUOTE)}\n${event.text.slice(-MAX_QUOTE)}`).toString(),
  };
}
