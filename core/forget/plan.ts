import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { oneLine } from '../platform/text';
import { attachmentsOf, readStoredPoints, streamAttachments } from '../points/contents';
import { anyTitleTombstone, FORGOTTEN, type Forgotten, type Tombstones } from '../points/forgotten';
import { logPoints, sessionKey, type Point } from '../points/log';
import { REMOTE_REFS } from '../points/refs';
import { titleTombstone } from '../points/rewrite';
import { findCaptioned } from '../recording/captions';
import { REPLY } from '../recording/titles';
import { findCopies, type Copies, type Found } from './copies';
import { findOnDisk } from './disk';
import { bare, partOf, SHORTEST, TELLING, wholeOf } from './likeness';
import { select, type Selection } from './selection';

export interface ForgetPlan {
  subject: Selection['subject'];
  /** How many events go, counting their copies in forks and the handoffs that quote them. */
  events: number;
  /** How many outputs of Cairn's quote it, and become references. */
  quotations: number;
  /** The Points that lose their title. */
  titles: string[];
  /** The Points that lose their Savepoint files. */
  files: string[];
  /** The Checkpoints that lose a description which quotes it. */
  checkpoints: string[];
  /** The addresses of other events that repeat the text, and stay. */
  repeatedAt: string[];
  /** The briefing files that quote it, and are deleted. */
  briefings: string[];
  /** The Savepoint files that repeat the text, and stay. */
  leftOnDisk: string[];
  /** The Sessions, as `agent/id`, whose own transcripts have it. */
  transcripts: string[];
  /** Each `REMOTE/BRANCH` that held any of it when last fetched or pushed. */
  pushedTo: string[];
  tombstones: Tombstones;
  neverImport: Forgotten;
}

/** `name` is an address, or a Session's id, its start, or `agent/id`. Changes nothing. */
export async function planForget(repo: Repo, name: string): Promise<ForgetPlan> {
  const points = await logPoints(repo);
  const selection = await select(repo, points, name);
  const { subject } = selection;
  const copies = await findCopies(repo, points, selection);
  const { quotations, repeatedAt } = copies;
  const events = [...copies.events, ...copies.handoffs];
  const titled = findTitled(points, selection, copies);
  const titles = [...new Set(titled.map(({ id }) => id))];
  const { attachments, files } = await findAttachments(repo, points, selection, copies);
  const holders = [...events, ...quotations].map(({ point }) => point);
  // A Session is called after its first prompt, whatever its Points are called.
  const sessionTitles = 'address' in subject ? copies.opened.map(anyTitleTombstone) : [];
  const sessions = 'session' in subject ? [subject.session.key] : [];
  const tombstonesOf = (found: Pick<Found, 'tombstone'>[]) => [...new Set(found.map(({ tombstone }) => tombstone))];
  return {
    subject,
    events: events.length,
    quotations: quotations.length,
    titles,
    files,
    checkpoints: findCheckpoints(repo, selection, copies, titled),
    repeatedAt,
    ...(await findOnDisk(repo, copies.isQuotedIn, partOf(selection.said))),
    transcripts: [...new Set(holders.flatMap((point) => sessionKey(point) ?? []))],
    pushedTo: await remotesHolding(repo, new Set([...holders.map(({ id }) => id), ...titles, ...files])),
    tombstones: {
      sessions,
      events: tombstonesOf([...selection.events, ...events]),
      quotations: tombstonesOf(quotations),
      titles: [...titled.map(titleTombstone), ...sessionTitles],
      attachments,
    },
    neverImport: { sessions, events: selection.events.flatMap(({ key }) => key ?? []) },
  };
}

function findTitled(points: Point[], { emptied, quotes, said }: Selection, { events, handoffs }: Copies): Point[] {
  const related = new Set(events.map(({ point }) => sessionKey(point) ?? point.id));
  const drafted = new Set(handoffs.map(({ point }) => point));
  const [hasWhole, hasPart] = [wholeOf(quotes), partOf(said, SHORTEST)];
  const lines = quotes.map((quote) => oneLine(quote));
  const quotesIt = (point: Point) => {
    const title = point.title.replace(REPLY, '').replace(/…$/, '');
    if (!point.manifest || title === '') return false;
    if (hasWhole(title) || (drafted.has(point) && hasPart(title))) return true;
    if (related.has(sessionKey(point) ?? point.id)) return lines.some((line) => line.includes(title));
    return bare(title).length >= TELLING && lines.some((line) => line.startsWith(title));
  };
  return [...emptied, ...points.filter(quotesIt)].filter(({ title }) => title !== FORGOTTEN);
}

async function findAttachments(repo: Repo, points: Point[], selection: Selection, { handoffs, heirs }: Copies) {
  const emptied = new Set([...selection.emptied, ...handoffs.map(({ point }) => point)].map(({ id }) => id));
  const stored = await readStoredPoints(repo, [...new Set([...emptied, ...points.map(({ id }) => id)])]);
  const going = new Set(
    stored.flatMap((point) => (emptied.has(point.id) ? attachmentsOf(point) : [])).map(({ id }) => id),
  );
  const [hasWhole, hasPart] = [wholeOf(selection.quotes), partOf(selection.said)];
  const inheriting = new Set([...heirs].map(({ id }) => id));
  for await (const { point, attachment, path, text = '' } of streamAttachments(repo, stored)) {
    // No handoff speaks for the edited Savepoint that a save replaced.
    const mayBeDraft = inheriting.has(point) && path.endsWith('/replaced.md');
    if (hasWhole(text) || (mayBeDraft && hasPart(text))) going.add(attachment);
  }
  const files = stored.filter(({ entries }) => entries.some(({ id }) => going.has(id))).map(({ id }) => id);
  return { attachments: [...going], files };
}

function findCheckpoints(repo: Repo, { subject, quotes }: Selection, { events }: Copies, titled: Point[]): string[] {
  const saved = new Set(titled.map(({ kind, manifest }) => kind === 'savepoint' && manifest?.git.checkpoint));
  const [hasWhole, texts] = [wholeOf(quotes), quotes.map(bare)];
  return findCaptioned(repo, ({ checkpoint, words, session }) => {
    if (session === undefined ? saved.has(checkpoint) : 'session' in subject && session === subject.session.id)
      return true;
    const caption = bare(words);
    const isPart = (text: string) => (caption.length >= TELLING ? text.includes(caption) : text === caption);
    // Turns can share a baseline, and so can a Savepoint, so citing it is not enough.
    const leadsInto = ({ point, prompt }: Copies['events'][number]) =>
      prompt !== undefined && point.manifest?.changes?.baseline === checkpoint && endsInStartOf(caption, bare(prompt));
    return hasWhole(words) || texts.some(isPart) || events.some(leadsInto);
  });
}

/** A hook may get a prompt behind words that the transcript lacks, and a caption is cut short. */
function endsInStartOf(caption: string, prompt: string): boolean {
  for (let at = 0; at + SHORTEST <= caption.length; at++) if (prompt.startsWith(caption.slice(at))) return true;
  return false;
}

async function remotesHolding(repo: Repo, ids: Set<string>): Promise<string[]> {
  const names: string[] = [];
  for (const [ref, tip] of await listRefs(repo, REMOTE_REFS)) {
    if ((await logPoints(repo, { from: [tip] })).some(({ id }) => ids.has(id)))
      names.push(ref.slice(REMOTE_REFS.length));
  }
  return names;
}
