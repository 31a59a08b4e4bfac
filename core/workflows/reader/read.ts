import type { SessionEvent } from '../../agents/session';
import { readAnnotations } from '../../briefing/annotations';
import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { oneLine, printable, shortId } from '../../platform/text';
import { addressOf, resolveAddress, streamEvents, withEvents, type PointEvents } from '../../points/events';
import { readPoints, type Point } from '../../points/log';
import { readHandoffEvent, splitGoal } from '../../savepoints/handoff-event';
import { TEXTS } from '../../savepoints/input';
import { REQUEST } from '../../savepoints/write/fields';
import { describeCommit, describeFiles, pathShortener } from './files';
import type { Hindsight, PageQuery, ReaderHandoff, ReaderPage, ReaderPoint } from './model';
import { pageOf, readable } from './rows';

/** A longer handoff stays in the conversation, where a long text is cut. */
const HANDOFF_LENGTH = 20_000;
const NOTE_LENGTH = 4_000;

/** What the reader shows first: the Point's facts, and its first page or the one that holds `event`. */
export async function openReader(repo: Repo, id: string, event?: number): Promise<ReaderPoint> {
  const { point, handoff, page } = await readConversation(repo, id);
  const { kind, title, author, createdAt, manifest, damage, events } = point;
  const [files, commit] = await Promise.all([
    describeFiles(repo, manifest),
    manifest?.git.commit ? describeCommit(repo, manifest.git.commit) : undefined,
  ]);
  const origin = { agent: manifest?.source?.agent, branch: manifest?.branch ?? undefined };
  const facts = { id, kind, title: printable(title), author, createdAt, damage, events: events.length };
  return { ...facts, ...origin, ...files, commit, handoff, page: page({ event }) };
}

export async function readPage(repo: Repo, id: string, query: PageQuery): Promise<ReaderPage> {
  return (await readConversation(repo, id)).page(query);
}

/** The whole text of an event that a page has cut. */
export async function readEventText(repo: Repo, id: string, line: number): Promise<string> {
  return readable((await resolveAddress(repo, addressOf(id, line - 1))).event.text);
}

/** This reads every later Point, so the reader does not wait for it. */
export async function readHindsight(repo: Repo, id: string): Promise<Hindsight> {
  const { notes, rewound, commits } = await readAnnotations(repo, (await requirePoint(repo, id)).parents);
  const isOwn = (address: string) => address.startsWith(`${id}:`);
  const lineOf = (address: string) => Number(address.slice(id.length + 1));
  return {
    notes: [...notes]
      .filter(([target]) => isOwn(target))
      .flatMap(([target, each]) =>
        each.map((note) => ({ ...note, text: printable(oneLine(note.text, NOTE_LENGTH)), line: lineOf(target) })),
      ),
    rewound: [...rewound].filter(isOwn).map(lineOf),
    link: commits.get(id),
  };
}

async function requirePoint(repo: Repo, id: string): Promise<Point> {
  const [point] = await readPoints(repo, [id]);
  if (!point) throw new CairnError('unknown-point', `There is no Point ${shortId(id)}.`);
  return point;
}

async function eventsOf(repo: Repo, id: string): Promise<PointEvents> {
  for await (const events of streamEvents(repo, [id])) return events;
  return { id, events: [] };
}

async function readConversation(repo: Repo, id: string) {
  const point = withEvents(...(await Promise.all([requirePoint(repo, id), eventsOf(repo, id)])));
  const handoff = point.kind === 'savepoint' ? handoffOf(point.events) : undefined;
  const shorten = pathShortener(repo.root, point.events, point.manifest?.changes);
  return { point, handoff, page: (query: PageQuery) => pageOf(point.events, query, shorten, handoff?.line) };
}

function handoffOf(events: SessionEvent[]): ReaderHandoff | undefined {
  const last = events.at(-1);
  if (last?.type !== 'handoff' || last.text.length > HANDOFF_LENGTH) return undefined;
  const fields = readHandoffEvent(last.text);
  const { task, request } = splitGoal(fields.goal);
  const parts = [
    { label: TEXTS.goal.label, text: task },
    { label: REQUEST, text: request },
    { label: TEXTS.currentState.label, text: fields.currentState },
    { label: TEXTS.nextAction.label, text: fields.nextAction },
  ]
    .map(({ label, text }) => ({ label, text: readable(text) }))
    .filter(({ text }) => text !== '');
  return parts.length > 0 ? { line: events.length, parts } : undefined;
}
