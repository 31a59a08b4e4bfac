import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isPrompt, type SessionEvent } from '../agents/session';
import { writingsOf, type Writing } from '../agents/writings';
import type { Repo } from '../git/repo';
import { lstatIfExists } from '../platform/files';
import { textLines } from '../platform/lines';
import { MB } from '../platform/text';
import type { TracedCall } from '../points/manifest';
import { traceRewrites } from '../points/trace';
import { isSecretFile } from '../redaction/redact';

/** A manifest must stay small, so of a long Session's calls the latest are kept. */
const MAX_CHARACTERS = 2 * MB;

/** The lines that these events' edit calls wrote. `find` gives a path from the root for one that the agent named. */
export function traceCalls(
  repo: Repo,
  events: SessionEvent[],
  find: (given: string) => string | undefined,
): TracedCall[] {
  let room = MAX_CHARACTERS;
  const texts = new Map<string, string>();
  const traced = writingsOf(events)
    .reverse()
    .flatMap((writing) => {
      const path = find(writing.path);
      if (
        path === undefined ||
        isSecretFile(path) ||
        (room -= writing.after.length + (writing.before?.length ?? 0)) < 0
      )
        return [];
      if (writing.isFragment && !texts.has(path)) texts.set(path, readSmall(join(repo.root, path)));
      const { before, after } = writing.isFragment ? inWholeLines(writing, texts.get(path) ?? '') : writing;
      const kind = before === undefined ? 'over' : before === '' && !writing.isFragment ? undefined : 'part';
      const [trace = []] = traceRewrites([{ before: textLines(before ?? ''), after: textLines(after), kind }]);
      return trace.length > 0 ? { path, line: writing.index + 1, trace } : [];
    });
  return traced.reverse();
}

function readSmall(file: string): string {
  const stat = lstatIfExists(file);
  return stat?.isFile() && stat.size <= MB ? readFileSync(file, 'utf8').replaceAll('\r\n', '\n') : '';
}

/** A call may name only a part of its first and last lines. Where its text is still in the file, once, that has the rest. */
function inWholeLines({ before = '', after }: Writing, text: string): Pick<Writing, 'before' | 'after'> {
  const at = after === '' ? -1 : text.indexOf(after);
  if (at < 0 || text.includes(after, at + 1)) return { before, after };
  const end = at + after.length;
  const head = text.slice(text.slice(0, at).lastIndexOf('\n') + 1, at);
  const tail = after.endsWith('\n') ? '' : text.slice(end, text.indexOf('\n', end) + 1 || undefined);
  return { before: head + before + tail, after: head + after + tail };
}

const BLANK: SessionEvent = { id: '', role: 'system', type: 'other', text: '' };

/** Keeps, of any number of events, what `traceCalls` needs, with each in its place. */
export class CallLog {
  private readonly kept: [place: number, event: SessionEvent][] = [];
  private readonly open = new Set<string | undefined>();
  private count = 0;
  private size = 0;
  /** The place of the prompt that began the latest turn which did anything. */
  private turnStart = 0;
  private lastPrompt = 0;

  see(events: SessionEvent[]): void {
    for (const event of events) {
      const { type, tool, role, text } = event;
      const place = this.count++;
      if (isPrompt(event)) this.lastPrompt = place;
      else if (role === 'assistant') this.turnStart = this.lastPrompt;
      if (type === 'tool_call' && tool?.edits) {
        this.open.add(tool.callId);
        this.kept.push([place, event]);
        this.size += text.length;
      } else if (type === 'tool_result' && this.open.delete(tool?.callId))
        this.kept.push([place, { ...event, text: text.slice(0, 100) }]);
      while (this.size > 2 * MAX_CHARACTERS) {
        const [, dropped = BLANK] = this.kept.shift() ?? [];
        if (dropped.type === 'tool_call') this.size -= dropped.text.length;
      }
    }
  }

  /** For the Point that holds the events from `first` on. With `butLatest`, the latest turn's calls are left out. */
  trace(repo: Repo, find: (given: string) => string | undefined, first: number, butLatest: boolean): TracedCall[] {
    const kept = this.kept.filter(([place]) => place >= first && !(butLatest && place >= this.turnStart));
    const calls = traceCalls(
      repo,
      kept.map(([, event]) => event),
      find,
    );
    return calls.map((call) => ({ ...call, line: (kept[call.line - 1]?.[0] ?? first) - first + 1 }));
  }
}
