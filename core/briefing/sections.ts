import { isPrompt } from '../agents/session';
import { shortId } from '../platform/text';
import type { Annotations } from './annotations';
import { MAX_QUOTE, type Digest, type Entry } from './digest';
import { eventLabel, renderEvent, renderNotes } from './document';
import type { Item, Section } from './fit';
import { cite, code, inline, quote } from './markdown';

/** A briefing's sections, in the order in which they are read and given room. `room` scales the quotations. */
export function briefingSections(digest: Digest, annotations: Annotations, room: number, tips: number): Section[] {
  const length = (share: number, least: number) => Math.min(MAX_QUOTE, Math.max(least, Math.floor(room * share)));
  const item = ({ address, order }: Entry, limit: number, render: Item['render']) => ({
    address,
    order,
    limit,
    render,
  });
  const quoted = (entry: Entry, limit: number) => item(entry, limit, (cut) => renderEvent(entry, annotations, cut));
  const entries = (latest: Digest['prompts']) => latest.newestFirst().map(([, entry]) => entry);
  const withNotes = (line: string, { address }: Entry, cut: number) => [
    line,
    ...renderNotes(address, annotations, cut),
  ];

  const prompts = entries(digest.prompts);
  const messages = entries(digest.messages);
  const lastReply = messages.find(({ event }) => event.role === 'assistant');

  return [
    {
      title: 'Latest handoff',
      share: 0.25,
      items: entries(digest.handoffs)
        .slice(0, tips)
        .map((entry) => quoted(entry, length(0.2 / tips, 600))),
    },
    {
      title: 'What the user asked for and corrected',
      share: 0.3,
      total: digest.prompts.total,
      items: [
        ...new Set([
          ...prompts.slice(0, 1),
          ...(digest.firstPrompt ? [digest.firstPrompt] : []),
          ...alternate(entries(digest.corrections), prompts.slice(1)),
        ]),
      ].map((entry, rank) => quoted(entry, length(rank < 2 ? 0.07 : 0.03, 300))),
    },
    {
      title: 'Corrected later by a note',
      share: 0.1,
      total: digest.corrected.total,
      items: entries(digest.corrected).map((entry) =>
        item(entry, length(0.03, 300), (cut) =>
          withNotes(`${eventLabel(entry, annotations)}: ${code(entry.event.text, 120)}`, entry, cut).join('\n'),
        ),
      ),
    },
    {
      title: 'Commands whose last run failed',
      share: 0.1,
      total: digest.failures.total,
      items: digest.failures
        .newestFirst()
        .map(([command, entry]) =>
          item(entry, length(0.015, 160), (cut) => `Ran ${code(command)}\n${renderEvent(entry, annotations, cut)}`),
        ),
    },
    {
      title: 'Files touched, latest first',
      share: 0.06,
      list: true,
      total: digest.files.total,
      items: digest.files
        .newestFirst()
        .map(([path, address], order) => line(`${code(path)} at ${cite(address)}`, address, order)),
    },
    {
      title: 'Points that could not be read',
      share: 0.03,
      list: true,
      total: digest.damage.total,
      items: digest.damage.newestFirst().map(([id, damage], order) => line(inline(damage), shortId(id), order)),
    },
    {
      title: 'Recent turns',
      share: 0.25,
      total: digest.messages.total,
      items: messages.map((entry) =>
        // A prompt is quoted at length above. Here it only shows what the replies answer.
        isPrompt(entry.event)
          ? item(entry, 0, () => renderEvent(entry, annotations, 160))
          : quoted(entry, length(entry === lastReply ? 0.1 : 0.04, 300)),
      ),
    },
    {
      title: 'Latest summary',
      share: 0.1,
      items: digest.summary ? [quoted(digest.summary, length(0.09, 300))] : [],
    },
    {
      title: 'Last tool calls',
      share: 0.07,
      total: digest.steps.total,
      items: digest.steps
        .newestFirst()
        .filter(([, { call }]) => call.event.subagent === undefined)
        .map(([, { call, result }]) =>
          item(call, length(0.005, 160), (cut) => {
            const { tool, text } = call.event;
            const lines = withNotes(eventLabel(call, annotations), call, cut);
            if (!tool?.paths?.length || tool.command) lines.splice(1, 0, quote(tool?.command ?? text, cut));
            return [...lines, ...(result ? [renderEvent(result, annotations, cut)] : [])].join('\n');
          }),
        ),
    },
  ];
}

const line = (text: string, address: string, order: number): Item => ({
  address,
  order,
  limit: 0,
  render: () => `- ${text}`,
});

function alternate<T>(first: T[], second: T[]): T[] {
  const pairs = Array.from({ length: Math.max(first.length, second.length) }, (_, at) => [first[at], second[at]]);
  return pairs.flat().filter((each) => each !== undefined);
}
