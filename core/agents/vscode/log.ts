import { open } from 'node:fs/promises';
import { asInteger, asRecord, asString, isRecord, type JsonRecord } from '../json';
import { countUnknown, type Tally } from '../profile';
import { readRecords } from '../records';

/** A request as it last stood. */
export interface Turn {
  request: JsonRecord;
  /** On the last of the requests that the user took back together: the id of the first. */
  rewound?: string;
}

const [INITIAL, SET, PUSH, DELETE] = [0, 1, 2, 3];

/** Replays a log of mutations. Requests that were taken back stay, in their place. */
export async function replayLog(path: string, tally: Tally): Promise<{ turns: Turn[]; whole: boolean }> {
  const turns = new Map<string, Turn>();
  let state: JsonRecord = {};
  const live: string[] = [];

  /** Notes what changed in the list of requests, which is as it was before `from`. */
  function trackRequests(from: number): void {
    const requests = Array.isArray(state.requests) ? state.requests.slice(from).map(asRecord) : [];
    const before = live.splice(from);
    for (const request of requests) {
      const id = asString(request.requestId) ?? `#${live.length}`;
      turns.set(id, { request });
      live.push(id);
    }
    const kept = new Set(live.slice(from));
    const gone = before.filter((id) => !kept.has(id));
    const last = turns.get(gone.at(-1) ?? '');
    if (last) last.rewound = gone[0];
  }

  const file = await open(path);
  try {
    const batches = readRecords(file, tally);
    for (;;) {
      const next = await batches.next();
      if (next.done) return { turns: [...turns.values()], whole: next.value === (await file.stat()).size };
      for (const { record } of next.value) {
        const keys: unknown[] = Array.isArray(record.k) ? record.k : [];
        if (record.kind === INITIAL) state = asRecord(record.v);
        else if (record.kind !== SET && record.kind !== PUSH && record.kind !== DELETE) countUnknown(tally, 'mutation');
        else if (keys[0] !== 'requests') continue;
        else if (!mutate(state, keys, record)) tally.unreadable++;
        const pushedAt = Math.max(0, Math.min(live.length, asInteger(record.i) ?? Infinity));
        if (keys.length <= 2) trackRequests(record.kind === PUSH && keys.length === 1 ? pushedAt : 0);
      }
    }
  } finally {
    await file.close();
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
