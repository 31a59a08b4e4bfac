import { asString, parseRecord } from '../agents/json';
import { PackWriter } from '../git/pack';
import { listRefs, updateRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { shortId } from '../platform/text';
import { redact } from '../redaction/redact';
import {
  attachmentsOf,
  encodeTree,
  EVENTS_FILE,
  MANIFEST_FILE,
  readStoredPoints,
  splitLines,
  streamFile,
  type StoredPoint,
} from './contents';
import {
  addReplacements,
  eventTombstone,
  FORGOTTEN,
  readReplacements,
  sessionTitleTombstone,
  type Tombstones,
} from './forgotten';
import { logPoints, sessionKey, type Point } from './log';
import { referenceFor } from './quotations';
import { KIN_TRAILER } from './store';

/** A Point, and what has to go from it. */
interface Candidate extends StoredPoint {
  parents: string[];
  /** The Points that its notes correct or replace. */
  targets: string[];
  /** The indexes of the events to go, or all of them. */
  lines: Set<number> | 'all';
  /** The indexes of the events whose text gives way to a reference. */
  quoting: Set<number>;
  losesTitle: boolean;
  lostAttachments: string[];
}

const KIN = new RegExp(`^${KIN_TRAILER}[0-9a-f ]+$`);

/** The keys of a note that hold an address. */
const CITING = ['target', 'replaces'];

type Rename = (id: string) => string;

/**
 * Moves the refs below `prefix`, all at once, to Points without what the tombstones name. `clean` Points are not looked into.
 * The same tombstones always give the same ids, so a rewritten fetch continues the rewritten local branch.
 */
export async function rewriteRefs(repo: Repo, prefix: string, tombstones: Tombstones, clean: string[] = []) {
  for (let attempt = 0; attempt < 20; attempt++) {
    const refs = await listRefs(repo, prefix);
    const points = await logPoints(repo, { from: [...refs.values()], not: clean });
    const replaced = await rewritePoints(repo, await findCandidates(repo, points, tombstones));
    if (replaced.size === 0) return { refs: [], replaced };
    await addReplacements(repo, replaced);
    const updates = [...refs].flatMap(([ref, from]) =>
      replaced.has(from) ? [{ ref, from, to: replaced.get(from) }] : [],
    );
    if (!(await updateRefs(repo, updates))) continue;
    // A ref that was made or moved meanwhile may build on a Point that has just been replaced.
    const now = await logPoints(repo, { from: [...(await listRefs(repo, prefix)).values()], not: clean });
    if (!now.some(({ id }) => replaced.has(id))) return { refs: updates.map(({ ref }) => ref), replaced };
  }
  throw new CairnError('branch-busy', 'Others keep saving Points, so they could not be rewritten.', {
    hint: 'Try again.',
  });
}

async function findCandidates(repo: Repo, points: Point[], tombstones: Tombstones): Promise<Candidate[]> {
  const [events, quotations, titles, attachments] = [
    new Set(tombstones.events),
    new Set(tombstones.quotations),
    new Set(tombstones.titles),
    new Set(tombstones.attachments),
  ];
  const stored = await readStoredPoints(
    repo,
    points.map(({ id }) => id),
  );
  const candidates: Candidate[] = [];
  for await (const { point, content } of streamFile(repo, points, EVENTS_FILE)) {
    const own = stored[candidates.length] as StoredPoint;
    const whole = tombstones.sessions.includes(sessionKey(point) ?? '');
    const [lines, quoting, targets] = [new Set<number>(), new Set<number>(), [] as string[]];
    for (const [index, line] of splitLines(whole ? undefined : content).entries()) {
      const event = parseRecord(line);
      const tombstone = eventTombstone(event, line);
      if (events.has(tombstone)) lines.add(index);
      else if (quotations.has(tombstone)) quoting.add(index);
      else targets.push(...CITING.flatMap((key) => asString(event?.[key])?.replace(/:[\d.]+$/, '') ?? []));
    }
    candidates.push({
      ...own,
      parents: point.parents,
      targets,
      lines: whole ? 'all' : lines,
      quoting,
      losesTitle: whole || titles.has(titleTombstone(point)),
      lostAttachments: attachmentsOf(own)
        .filter(({ id }) => whole || attachments.has(id))
        .map(({ name }) => name),
    });
  }
  return candidates;
}

/** Writes the new Points, and returns their ids by the old ones. */
async function rewritePoints(repo: Repo, candidates: Candidate[]): Promise<Map<string, string>> {
  const earlier = readReplacements(repo);
  const affected = new Map<string, Candidate>();
  for (const point of dependenciesFirst(candidates)) {
    const { lines, quoting, losesTitle, lostAttachments, parents, targets } = point;
    const loses = lines === 'all' || lines.size + quoting.size > 0 || losesTitle || lostAttachments.length > 0;
    if (loses || parents.some((id) => affected.has(id)) || targets.some((id) => affected.has(id) || earlier.has(id)))
      affected.set(point.id, point);
  }
  const replaced = new Map<string, string>();
  const rename: Rename = (id) => (affected.has(id) ? replaced.get(id) : earlier.get(id)) ?? id;
  const pack = new PackWriter(repo);
  const manifests = new Map<string, Buffer | undefined>();
  for await (const { point, content } of streamFile(repo, [...affected.values()], MANIFEST_FILE))
    manifests.set(point.id, content);
  for await (const { point, content } of streamFile(repo, [...affected.values()], EVENTS_FILE)) {
    if (point.oversized) throw new CairnError('damaged-point', `Point ${shortId(point.id)} is too large to rewrite.`);
    const files = new Map([
      [MANIFEST_FILE, rewriteManifest(point, manifests.get(point.id), rename)],
      [EVENTS_FILE, rewriteEvents(point, content, rename)],
    ]);
    const entries = [];
    for (const entry of point.entries.filter(({ name }) => !point.lostAttachments.includes(name))) {
      const file = files.get(entry.name);
      entries.push(file ? { ...entry, id: await pack.add('blob', file) } : entry);
    }
    const id = await pack.add('commit', rewriteCommit(point, await pack.add('tree', encodeTree(entries)), rename));
    if (id !== point.id) replaced.set(point.id, id);
  }
  await pack.flush();
  return replaced;
}

/** A note need not descend from the Point that it corrects, yet has to know that Point's new id. */
function dependenciesFirst(candidates: Candidate[]): Candidate[] {
  const waiting = new Map(candidates.map((point) => [point.id, point]));
  const ordered: Candidate[] = [];
  const stack = candidates.map((point) => ({ point, ready: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { point, ready } = top;
    if (ready) ordered.push(point);
    if (ready || !waiting.delete(point.id)) continue;
    stack.push({ point, ready: true });
    for (const id of [...point.parents, ...point.targets]) {
      const needed = waiting.get(id);
      if (needed) stack.push({ point: needed, ready: false });
    }
  }
  return ordered;
}

/** Undefined keeps the file as it is. */
function rewriteManifest(point: Candidate, content: Buffer | undefined, rename: Rename): Buffer | undefined {
  const manifest = content && parseRecord(content);
  if (!manifest) return point.losesTitle ? Buffer.from(`${FORGOTTEN}\n`) : undefined;
  for (const key of ['parents', 'resumedFrom']) {
    const ids = manifest[key];
    if (Array.isArray(ids))
      manifest[key] = [...new Set(ids.map((id: unknown) => (typeof id === 'string' ? rename(id) : id)))];
  }
  if (point.losesTitle) manifest['title'] = FORGOTTEN;
  if (point.lines === 'all')
    Object.assign(manifest, { events: 0, changes: undefined, written: undefined, calls: undefined, usage: undefined });
  const clean = (_key: string, value: unknown) =>
    point.losesTitle && typeof value === 'string' ? redact(value).text : value;
  return Buffer.from(`${JSON.stringify(manifest, clean, 2)}\n`);
}

/** A marker takes a forgotten event's line, so that the other events keep their numbers. */
function rewriteEvents(
  { lines, quoting, targets }: Candidate,
  content: Buffer | undefined,
  rename: Rename,
): Buffer | undefined {
  if (lines === 'all') return Buffer.alloc(0);
  if (lines.size + quoting.size === 0 && targets.length === 0) return undefined;
  const encode = (event: object) => Buffer.from(`${JSON.stringify(event)}\n`);
  return Buffer.concat(
    splitLines(content).map((line, index) => {
      const event = parseRecord(line) ?? {};
      const [id = 'forgotten', at] = [event['id'], event['at']].map(asString);
      if (lines.has(index)) return encode({ id, at, role: 'system', type: 'other', text: FORGOTTEN });
      if (quoting.has(index)) return encode({ ...event, text: referenceFor(asString(event['text']) ?? '') });
      const moved = CITING.map((key) => [key, asString(event[key])?.replace(/^\w+/, rename)] as const);
      const isSame = moved.every(([key, address]) => address === asString(event[key]));
      return isSame ? line : encode({ ...event, ...Object.fromEntries(moved) });
    }),
  );
}

function rewriteCommit({ headers, message, losesTitle }: Candidate, tree: string, rename: Rename): Buffer {
  const kept = headers
    // A signature would no longer match.
    .filter((header) => !/^(tree|gpgsig\S*) /.test(header))
    .map((header) => header.replace(/(?<=^parent )\w+/, rename));
  // A teammate may have joined a Point with its own replacement, and the two parents are now one.
  const head = Buffer.from([`tree ${tree}`, ...new Set(kept), '', ''].join('\n'), 'latin1');
  // The trailer holds only hashes, by which saving finds the Session's Points.
  const trailer = message.split('\n').find((line) => KIN.test(line));
  const untitled = trailer === undefined ? `${FORGOTTEN}\n` : `${FORGOTTEN}\n\n${trailer}\n`;
  return Buffer.concat([head, Buffer.from(losesTitle ? untitled : message)]);
}

export const titleTombstone = (point: Point): string =>
  sessionTitleTombstone(sessionKey(point) ?? point.createdAt, point.title);
