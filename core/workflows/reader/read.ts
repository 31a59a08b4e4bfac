import { isPrompt, type SessionEvent } from '../../agents/session';
import { readAnnotations } from '../../briefing/annotations';
import { addClues, noClues, pathShortener } from '../../briefing/roots';
import { showPoint } from '../../briefing/show';
import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { oneLine, printable, shortId } from '../../platform/text';
import { acceptedTurns, titleFromTurns } from '../../points/accepted';
import { addressOf, resolveAddress, streamEvents, withEvents, type PointEvents } from '../../points/events';
import { FORGOTTEN } from '../../points/forgotten';
import { readPoints, type Point } from '../../points/log';
import { usageUpTo } from '../../points/session-usage';
import { changedPaths } from '../../points/manifest';
import { describeUndone, undoneIn } from '../../points/undone';
import { describeSessionUsage, describeUsage } from '../../points/usage';
import { describeSession } from '../../recording/save-session';
import { readHandoffEvent, splitGoal } from '../../savepoints/handoff-event';
import { TEXTS } from '../../savepoints/input';
import { REQUEST } from '../../savepoints/write/fields';
import { describeCommit, describeFiles } from './files';
import type { AcceptedTurn, Hindsight, PageQuery, ReaderHandoff, ReaderPage, ReaderPoint } from './model';
import { pageOf, readable } from './rows';

/** A longer handoff stays in the conversation, where a long text is cut. */
const HANDOFF_LENGTH = 20_000;
const NOTE_LENGTH = 4_000;

/** What the reader shows first: the Point's facts, and its first page or the one that holds `event`. */
export async function openReader(repo: Repo, id: string, event?: number): Promise<ReaderPoint> {
  const { point, handoff, page } = await readConversation(repo, id);
  const { kind, author, createdAt, manifest, damage, events } = point;
  const [files, commit, turns] = await Promise.all([
    describeFiles(repo, manifest),
    manifest?.git.commit ? describeCommit(repo, manifest.git.commit) : undefined,
    turnsShownFor(repo, point),
  ]);
  const origin = {
    agent: manifest?.source?.agent,
    branch: manifest?.branch ?? undefined,
    usage: describeUsage(manifest?.usage),
  };
  const title = printable(titleOf(point, turns));
  const facts = { id, kind, title, author, createdAt, damage, forgotten: title === FORGOTTEN, events: events.length };
  return { ...facts, ...origin, ...files, commit, handoff, accepts: turns.map(describeTurn), page: page({ event }) };
}

/** A Point as Markdown, followed by the turns that the reader would show for it. */
export async function pointDocument(repo: Repo, name: string): Promise<string> {
  const point = await showPoint(repo, name);
  const parts = [point.markdown];
  for (const { id } of await turnsShownFor(repo, point)) parts.push((await showPoint(repo, id)).markdown);
  return parts.join('\n');
}

async function turnsShownFor(repo: Repo, { kind, parents, events }: Point & { events: SessionEvent[] }) {
  if (kind !== 'stash' || events.some(isPrompt)) return [];
  return (await acceptedTurns(repo, parents)).filter(({ manifest }) => manifest?.events);
}

/** Release 0.1.0 named such a stash after its Session. */
function titleOf({ title, manifest }: Point, turns: Point[]): string {
  const source = manifest?.source;
  const isUntitled = source && title === describeSession({ agent: source.agent, id: source.session });
  return (isUntitled ? titleFromTurns(turns, source.session) : undefined) ?? title;
}

function describeTurn({ id, title, manifest }: Point): AcceptedTurn {
  const files = changedPaths(manifest).length + (manifest?.changes?.omitted ?? 0);
  return { id, title: printable(title), agent: manifest?.source?.agent, files };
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
  const point = await requirePoint(repo, id);
  const { parents, manifest } = point;
  const [{ notes, rewound, commits, undoings }, total] = await Promise.all([
    readAnnotations(repo, parents),
    usageUpTo(repo, point),
  ]);
  const sessionUsage = describeSessionUsage(manifest?.usage, total);
  const undone = undoneIn(undoings, manifest);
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
    ...(sessionUsage && { sessionUsage }),
    undone: undone && describeUndone(undone, printable),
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
  const shorten = pathShortener([repo.root], addClues(noClues(), point.events, point.manifest));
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
