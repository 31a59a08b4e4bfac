import { asString, parseRecord } from '../agents/json';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { oneLine } from '../platform/text';
import {
  attachmentsOf,
  EVENTS_FILE,
  readStoredPoints,
  splitLines,
  streamAttachments,
  streamFile,
} from '../points/contents';
import { cleanTitle } from '../points/encode';
import { addressOf } from '../points/events';
import { eventTombstone, FORGOTTEN, sessionTitleTombstone, type Forgotten, type Tombstones } from '../points/forgotten';
import { logPoints, readPoints, sessionKey, summarizeSessions, type Point, type SessionSummary } from '../points/log';
import { REMOTE_REFS, resolvePoint } from '../points/refs';
import { titleTombstone } from '../points/rewrite';
import { findCaptioned } from '../recording/captions';
import { redact } from '../redaction/redact';

export interface ForgetPlan {
  /** Line 0 of an address stands for a Point's title and files. */
  subject: { session: SessionSummary } | { address: string; excerpt: string };
  /** How many events go, counting their copies in forks. */
  events: number;
  /** The Points that lose their title. */
  titles: string[];
  /** The Points that lose their Savepoint files. */
  files: string[];
  /** The Checkpoints that lose a description which quotes it. */
  checkpoints: string[];
  /** The addresses of other events that repeat the text, and stay. */
  repeatedAt: string[];
  /** Each `REMOTE/BRANCH` that held any of it when last fetched or pushed. */
  pushedTo: string[];
  tombstones: Tombstones;
  neverImport: Forgotten;
}

/** What the user named. */
interface Selection {
  subject: ForgetPlan['subject'];
  /** The Points whose title and files go, whatever they say. */
  emptied: Point[];
  events: { tombstone: string; key: string | undefined }[];
  /** Text to look for in titles and files, on one line. */
  quotes: string[];
}

/** Shorter text turns up in unrelated places by chance. */
const TELLING_LENGTH = 16;

/** `name` is an address, or a Session's id, its start, or `agent/id`. Changes nothing. */
export async function planForget(repo: Repo, name: string): Promise<ForgetPlan> {
  const points = await logPoints(repo);
  const sessions = summarizeSessions(points);
  const isAddress = /:\d+$/.test(name) && !sessions.some(({ id, key }) => name === id || name === key);
  const selection = isAddress
    ? await selectAddress(repo, name)
    : await selectSession(repo, points, findSession(sessions, name));
  const { subject, emptied, quotes } = selection;
  const buried = new Set(selection.events.map(({ tombstone }) => tombstone));
  const telling = quotes.filter((quote) => quote.length >= TELLING_LENGTH);
  const repeats = (text: string) => telling.some((quote) => text.includes(quote));

  const holders = new Set<Point>();
  const prompted = new Map<Point, string[]>();
  const repeatedAt: string[] = [];
  let events = 0;
  for await (const { point, content } of streamFile(repo, points, EVENTS_FILE)) {
    for (const [index, line] of splitLines(content).entries()) {
      const event = parseRecord(line);
      if (buried.has(eventTombstone(event, line))) {
        holders.add(point);
        events++;
        if (event?.['role'] === 'user')
          prompted.set(point, [...(prompted.get(point) ?? []), asString(event['text']) ?? '']);
      } else if (isAddress && repeats(oneLine(asString(event?.['text']) ?? '')))
        repeatedAt.push(addressOf(point.id, index));
    }
  }

  const related = new Set([...holders].map((point) => sessionKey(point) ?? point.id));
  const quotesIt = (point: Point) => {
    const title = point.title.replace(/…$/, '');
    if (!point.manifest || title === '') return false;
    if (related.has(sessionKey(point) ?? point.id))
      return repeats(title) || quotes.some((quote) => quote.includes(title));
    return repeats(title) || (title.length >= TELLING_LENGTH && quotes.some((quote) => quote.startsWith(title)));
  };
  const titled = [...emptied, ...points.filter(quotesIt)].filter(({ title }) => title !== FORGOTTEN);

  const stored = await readStoredPoints(repo, [...new Set([...emptied, ...points].map(({ id }) => id))]);
  const emptiedIds = new Set(emptied.map(({ id }) => id));
  const attachments = new Set(
    stored.flatMap((point) => (emptiedIds.has(point.id) ? attachmentsOf(point) : [])).map(({ id }) => id),
  );
  for await (const { attachment, text = '' } of streamAttachments(repo, stored)) {
    // A Savepoint escapes the Markdown in what it quotes.
    if (repeats(oneLine(text)) || repeats(oneLine(text.replace(/\\(?=\W|_)/g, '')))) attachments.add(attachment);
  }

  const titles = [...new Set(titled.map(({ id }) => id))];
  const files = stored.filter(({ entries }) => entries.some(({ id }) => attachments.has(id))).map(({ id }) => id);
  // A hook may get a prompt in other words than the transcript has it, so a caption also goes by what cites it.
  const cited = new Set([
    ...[...prompted.keys()].map(({ manifest }) => manifest?.changes?.baseline),
    ...titled.map(({ kind, manifest }) => kind === 'savepoint' && manifest?.git.checkpoint),
  ]);
  const checkpoints = findCaptioned(
    repo,
    ({ checkpoint, words, session }) =>
      cited.has(checkpoint) ||
      ('session' in subject && session === subject.session.id) ||
      repeats(words) ||
      quotes.some((quote) => (words.length >= TELLING_LENGTH ? quote.includes(words) : quote === words)),
  );
  // A Session is called by its first prompt, whatever its Points are called.
  const sessionTitles = [...(isAddress ? prompted : [])].flatMap(([point, texts]) =>
    texts.map((text) => sessionTitleTombstone(sessionKey(point) ?? '', cleanTitle(text))),
  );
  const forgottenSessions = 'session' in subject ? [subject.session.key] : [];
  return {
    subject,
    events,
    titles,
    files,
    checkpoints,
    repeatedAt,
    pushedTo: await remotesHolding(repo, new Set([...[...holders].map(({ id }) => id), ...titles, ...files])),
    tombstones: {
      sessions: forgottenSessions,
      events: [...buried],
      titles: [...titled.map(titleTombstone), ...sessionTitles],
      attachments: [...attachments],
    },
    neverImport: { sessions: forgottenSessions, events: selection.events.flatMap(({ key }) => key ?? []) },
  };
}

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
  const selection: Selection = { subject: { session }, emptied, events: [], quotes: [] };
  for await (const { point, content } of streamFile(repo, emptied, EVENTS_FILE)) {
    for (const line of splitLines(content)) {
      const { role, text, ...event } = readLine(point, line);
      if (text !== FORGOTTEN) selection.events.push(event);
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
    if (number === 0) return { subject: about(point.title), emptied: points, events: [], quotes: [point.title] };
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
  return { tombstone: eventTombstone(event, line), key, role, type, text: oneLine(text) };
}

async function remotesHolding(repo: Repo, ids: Set<string>): Promise<string[]> {
  const names: string[] = [];
  for (const [ref, tip] of await listRefs(repo, REMOTE_REFS)) {
    if ((await logPoints(repo, { from: [tip] })).some(({ id }) => ids.has(id)))
      names.push(ref.slice(REMOTE_REFS.length));
  }
  return names;
}
