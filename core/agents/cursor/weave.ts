import { shortHash } from '../../platform/hash';
import type { SessionEvent } from '../session';
import { usageMark } from '../usage';
import type { Aside } from './asides';
import { compaction, exchangeOf, type Exchange } from './parser';

// Puts what the hooks were told among the transcript's events.

export const commandHash = (command: string): string => shortHash(command.trim(), 12);

const timeText = (ms: number) => new Date(ms).toJSON();

/** Each exchange's asides. One that came after an exchange had stopped is of the next, which was not written yet. */
function shareOut(exchanges: Exchange[], told: Aside[]): Aside[][] {
  const places = new Map(exchanges.map(({ key }, index) => [key, index]));
  const shares = exchanges.map((): Aside[] => []);
  for (const aside of told) {
    const place = aside.after === undefined ? 0 : places.get(exchangeOf(aside.after));
    if (place === undefined) continue;
    const isOver = shares[place]?.some(({ usage }) => usage) && !aside.compacted;
    // A compaction that the user asked for ends with a stop of its own, without tokens.
    if (isOver && aside.usage?.output === 0) continue;
    shares[place + Number(isOver ?? 0)]?.push(aside);
  }
  return shares;
}

function withResult(call: SessionEvent, runs: Aside[]): SessionEvent[] {
  const { id, tool } = call;
  if (tool?.command === undefined || runs.length === 0) return [call];
  const hash = commandHash(tool.command);
  const index = runs.findIndex(({ run }) => run?.command === hash);
  const [aside] = index < 0 ? [] : runs.splice(index, 1);
  if (!aside?.run) return [call];
  const { ms, exitCode, failed } = aside.run;
  return [
    { ...call, at: timeText(aside.at - ms) },
    {
      id: `${id}:result`,
      at: timeText(aside.at),
      role: 'tool',
      type: 'tool_result',
      text: '',
      tool: { ...tool, exitCode, ...(failed && exitCode === undefined && { failed: true }) },
    },
  ];
}

function eventsOf({ key, events: written, end }: Exchange, asides: Aside[]): SessionEvent[] {
  const runs = asides.filter(({ run }) => run);
  const events = written.flatMap((event) => withResult(event, runs));
  const stop = asides.find(({ usage }) => usage);
  const isStopped = end === 'stopped' || stop?.stopped;
  if (isStopped)
    events.push({
      id: `${key}:stopped`,
      role: 'system',
      type: 'message',
      text: 'The turn was stopped before its end.',
    });
  if (stop?.usage) {
    // Tokens stay with one event however the exchange grows, or a later read would count them again.
    const anchor = stop.stopped ? `${key}:stopped` : stop.after;
    const place = Math.max(
      0,
      events.findIndex(({ id }) => id === anchor),
    );
    const owner = events[place];
    if (owner?.id === anchor && owner?.type === 'message') events[place] = { at: timeText(stop.at), ...owner };
    events.splice(place + 1, 0, ...usageMark(stop.usage.model, stop.usage));
  }
  // The transcript shows only those in mid-turn.
  const shown = written.filter(({ type }) => type === 'summary').length;
  const unshown = asides.filter(({ compacted }) => compacted).slice(shown);
  return events.concat(unshown.map((_, index) => compaction(key, shown + index)));
}

export function weave(exchanges: Exchange[], told: Aside[] = []): SessionEvent[] {
  const shares = shareOut(exchanges, told);
  return exchanges.flatMap((exchange, index) => eventsOf(exchange, shares[index] ?? []));
}
