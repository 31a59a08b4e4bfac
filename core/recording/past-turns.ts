import { formatWarning } from '../agents/read';
import type { Session, SessionEvent } from '../agents/session';
import { byTurn, isAnswered, isRequest } from '../agents/turns';
import type { PackWriter } from '../git/pack';
import type { RefUpdate } from '../git/refs';
import type { Repo } from '../git/repo';
import { MAX_POINT_BYTES } from '../points/events';
import type { Forgotten } from '../points/forgotten';
import { followsGitBranch } from '../points/current';
import { draftManifest, packPoint } from '../points/store';
import { branchOf, readBinding } from './binding';
import { traceCalls } from './calls';
import { describeUnread, findStart, newFound, readNewEvents } from './new-events';
import { describeSession, eventToStore } from './save-session';
import { Spending } from './spending';
import { refOf, type IndexedPoint, type Standing } from './standing';
import { isAnswer, lookBack, Titler, type Earlier } from './titles';
import { writtenPaths } from './whereabouts';

/** What the worktree can tell of where a Session worked. */
export interface Whence {
  isGuest: boolean;
  /** A path from the root for one that the Session named. */
  find: (given: string) => string | undefined;
  /** For an agent that records no Git branch. */
  branchAt: (time: number) => string | undefined;
  pointBranch: (gitBranch: string | undefined) => Promise<string>;
  /** When the hooks saw a turn begin that is not over. They will store that one, with its files. */
  underWaySince: number | undefined;
}

interface Known {
  standing: Standing;
  root: string | undefined;
  forgotten: Forgotten;
  index: IndexedPoint[];
  /** In a dry run: the ids of the events that the Session's family would have stored by now. */
  seen: Set<string> | undefined;
}

export interface Packed {
  move: RefUpdate;
  root: string | undefined;
  /** The hashes of its forks and origin, which must look for its Points at their next save. */
  relatives: string[];
  points: number;
  events: number;
  warnings: string[];
}

/** An agent can date a prompt a moment before it runs the hook. */
const HOOK_DELAY_MS = 2000;

/** Writes a chain of Points for a Session's new turns, and moves no ref. Without a pack it only counts them. */
export async function packTurns(
  repo: Repo,
  pack: PackWriter | undefined,
  session: Session,
  known: Known,
  whence: Whence,
): Promise<Packed> {
  const { standing, root, forgotten, index, seen } = known;
  const start = await findStart(repo, session, { name: session, standing, root, forgotten, search: true }, () =>
    Promise.resolve(index),
  );
  const { previous, source } = start;
  const binding = readBinding(repo, refOf(session));
  const found = newFound();
  const counts = { points: 0, events: 0 };
  let tip = previous.tip;
  let earlier: Earlier | undefined;
  let time = 0;
  let recorded = session.gitBranch;

  const store = async (events: SessionEvent[], position: unknown) => {
    counts.events += events.length;
    if (!pack) {
      counts.points++;
      return;
    }
    const stored = events.map((event) => eventToStore(event, forgotten).event);
    earlier ??= tip === undefined ? {} : await lookBack(repo, tip);
    const titler = new Titler();
    titler.see(stored.slice(Math.max(0, stored.findIndex(isRequest))));
    earlier = { title: titler.titleAfter(earlier), said: stored.findLast(isAnswer)?.text };
    time = Math.max(time, endOf(events) ?? (time || Date.parse(session.updatedAt)));
    recorded = events.findLast((each) => each.gitBranch && !each.subagent)?.gitBranch ?? recorded;
    const gitBranch =
      recorded === undefined || whence.isGuest ? whence.branchAt(time) : recorded === 'HEAD' ? undefined : recorded;
    const isNamed = binding.branch !== undefined || !followsGitBranch(repo);
    const draft = {
      kind: 'turn' as const,
      title: earlier.title ?? describeSession(session),
      resumedFrom: [],
      branch: isNamed ? branchOf(binding, previous) : await whence.pointBranch(gitBranch),
      git: { branch: gitBranch },
      written: writtenPaths(events, whence.find),
    };
    const spending = new Spending().add(events.flatMap(({ spent = [] }) => spent));
    if (!whence.isGuest) spending.add(found.late.splice(0));
    const parts = inParts(stored);
    for (const [at, lines] of parts.entries()) {
      // A fork's first Point follows the one that holds what it shares with its origin.
      const parents = [...new Set([tip ?? [], counts.points++ === 0 ? found.links : []].flat())];
      const isLast = at === parts.length - 1;
      const [own, usage] = [
        { ...source, position: isLast ? position : undefined },
        isLast ? spending.total() : undefined,
      ];
      const calls = traceCalls(repo, stored.splice(0, lines.length), whence.find);
      const manifest = draftManifest(
        { ...draft, calls, parents, source: own, usage, events: lines.length },
        new Date(time),
      );
      tip = await packPoint(repo, pack, manifest, Buffer.concat(lines));
    }
  };

  // Only the last Point can say where to read on, so each turn waits for the next.
  let waiting: SessionEvent[] | undefined;
  let isWhole = true;
  const batches = readNewEvents(repo, start, found);
  for await (const { events, isLatest } of byTurn(seen ? unseen(batches, seen) : batches)) {
    isWhole &&= !(isLatest && isUnderWay(events, whence.underWaySince));
    if (!isWhole || (whence.isGuest && writtenPaths(events, whence.find).length === 0)) continue;
    if (waiting) await store(waiting, undefined);
    waiting = events;
  }
  // A Session in which nothing was asked is no history.
  if (waiting && (counts.points > 0 || isAnswered(waiting) || waiting.some(isRequest) || tip !== undefined))
    await store(waiting, isWhole ? found.position : undefined);

  const warnings = [
    formatWarning(session, found.tally, counts.events) ?? [],
    await describeUnread(session, found),
  ].flat();
  const move = { ref: refOf(session), from: standing.tip, to: tip };
  return { move, root, relatives: found.relatives, ...counts, warnings: whence.isGuest ? [] : warnings };
}

async function* unseen(batches: AsyncIterable<SessionEvent[]>, seen: Set<string>): AsyncGenerator<SessionEvent[]> {
  for await (const events of batches) yield events.filter(({ id }) => !seen.has(id) && seen.add(id));
}

function isUnderWay(turn: SessionEvent[], since: number | undefined): boolean {
  if (since === undefined) return false;
  const last = turn.findLast(({ role }) => role !== 'system');
  return !last || !isAnswer(last) || (endOf(turn) ?? Infinity) >= since - HOOK_DELAY_MS;
}

/** When the agent last acted. A date that Git cannot hold, or that is yet to come, is none. */
function endOf(turn: SessionEvent[]): number | undefined {
  const dated = turn.filter(({ at = '' }) => Date.parse(at) > 0);
  const { at } = dated.findLast(({ role }) => role === 'assistant' || role === 'tool') ?? dated.at(-1) ?? {};
  return at === undefined ? undefined : Math.min(Date.parse(at), Date.now());
}

/** The lines of `session.jsonl`, as many at a time as a Point holds. */
function inParts(events: SessionEvent[]): Buffer[][] {
  const parts: Buffer[][] = [];
  let size = Infinity;
  for (const line of events.map((event) => Buffer.from(`${JSON.stringify(event)}\n`))) {
    if (size + line.length > MAX_POINT_BYTES) {
      parts.push([]);
      size = 0;
    }
    parts.at(-1)?.push(line);
    size += line.length;
  }
  return parts;
}
