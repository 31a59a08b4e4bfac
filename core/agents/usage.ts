import { shortHash } from '../platform/hash';
import { asInteger, asString, type JsonRecord } from './json';
import type { SessionEvent, Spent, Usage } from './session';

const KINDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

export type Tokens = Omit<Usage, 'model'>;

/** Counts as an agent recorded them. `prompt` is for one whose count of input includes the cached tokens. */
type Recorded = Partial<Record<keyof Tokens | 'prompt' | 'reasoning', unknown>>;

/** Beyond any real count, and small enough for sums to stay exact. */
const MAX_COUNT = 1e11;

function count(value: unknown): number {
  const number = asInteger(value) ?? 0;
  return number > 0 && number <= MAX_COUNT ? number : 0;
}

/** Give `reasoning` only where `output` leaves it out. */
export function tokensOf(recorded: Recorded): Tokens {
  const [cacheRead, cacheWrite] = [count(recorded.cacheRead), count(recorded.cacheWrite)];
  return {
    input: count(recorded.input) + Math.max(0, count(recorded.prompt) - cacheRead - cacheWrite),
    output: count(recorded.output) + count(recorded.reasoning),
    cacheRead,
    cacheWrite,
  };
}

export const modelName = (model: unknown): string => (asString(model) ?? '').slice(0, 100).replace(/[^\w .:/@+-]/g, '');

/** What a parser returns after the events that a model's call gave. It is no event: `foldUsage` takes it out. */
export function usageMark(model: unknown, recorded: Recorded = {}, subagent?: string): SessionEvent[] {
  const usage = { model: modelName(model), ...tokensOf(recorded) };
  if (usage.model === '' && KINDS.every((kind) => usage[kind] === 0)) return [];
  return [{ id: 'usage', role: 'system', type: 'other', text: '', subagent, mark: usage }];
}

export const isEvent = ({ mark }: SessionEvent): boolean => mark === undefined;

/**
 * For a count that is written again as it grows: what it has gained since `key` was last given, in this read or an
 * earlier one. Only the latest `keep` keys are remembered.
 */
export function gainOf(memory: JsonRecord, key: string, total: Tokens, keep = 2): Tokens {
  const name = shortHash(key, 8);
  const entries = asString(memory.counted)?.split(' ') ?? [];
  const at = entries.findIndex((entry) => entry.startsWith(`${name},`));
  const [, ...before] = at < 0 ? [] : (entries.splice(at, 1)[0]?.split(',') ?? []);
  const gain = { ...total };
  const highest = KINDS.map((kind, index) => {
    const known = count(Number(before[index]));
    gain[kind] = Math.max(0, total[kind] - known);
    return known + gain[kind];
  });
  memory.counted = [...entries, [name, ...highest].join()].slice(-keep).join(' ');
  return gain;
}

/**
 * Hands each mark to the event before it, so that whatever drops an event, as stored already or as another
 * repository's, drops its tokens too. A mark whose event came in an earlier read goes to `late`.
 */
export function foldUsage(late: Spent[]) {
  // A batch's last event waits, since the next batch may begin with its mark.
  let held: SessionEvent | undefined;
  let leading: Spent[] = [];
  return {
    take(batch: SessionEvent[], restarted: boolean): SessionEvent[] {
      const ready: SessionEvent[] = [];
      for (const event of batch) {
        if (event.mark) {
          const owner = held ? (held.spent ??= []) : restarted ? leading : late;
          owner.push({ ...event.mark, delegated: event.subagent !== undefined });
          continue;
        }
        if (held) ready.push(held);
        held = leading.length > 0 ? { ...event, spent: leading } : event;
        if (leading.length > 0) leading = [];
      }
      return ready;
    },
    rest: (): SessionEvent[] => (held ? [held] : []),
  };
}
