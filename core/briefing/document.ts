import { agentName } from '../agents/profiles';
import { isPrompt, type SessionEvent } from '../agents/session';
import { shortId } from '../platform/text';
import { addressOf, type PointWithEvents } from '../points/events';
import type { Annotations, Note } from './annotations';
import { cite, code, inline, quote, utcTime } from './markdown';

export interface PlacedEvent {
  address: string;
  event: SessionEvent;
  /** Whose Session it is from, where no heading says so. */
  agent?: string;
}

const SPEAKERS = { user: 'User', assistant: 'Assistant', tool: 'Tool', system: 'System' };

const LABELS: Partial<Record<SessionEvent['type'], string>> = {
  tool_call: 'Call',
  tool_result: 'Result',
  summary: 'Summary by the agent',
  rewind: 'Rewind',
  handoff: 'Handoff',
  note: 'Note',
  other: 'Other',
};

/** A Point as Markdown, a block at a time. `level` is that of its heading. */
export function* pointBlocks(point: PointWithEvents, annotations: Annotations, level = 1): Generator<string> {
  yield `${'#'.repeat(level)} ${point.manifest ? inline(point.title) || 'Untitled' : 'Unreadable Point'}\n\n${facts(point, annotations)}`;
  if (point.damage !== undefined) yield `**Not read.** ${inline(point.damage)}`;
  const changed = changedPaths(point);
  if (changed.length > 0) yield `Files changed: ${changed.map((path) => code(path)).join(', ')}`;
  for (const [index, event] of point.events.entries()) {
    // A heading for each prompt makes the document's outline a list of turns.
    const heading = isPrompt(event) ? `${'#'.repeat(level + 1)} ` : '';
    yield heading + renderEvent({ address: addressOf(point.id, index), event }, annotations);
  }
}

export const changedPaths = ({ manifest }: PointWithEvents): string[] =>
  manifest?.changes?.files.map(({ path }) => path) ?? [];

/** An event under its label, then the notes that correct it. `limit` is for each text, in characters. */
export function renderEvent(placed: PlacedEvent, annotations: Annotations, limit = Infinity): string {
  const { text, type, tool } = placed.event;
  const command = type === 'tool_call' ? tool?.command : undefined;
  const texts = command === undefined || text.includes(command) ? [text] : [command, text];
  return [
    eventLabel(placed, annotations),
    ...texts.filter((each) => each.trim() !== '').map((each) => quote(each, limit)),
    ...renderNotes(placed.address, annotations, limit),
  ].join('\n');
}

export function eventLabel({ address, event, agent }: PlacedEvent, { rewound }: Annotations): string {
  const { role, type, tool, subagent, target } = event;
  return [
    `**${LABELS[type] ?? SPEAKERS[role]}**${tool ? ` ${code(tool.name, 60)}` : ''}`,
    role === 'assistant' && type === 'message' && agent !== undefined && inline(agent, 40),
    tool?.exitCode === undefined ? tool?.failed && 'failed' : `exit ${tool.exitCode}`,
    type === 'tool_call' && tool?.paths?.[0] !== undefined && code(tool.paths.join(', ')),
    subagent !== undefined && `in subagent ${code(subagent, 40)}`,
    type === 'note' && target !== undefined && `corrects ${cite(target)}`,
    cite(address),
    rewound.has(address) && '**rewound: the user took this back**',
  ]
    .filter(Boolean)
    .join(' · ');
}

export function renderNotes(address: string, { notes }: Annotations, limit: number): string[] {
  const render = (note: Note) =>
    `**Note** by ${inline(note.author, 60)} · corrects ${cite(address)} · ${cite(note.address)}\n${quote(note.text, limit)}`;
  return notes.get(address)?.map(render) ?? [];
}

function facts({ id, kind, author, createdAt, parents, manifest }: PointWithEvents, { commits }: Annotations): string {
  const short = (each: string) => code(shortId(each));
  const link = commits.get(id);
  return [
    `Point ${short(id)}`,
    kind,
    manifest?.source && inline(agentName(manifest.source.agent), 40),
    inline(author, 60),
    utcTime(createdAt),
    manifest?.branch && `on ${code(manifest.branch)}`,
    link && `commit ${short(link.commit)}${link.linked ? '' : ' (unlinked)'}`,
    parents.length > 0 && `after ${parents.map(short).join(', ')}`,
  ]
    .filter(Boolean)
    .join(' · ');
}
