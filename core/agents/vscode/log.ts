import type { FileHandle } from 'node:fs/promises';
import { readRecords } from '../files';
import { asInteger, asRecord, asString, isRecord, type JsonRecord } from '../json';
import { countUnknown, type Tally } from '../profile';
import { TOLD_FIELDS, type Turn } from './parser';

const [INITIAL, SET, PUSH, DELETE] = [0, 1, 2, 3];

/** A record that added new requests to the end of the list. A replay from there gives those and all later ones. */
export interface Anchor {
  /** Where the record starts. */
  start: number;
  /** How many requests the list held ahead of them. */
  base: number;
}

export interface Replay {
  turns: Turn[];
  /** The offset after the last record. */
  end: number;
  /** False in mid-write. */
  whole: boolean;
  /** The latest, with the number of `turns` that come before it. */
  anchor?: Anchor & { turns: number };
}

/** Replays a log of mutations. Requests that were taken back stay, in their place. */
export async function replayLog(file: FileHandle, tally: Tally): Promise<Replay> {
  const chat = new Chat(0, tally);
  const batches = readRecords(file, tally);
  for (;;) {
    const next = await batches.next();
    if (next.done) return chat.outcome(next.value, file);
    for (const { record, start } of next.value) chat.apply(record, start);
  }
}

/** Replays from an anchor. Undefined if what follows the offset `read` needs a request from before the anchor. */
export async function replayTail(
  file: FileHandle,
  { start: from, base }: Anchor,
  read: number,
  tally: Tally,
): Promise<Replay | undefined> {
  const chat = new Chat(base, tally);
  const batches = readRecords(file, tally, { from });
  for (;;) {
    const next = await batches.next();
    if (next.done) return chat.hasUnnamed ? undefined : chat.outcome(next.value, file);
    for (const { record, start } of next.value) {
      const [list, index, ...path] = keysOf(record);
      if (record.kind === INITIAL) return undefined;
      if (list !== 'requests') chat.apply(record, start);
      else if (index === undefined) {
        const cut = asInteger(record.i) ?? Infinity;
        if (record.kind !== PUSH || cut < base) return undefined;
        chat.apply({ ...record, i: cut - base }, start);
      } else if (typeof index !== 'number') return undefined;
      else if (index >= base) chat.apply({ ...record, k: [list, index - base, ...path] }, start);
      else if (path.length === 0 || (start >= read && TOLD_FIELDS.has(path[0]))) return undefined;
    }
  }
}

const keysOf = ({ k }: JsonRecord): unknown[] => (Array.isArray(k) ? k : []);

/** A chat's list of requests, without the first `base` of them. */
class Chat {
  /** A request without an id is known by its place in the whole chat. */
  hasUnnamed = false;
  private state: JsonRecord = {};
  private readonly turns = new Map<string, Turn>();
  private readonly live: string[] = [];
  private anchor: Replay['anchor'];

  constructor(
    private readonly base: number,
    private readonly tally: Tally,
  ) {}

  apply(record: JsonRecord, start: number): void {
    const keys = keysOf(record);
    if (record.kind === INITIAL) this.state = asRecord(record.v);
    else if (record.kind !== SET && record.kind !== PUSH && record.kind !== DELETE) {
      countUnknown(this.tally, 'mutation');
      return;
    } else if (keys[0] !== 'requests') return;
    else if (!mutate(this.state, keys, record)) this.tally.unreadable++;
    if (keys.length > 2) return;

    const isPush = record.kind === PUSH && keys.length === 1;
    const from = isPush ? Math.max(0, Math.min(this.live.length, asInteger(record.i) ?? Infinity)) : 0;
    const turns = this.turns.size;
    this.track(from);
    const added = this.live.length - from;
    const areNew = isPush && added > 0 && this.turns.size === turns + added;
    this.anchor = areNew ? { start, base: this.base + from, turns } : undefined;
  }

  async outcome(end: number, file: FileHandle): Promise<Replay> {
    return { turns: [...this.turns.values()], end, whole: end === (await file.stat()).size, anchor: this.anchor };
  }

  /** Notes what changed in the list of requests, which is as it was before `from`. */
  private track(from: number): void {
    const { state, live, turns } = this;
    const requests = Array.isArray(state.requests) ? state.requests.slice(from).map(asRecord) : [];
    const before = live.splice(from);
    for (const request of requests) {
      this.hasUnnamed ||= typeof request.requestId !== 'string';
      const id = asString(request.requestId) ?? `#${live.length}`;
      turns.set(id, { request });
      live.push(id);
    }
    const kept = new Set(live.slice(from));
    const gone = before.filter((id) => !kept.has(id));
    const last = turns.get(gone.at(-1) ?? '');
    if (last) last.rewound = gone[0];
  }
}

/** False if the path leads nowhere. It can reach neither a prototype nor past the end of a list. */
function mutate(state: JsonRecord, keys: unknown[], { kind, v: value, i: cut }: JsonRecord): boolean {
  let parent: unknown = state;
  for (const [depth, key] of keys.entries()) {
    const fits = Array.isArray(parent)
      ? typeof key === 'number' && Number.isInteger(key) && key >= 0 && key <= parent.length
      : isRecord(parent) && typeof key === 'string' && key !== '__proto__';
    if (!fits) return false;
    const [holder, name] = [parent as JsonRecord, String(key)];
    parent = Object.hasOwn(holder, name) ? holder[name] : undefined;
    if (depth < keys.length - 1) continue;
    if (kind !== PUSH) {
      holder[name] = kind === SET ? value : undefined;
      break;
    }
    const list: unknown[] = Array.isArray(parent) ? parent : [];
    list.length = Math.min(list.length, Math.max(0, asInteger(cut) ?? Infinity));
    if (Array.isArray(value)) for (const item of value) list.push(item);
    holder[name] = list;
  }
  return true;
}
