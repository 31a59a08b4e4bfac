import { asString, parseRecord } from '../agents/json';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { oneLine } from '../platform/text';
import { EVENTS_FILE, splitLines, streamFile } from '../points/contents';
import { addressOf } from '../points/events';
import { eventTombstone, FORGOTTEN } from '../points/forgotten';
import { readPoints, sessionKey, summarizeSessions, type Point, type SessionSummary } from '../points/log';
import { resolvePoint } from '../points/names';
import { redact } from '../redaction/redact';

/** What the user named. */
export interface Selection {
  /** Line 0 of an address stands for a Point's title and files. */
  subject: { session: SessionSummary } | { address: string; excerpt: string };
  /** The Points whose title and files go, whatever they say. */
  emptied: Point[];
  events: { tombstone: string; key: string | undefined }[];
  /** The text that was named, or a Session's prompts. A title or Savepoint that has one whole goes too. */
  quotes: string[];
  /** Those, and the rest of what was said in a Session. */
  said: string[];
  /** The ends of a Session's calls and results, which is what a briefing keeps of them. */
  shown: string[];
}

const END = 300;

/** `name` is an address, or a Session's id, its start, or `agent/id`. */
export function select(repo: Repo, points: Point[], name: string): Promise<Selection> {
  const sessions = summarizeSessions(points);
  const isAddress = /:\d+$/.test(name) && !sessions.some(({ id, key }) => name === id || name === key);
  return isAddress ? selectAddress(repo, name) : selectSession(repo, points, findSession(sessions, name));
}

/** A handoff's lines, less the words that every handoff has. */
export const handoffValues = (text: string): string[] =>
  text.replace(/^(?:Drafted from the Session: .*|[A-Z][a-z]+(?: [a-z]+)?: )/gm, '').split('\n');

const wordsOf = (type: string | undefined, text: string) => (type === 'handoff' ? handoffValues(text) : [text]);

function findSession(sessions: SessionSummary[], name: string): SessionSummary {
  const exact = sessions.filter(({ id, key }) => id === name || key === name);
  const begun = sessions.filter(({ id, key }) => id.startsWith(name) || (/\/./.test(name) && key.startsWith(name)));
  const [session, ...others] = exact.length > 0 || name === '' ? exact : begun;
  if (!session) {
    throw new CairnError('unknown-session', `No Point belongs to a Session "${name}".`, {
      hint: 'Name a Session, or one event as POINT:LINE.',
      next: { action: 'list-sessions' },
    });
  }
  if (others.length === 0) return session;
  throw new CairnError('ambiguous-session', `"${name}" names several Sessions.`, {
    hint: `Choose one: ${[session, ...others].map(({ key }) => key).join(', ')}.`,
  });
}

async function selectSession(repo: Repo, points: Point[], session: SessionSummary): Promise<Selection> {
  const emptied = points.filter((point) => sessionKey(point) === session.key);
  const selection: Selection = { subject: { session }, emptied, events: [], quotes: [], said: [], shown: [] };
  for await (const { point, content } of streamFile(repo, emptied, EVENTS_FILE)) {
    for (const line of splitLines(content)) {
      const { role, type, text, ...event } = readLine(point, line);
      if (text === FORGOTTEN) continue;
      selection.events.push(event);
      if (type === 'handoff' || type === 'summary' || (type === 'message' && role !== 'system'))
        selection.said.push(...wordsOf(type, text));
      else selection.shown.push(text.slice(0, END), text.slice(-END));
      if (role === 'user') selection.quotes.push(text);
    }
  }
  return selection;
}

async function selectAddress(repo: Repo, address: string): Promise<Selection> {
  const [name, number] = [address.replace(/:\d+$/, ''), Number(address.replace(/.*:/s, ''))];
  const points = await readPoints(repo, [await resolvePoint(repo, name, { literally: true })]);
  for await (const { point, content } of streamFile(repo, points, EVENTS_FILE)) {
    const about = (text: string) => ({
      address: addressOf(point.id, number - 1),
      excerpt: oneLine(redact(text).text, 200),
    });
    const quotes = [point.title];
    if (number === 0)
      return { subject: about(point.title), emptied: points, events: [], quotes, said: quotes, shown: [] };
    const line = splitLines(content)[number - 1];
    if (!line) break;
    const { type, text, tombstone, key } = readLine(point, line);
    if (text === FORGOTTEN) throw new CairnError('already-forgotten', `${address} is forgotten already.`);
    // A handoff only sums up the title and Savepoint of its Point.
    return {
      subject: about(text),
      emptied: type === 'handoff' ? points : [],
      events: [{ tombstone, key }],
      quotes: [text],
      said: wordsOf(type, text),
      shown: [],
    };
  }
  throw new CairnError('unknown-address', `Point ${name} has no event ${number}.`, {
    next: { action: 'show', address: name },
  });
}

function readLine({ manifest }: Point, line: Buffer) {
  const event = parseRecord(line);
  const [id, role, type, text = line.toString()] = ['id', 'role', 'type', 'text'].map((key) => asString(event?.[key]));
  const key = manifest?.source && id !== undefined ? `${manifest.source.agent}/${id}` : undefined;
  return { tombstone: eventTombstone(event, line), key, role, type, text };
}
