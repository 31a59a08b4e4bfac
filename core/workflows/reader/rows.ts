import { noteKindOf, type SessionEvent } from '../../agents/session';
import { oneLine, plural, printable } from '../../platform/text';
import type { PageQuery, ReaderEvent, ReaderPage, Row, ToolRow } from './model';

const PAGE_ROWS = 30;
/** The most characters of one event that a page carries. */
const MESSAGE_LENGTH = 20_000;
const TOOL_LENGTH = 4_000;

/** The lines of the events that share a row. */
type Group = [number, ...number[]];

/** One page of a conversation, or of a subagent's part in it. `shorten` makes the paths in a text relative. */
export function pageOf(
  events: SessionEvent[],
  query: PageQuery,
  shorten: (text: string) => string,
  without?: number,
): ReaderPage {
  const groups = groupEvents(events, query.subagent).filter(([line]) => line !== without);
  const count = Math.ceil(groups.length / PAGE_ROWS);
  const holder = groups.findIndex((lines) => lines.includes(query.event ?? 0));
  const index = holder < 0 ? (query.page ?? 0) : Math.floor(holder / PAGE_ROWS);
  const isAgents = (group?: Group) => {
    const event = group && events[group[0] - 1];
    return !!event && (event.subagent !== query.subagent || isStep(event) || isReply(event));
  };
  const start = index * PAGE_ROWS;
  const rows = groups.slice(start, start + PAGE_ROWS).flatMap((lines, at): Row | [] => {
    const first = events[lines[0] - 1];
    if (!first) return [];
    const continues = isAgents(lines) && isAgents(groups[start + at - 1]);
    if (first.subagent !== undefined && first.subagent !== query.subagent) {
      return { kind: 'subagent', subagent: first.subagent, task: headline(shorten, first.text), lines, continues };
    }
    if (isStep(first)) return { ...toolRow(events, lines, shorten), continues };
    return { kind: 'event', event: clip(first, lines[0], MESSAGE_LENGTH), continues };
  });
  return { index, count, rows };
}

const isStep = ({ type }: SessionEvent): boolean => type === 'tool_call' || type === 'tool_result';

const isReply = ({ role, type }: SessionEvent): boolean => role === 'assistant' && type === 'message';

/** A result joins its call, and a subagent's events join its first, however much came between them. */
function groupEvents(events: SessionEvent[], within: string | undefined): Group[] {
  const groups: Group[] = [];
  const calls = new Map<string | undefined, Group>();
  const subagents = new Map<string | undefined, Group>();
  for (const [index, { type, tool, subagent }] of events.entries()) {
    if (within !== undefined && subagent !== within) continue;
    const nested = subagent !== within;
    const call = tool?.callId ?? tool?.name;
    const joined = nested ? subagents.get(subagent) : type === 'tool_result' && calls.get(call);
    if (joined) {
      joined.push(index + 1);
      if (!nested) calls.delete(call);
      continue;
    }
    const group: Group = [index + 1];
    groups.push(group);
    if (nested) subagents.set(subagent, group);
    else if (type === 'tool_call') calls.set(call, group);
  }
  return groups;
}

function toolRow(events: SessionEvent[], lines: Group, shorten: (text: string) => string): Omit<ToolRow, 'continues'> {
  const side = (type: SessionEvent['type']) => {
    const line = lines.find((each) => events[each - 1]?.type === type) ?? 0;
    const event = events[line - 1];
    return { event, clipped: event && clip(event, line, TOOL_LENGTH) };
  };
  const [call, result] = [side('tool_call'), side('tool_result')];
  const {
    name = 'Tool',
    command,
    paths = [],
    edits,
    exitCode,
    failed = false,
  } = { ...call.event?.tool, ...result.event?.tool };
  const onFiles = paths.length > 0 ? 'read' : 'other';
  const action = edits ? 'edit' : command === undefined ? onFiles : 'run';
  const subject =
    action !== 'run' && paths.length > 0
      ? pathLine(paths.map(shorten).join(', '))
      : headline(shorten, command ?? mainArgument(call.event?.text ?? ''));
  return {
    kind: 'tool',
    name: oneLine(name, 60),
    action,
    subject,
    outcome: result.event ? outcomeOf(result.event.text, subject, shorten) : '',
    exitCode,
    failed,
    call: call.clipped,
    result: result.clipped,
  };
}

/** Arguments are stored as `name: value` lines. Nobody can read JSON at a glance. */
function mainArgument(text: string): string {
  const start = text.slice(0, 2000);
  const [, value = ''] = /^(?:description|pattern|query|url): (.*)/m.exec(start) ?? /^(?:\w+: )?(.*)/.exec(start) ?? [];
  return /^(?:\[\{|\{")/.test(value) ? '' : value;
}

function outcomeOf(output: string, subject: string, shorten: (text: string) => string): string {
  const lines = output.trim().split('\n').length;
  if (lines > 1) return plural(lines, 'line');
  const said = headline(shorten, output).replace(/\.$/, '');
  // The row names the file already.
  return said.endsWith(` ${subject}`) ? said.slice(0, -subject.length).replace(/( at)?:? $/, '') : said;
}

const headline = (shorten: (text: string) => string, text: string): string =>
  printable(oneLine(shorten(text.slice(0, 2000)), 200));

/** A path ends with what matters most, so a long one loses its middle. */
function pathLine(paths: string): string {
  const line = printable(oneLine(paths));
  return line.length <= 200 ? line : `${line.slice(0, 80)}…${line.slice(-119)}`.replace(/\p{Cs}/gu, '');
}

/** Colour codes are dropped, and every other control character is spelled out. */
// eslint-disable-next-line no-control-regex
export const readable = (text: string): string => printable(text.replace(/\u001b\[[\d;]{0,40}m/g, ''));

function clip(event: SessionEvent, line: number, limit: number): ReaderEvent {
  const { at, role, type, target, text } = event;
  const start = text.slice(0, limit).replace(/[\ud800-\udbff]$/, '');
  const markdown = type === 'summary' || (type === 'message' && role !== 'user');
  const note = type === 'note' && { noteKind: noteKindOf(event) };
  return { line, at, role, type, target, ...note, markdown, text: readable(start), rest: text.length - start.length };
}
