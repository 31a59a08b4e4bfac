import { posix } from 'node:path';
import { openSession } from '../agents/read';
import type { Session, SessionEvent } from '../agents/session';
import { writingsOf, type Writing } from '../agents/writings';
import type { FileEdit } from '../checkpoints/model';
import { headSince, type HeadMoves } from '../git/branches';
import { diffTrees } from '../git/diff';
import { emptyTree, readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { git, splitRecords } from '../git/run';
import { takeBack } from '../platform/align';
import { CairnError } from '../platform/errors';
import { textLines } from '../platform/lines';
import { MB } from '../platform/text';
import { streamEvents } from '../points/events';
import { logPoints } from '../points/log';
import { bare } from '../points/trace';
import { changedAt, readTexts, type OwnEdit, type Sieve, type Texts } from './changes';
import { covers, revisionsNamed, runsOf, writesByName, type Run } from './commands';
import { readStanding, refOf } from './standing';
import type { Capture } from './turn';
import { othersActive, type Span } from './under-way';
import { readUnsavedEvents } from './unsaved';
import { pathFinder, writtenPaths } from './whereabouts';

// Whose work a change is. It belongs to the Session whose edit tool made it, else to the one whose command was running
// when the file was written, else to nobody.

export interface TurnFacts {
  session: Session;
  events: SessionEvent[];
  since: number;
  /** When a call that has no result must have ended. */
  until: number;
  from: Pick<Capture, 'head'>;
  to: Pick<Capture, 'head'>;
}

/** What one Session's calls did in this worktree. */
interface Doings {
  edited: Set<string>;
  writings: (Writing & { file: string | undefined })[];
  runs: Run[];
}

function doingsOf(repo: Repo, session: Session, events: SessionEvent[], since: number, until: number): Doings {
  const find = pathFinder(repo, session);
  const writings = writingsOf(events).map((writing) => ({ ...writing, file: find(writing.path) }));
  return { edited: new Set(writtenPaths(events, find)), writings, runs: runsOf(events, since, until) };
}

export const ownWork =
  (repo: Repo, turn: TurnFacts): Sieve =>
  async (all, texts) => {
    if (all.length === 0) return [];
    const own = doingsOf(repo, turn.session, turn.events, turn.since, turn.until);
    const [edits, rivals] = await Promise.all([withoutBrought(repo, turn, all, texts, own), rivalsOf(repo, turn)]);
    const kept: OwnEdit[] = [];
    for (const edit of edits) {
      const { path } = edit;
      const time = changedAt(repo, path);
      const wasRunning = ({ runs }: Doings) => runs.some((run) => run.effect === 'writes' && covers(run, time));
      const isRivals = rivals.some(({ edited }) => edited.has(path));
      // A command that names the file may have changed it before an edit call, or somebody's hand, did.
      const isNamed = own.runs.some(({ command }) => writesByName(command, posix.basename(path)));
      if (!own.edited.has(path)) {
        if (wasRunning(own) && (!isRivals || isNamed))
          kept.push({ ...edit, isShared: isRivals || rivals.some(wasRunning) });
        continue;
      }
      const writings = own.writings.filter(({ file }) => file === path);
      const isWhole = !isRivals && (isNamed || wasRunning(own));
      const part = isWhole ? edit : await byCalls(repo, edit, writings, texts);
      if (!part) kept.push({ ...edit, isShared: isRivals });
      else if (part.before?.id !== part.after?.id || part.before?.mode !== part.after?.mode) kept.push(part);
    }
    return kept;
  };

/** Leaves out what Git put in place, and starts a file that it brought and the turn then changed from Git's version. */
async function withoutBrought(
  repo: Repo,
  turn: TurnFacts,
  edits: FileEdit[],
  texts: Texts,
  own: Doings,
): Promise<OwnEdit[]> {
  let left: OwnEdit[] = edits;
  const { landing, commits }: HeadMoves =
    turn.from.head === turn.to.head ? { commits: [] } : await headSince(repo, turn.from.head, turn.since);
  const revisions = revisionsNamed(turn.events);
  if (revisions.length > 0) {
    const asked = edits
      .filter(({ path, after }) => after && !own.edited.has(path) && !path.includes('\n'))
      .slice(0, 1000);
    const blobs = await readObjects(
      repo,
      asked.flatMap(({ path }) => revisions.map((name) => `${name}:${path}`)),
      0,
    );
    const isBrought = ({ after }: FileEdit, at: number) =>
      blobs.slice(at * revisions.length, (at + 1) * revisions.length).some((blob) => blob?.id === after?.id);
    const made = await pathsCommitted(repo, commits);
    const brought = new Set(asked.filter((edit, at) => isBrought(edit, at) && !made.has(edit.path)));
    left = left.filter((edit) => !brought.has(edit));
  }
  if (!landing) return left;

  const [moved, made] = await Promise.all([
    diffTrees(repo, turn.from.head ?? emptyTree(repo), landing.commit),
    pathsCommitted(repo, landing.commits),
  ]);
  const landed = new Map(moved.filter(({ path }) => !made.has(path)).map((change) => [change.path, change]));
  const rebased = left.flatMap((edit): OwnEdit | [] => {
    const change = landed.get(edit.path);
    if (!change) return edit;
    if (change.after?.id === edit.after?.id) return [];
    // Uncommitted work that was merged with it has no earlier version of its own.
    return change.before?.id === edit.before?.id
      ? { ...edit, before: change.after, isMade: true }
      : own.edited.has(edit.path)
        ? edit
        : [];
  });
  for (const [id, text] of await readTexts(
    repo,
    rebased.map(({ before, isMade }) => (isMade && before?.id) || undefined),
  ))
    texts.set(id, text);
  const movedFrom = new Map(moved.map(({ path, before }) => [path, before?.id]));
  const kept: OwnEdit[] = [];
  for (const edit of rebased) {
    const isMixed = made.has(edit.path) && movedFrom.has(edit.path);
    const part = isMixed ? await besideCommits(repo, edit, landing, movedFrom.get(edit.path), texts) : edit;
    if (part) kept.push(part);
  }
  return kept;
}

/**
 * For a file that the turn committed before a rebase or merge: starts it from what landed, without the turn's own part.
 * `committed` is the version that HEAD had when the turn began.
 */
async function besideCommits(
  repo: Repo,
  edit: OwnEdit,
  { commit, commits }: NonNullable<HeadMoves['landing']>,
  committed: string | undefined,
  texts: Texts,
): Promise<OwnEdit | undefined> {
  if (!edit.after || edit.path.includes('\n')) return edit;
  const names = [`${commits.at(-1)}^`, commits[0], commit].map((revision) => `${revision}:${edit.path}`);
  const [parent, mine, landed] = await readObjects(repo, names, 4 * MB);
  // Unless Git had brought another version by then, the turn began from the file on disk.
  const start = parent?.id === committed ? texts.get(edit.before?.id) : parent?.content?.toString();
  if (start === undefined || !mine?.content || !landed?.content) return edit;
  const text = takeBack(Buffer.from(start), mine.content, landed.content)?.toString();
  if (text === undefined || text === texts.get(edit.before?.id) || text.includes('\ufffd')) return edit;
  const id = await storeText(repo, text, texts);
  return id === edit.after.id ? undefined : { ...edit, before: { ...(edit.before ?? edit.after), id }, isMade: true };
}

async function storeText(repo: Repo, text: string, texts: Texts): Promise<string> {
  const id = await git(repo, ['hash-object', '-w', '--no-filters', '--stdin'], { input: text });
  texts.set(id, text);
  return id;
}

async function pathsCommitted(repo: Repo, commits: string[]): Promise<Set<string>> {
  const args = ['diff-tree', '--stdin', '-r', '-z', '--root', '--name-only', '--no-renames', '--no-commit-id'];
  return new Set(commits.length > 0 ? splitRecords(await git(repo, args, { input: `${commits.join('\n')}\n` })) : []);
}

/**
 * The part of an edit that these calls made, where somebody else changed the file too. Undefined if their texts do not
 * describe the file.
 */
async function byCalls(repo: Repo, edit: OwnEdit, writings: Writing[], texts: Texts): Promise<OwnEdit | undefined> {
  const [before, after] = [edit.before, edit.after].map((side) => texts.get(side?.id));
  if (before === undefined || after === undefined || !edit.after || writings.length === 0) return undefined;
  const inStyle = (text: string) => (after.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
  const steps = writings.map((each) => [each.before && inStyle(each.before), inStyle(each.after)] as const);
  const replayed = replay(before, steps, after);
  if (replayed !== undefined && bare(replayed) === bare(after)) return edit;

  // Going back from the file as it is leaves the others' lines where a revert finds them.
  const earlier = steps.every(([old, text]) => old && text)
    ? replay(after, steps.map(([old, text]) => [text, old ?? ''] as const).reverse(), '')
    : undefined;
  const [side, text] = earlier === undefined ? (['after', replayed] as const) : (['before', earlier] as const);
  if (text === undefined || text.includes('\ufffd') || (side === 'after' && !showsIn(after, text, before)))
    return undefined;
  const id = await storeText(repo, text, texts);
  return { ...edit, [side]: { ...(edit[side] ?? edit.after), id }, isMade: true };
}

/** Makes each replacement in turn. One whose old text is nowhere in `outcome` was made wherever it could be. */
export function replay(
  start: string,
  steps: (readonly [string | undefined, string])[],
  outcome: string,
): string | undefined {
  let text = start;
  for (const [old, put] of steps) {
    if (!old) text = put;
    else if (!text.includes(old)) return undefined;
    else if (outcome === '' || outcome.replaceAll(put, '').includes(old)) text = text.replace(old, () => put);
    else text = text.replaceAll(old, () => put);
  }
  return text;
}

/** Whether the file has any line that the calls would have added, or lacks one that they would have removed. */
function showsIn(file: string, replayed: string, before: string): boolean {
  const [now, made, old] = [file, replayed, before].map((text) => new Set(textLines(text).map(bare).filter(Boolean)));
  const added = [...(made ?? [])].filter((line) => !old?.has(line));
  return added.length > 0 ? added.some((line) => now?.has(line)) : replayed !== '' && replayed !== before;
}

/** What the other Sessions did that had a turn under way meanwhile. */
async function rivalsOf(repo: Repo, { session, since }: TurnFacts): Promise<Doings[]> {
  const rivals: Doings[] = [];
  for (const span of await othersActive(repo, session.id, since)) {
    try {
      const other = await openSession(span);
      rivals.push(
        doingsOf(
          repo,
          other,
          await callsSince(repo, other, span, since),
          Math.min(since, span.from),
          span.to ?? Date.now(),
        ),
      );
    } catch (error) {
      // Its transcript is not written yet, or is gone.
      if (!(error instanceof CairnError)) throw error;
    }
  }
  return rivals;
}

/** Those that had not ended by then, whether or not a Point holds them. */
async function callsSince(repo: Repo, session: Session, span: Span, since: number): Promise<SessionEvent[]> {
  const { tip } = await readStanding(repo, refOf(span));
  const points = tip === undefined ? [] : await logPoints(repo, { from: [tip], limit: 20 });
  const recent = points.filter(
    ({ createdAt, manifest }) =>
      Date.parse(createdAt) >= since &&
      manifest?.source?.agent === session.agent &&
      refOf({ agent: session.agent, id: manifest.source.session }) === refOf(session),
  );
  let events: SessionEvent[] = [];
  const add = (batch: SessionEvent[]) =>
    (events = events.concat(batch.map((event) => (event.role === 'tool' ? { ...event, text: '' } : event))));
  for await (const point of streamEvents(repo, recent.map(({ id }) => id).reverse())) add(point.events);
  for await (const batch of readUnsavedEvents(repo, session)) add(batch);
  const ended = new Set(
    events
      .filter(({ type, at = '' }) => type === 'tool_result' && Date.parse(at) < since)
      .map(({ tool }) => tool?.callId),
  );
  return events.filter(({ tool }) => !tool || !ended.has(tool.callId));
}
