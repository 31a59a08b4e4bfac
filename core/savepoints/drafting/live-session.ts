import { formatWarning } from '../../agents/read';
import { isPrompt, type SessionEvent } from '../../agents/session';
import { classifyPrompt, isInterruption, isSaveCall, typedPart } from '../../agents/wording';
import { addEvent, addPoint, newStage, settle, type Outline } from '../../briefing/outline';
import { trackActions, type Action } from '../../evidence/transcript';
import type { Repo } from '../../git/repo';
import { hasCode, toCairnError } from '../../platform/errors';
import { parseShellLine } from '../../platform/shell';
import { storedId } from '../../points/encode';
import { readEvents, streamEvents } from '../../points/events';
import { logPoints, streamPoints, type Point } from '../../points/log';
import { readBinding, readPendingResume } from '../../recording/binding';
import { chooseSession, otherBranchWarnings, type ChosenSession, type SessionChoice } from '../../recording/choose';
import { describeUnread, newFound } from '../../recording/new-events';
import { currentName } from '../../recording/plain-file';
import { readStanding, refOf, type Standing } from '../../recording/standing';
import { listUnderWay } from '../../recording/under-way';
import { readUndoings } from '../../recording/undoings';
import { readUnsavedEvents } from '../../recording/unsaved';
import { pathFinder } from '../../recording/whereabouts';

/** What a Session's latest Points and its unsaved events show. */
export interface LiveSession extends ChosenSession {
  /** Its latest, oldest first. */
  points: Point[];
  outline: Outline;
  actions: Action[];
  /** The commands and calls that have not been seen to end, and other Sessions with a turn under way. */
  running: string[];
  /** What of its transcript could not be read. */
  warnings: string[];
}

/** However long the Session, only this much of what is stored is read. */
const MAX_POINTS = 200;
const MAX_EVENTS = 10_000;
const MAX_WALKED = 2000;

/** The calling Session, else the newest. A transcript that cannot be read is `unread`, and must not stop a save. */
export async function readLiveSession(
  repo: Repo,
  choice: Omit<SessionChoice, 'newest'>,
): Promise<{ live?: LiveSession; unread?: string }> {
  try {
    const chosen = await chooseSession(repo, { ...choice, newest: true });
    return chosen ? { live: await read(repo, chosen) } : {};
  } catch (error) {
    if (hasCode(error, 'ambiguous-session')) throw error;
    return { unread: toCairnError(error).message };
  }
}

async function read(repo: Repo, chosen: ChosenSession): Promise<LiveSession> {
  const { session } = chosen;
  const ref = refOf(await currentName(repo, session));
  const [standing, binding] = [await readStanding(repo, ref), readBinding(repo, ref)];
  const { points, whole } = await latestPoints(repo, standing);
  const outline: Outline = [];
  const actions: Action[] = [];
  const activity = noActivity();
  const track = (events: SessionEvent[]) => {
    trackActions(actions, events);
    for (const event of events) trackActivity(activity, event);
  };
  const add = (events: SessionEvent[]) => {
    track(events);
    for (const event of events) addEvent(outline, event);
  };
  const title = typedPart(session.title);
  if ((!whole || session.forkedFrom !== undefined) && classifyPrompt(title) === 'task')
    outline.push(newStage('task', title, '', '', 0));

  let index = 0;
  for await (const stored of streamEvents(
    repo,
    points.map(({ id }) => id),
  )) {
    const point = points[index++];
    if (!point) break;
    add(await resumedHandoff(repo, point.manifest?.resumedFrom ?? []));
    track(stored.events);
    addPoint(outline, { ...point, ...stored });
  }
  const pending = standing.tip === undefined && binding.points.length === 0 ? readPendingResume(repo) : undefined;
  add(await resumedHandoff(repo, pending?.points ?? binding.points));
  const found = newFound();
  let unsaved = 0;
  for await (const events of readUnsavedEvents(repo, session, found)) {
    unsaved += events.length;
    add(events);
  }
  const source = standing.manifest?.source ?? { agent: session.agent, session: storedId(session.id) };
  settle(outline, pathFinder(repo, session), source, readUndoings(repo, points));
  const warnings = [
    formatWarning(session, found.tally, unsaved) ?? [],
    await describeUnread(session, found),
    otherBranchWarnings(chosen),
  ].flat();
  const others = (await listUnderWay(repo)).filter(({ id }) => id !== session.id);
  const running = [...stillRunning(activity), ...others.map(({ agent, id }) => `${agent}/${id}`)];
  return { ...chosen, points, outline, actions, running, warnings };
}

/** Oldest first. The Points of other Sessions lie between them, and are passed over. */
async function latestPoints(repo: Repo, { tip, manifest }: Standing): Promise<{ points: Point[]; whole: boolean }> {
  const points: Point[] = [];
  if (tip === undefined) return { points, whole: true };
  const awaited = new Set([tip]);
  let events = 0;
  for await (const point of streamPoints(repo, { from: [tip], limit: MAX_WALKED })) {
    const source = point.manifest?.source;
    if (
      awaited.delete(point.id) &&
      source?.agent === manifest?.source?.agent &&
      source?.session === manifest?.source?.session
    ) {
      points.unshift(point);
      events += point.manifest?.events ?? 0;
      for (const parent of point.parents) awaited.add(parent);
    }
    if (awaited.size === 0 || points.length >= MAX_POINTS || events >= MAX_EVENTS) break;
  }
  return { points, whole: awaited.size === 0 };
}

async function resumedHandoff(repo: Repo, resumed: string[]): Promise<SessionEvent[]> {
  if (resumed.length === 0) return [];
  // The turn in which an agent saved ends after the Savepoint, and may have been stashed since.
  const savepoint = (await logPoints(repo, { from: resumed, limit: 4 })).find(({ kind }) => kind === 'savepoint');
  return savepoint ? (await readEvents(repo, savepoint.id)).filter(({ type }) => type === 'handoff').slice(-1) : [];
}

/** What a transcript shows to be running. */
export interface Activity {
  /** The calls without a result, by call id. */
  open: Map<string, { name: string; text: string }>;
  /** The commands that outlived their call, by the id that the agent follows them with. */
  background: Map<string, string>;
}

const noActivity = (): Activity => ({ open: new Map(), background: new Map() });

/** How each agent says that a command or a subagent goes on, with its id. */
const GOES_ON = [
  /^Command (?:is |was )?(?:running in|moved to|did not complete|manually backgrounded)[^\n]*?\b(?:ID|PID):? ([\w-]+)/,
  /^Async agent launched[^]*?agentId: (\w+)/,
  /^(?:Process|Script) running with (?:session|cell) ID (\w+)/m,
  /^Background PIDs: (\d+)/m,
  /<command [^>\n]*?(?:shellId|sessionId): ([\w-]+) is still running/,
  /<command started in [^>\n]*?(?:shellId|sessionId): ([\w-]+)/,
];
const ENDED =
  /<status>(?:completed|failed|killed|stopped)<|\b(?:exited|completed) with (?:exit )?code|^Script completed|^Successfully (?:killed|stopped)|^<command [^>]* stopped>/m;

function trackActivity({ open, background }: Activity, event: SessionEvent): void {
  const { type, role, tool, text } = event;
  const callId = tool?.callId ?? '';
  if (type === 'tool_call') {
    const name = tool?.command ?? tool?.name ?? 'a tool';
    if (!isSaveCall(event) || detaches(tool?.command ?? '')) open.set(callId, { name, text: text.slice(0, 500) });
    return;
  }
  if (isPrompt(event) || isInterruption(event)) open.clear();
  if (type !== 'tool_result' && role !== 'system') return;

  const call = type === 'tool_result' ? open.get(callId) : undefined;
  if (call) open.delete(callId);
  const ends = text.length > 1000 ? `${text.slice(0, 500)}\n${text.slice(-500)}` : text;
  // A command's own output can say anything, and a file's content too.
  const mayGoOn =
    call !== undefined && !tool?.paths && (tool?.exitCode === undefined || ends.includes('Background PIDs'));
  const id = mayGoOn ? GOES_ON.map((pattern) => pattern.exec(ends)?.[1]).find(Boolean) : undefined;
  if (call && id !== undefined) background.set(id, background.get(id) ?? call.name);
  else if (tool?.command !== undefined) {
    if (detaches(tool.command)) background.set(callId, tool.command);
  } else if (background.size > 0 && (tool?.exitCode !== undefined || ENDED.test(ends))) {
    const named = `${call?.text ?? ''}\n${ends}`.matchAll(/id\b["']?[:> ]+["']?([\w-]+)/gi);
    for (const [, each = ''] of named) background.delete(each);
  }
}

function detaches(command: string): boolean {
  if (!/(?<![&>|])&(?![&>])/.test(command)) return false;
  const steps = parseShellLine(command);
  if (!steps) return /[^&]& *(?:$|\))/m.test(command);
  const last = steps.findLastIndex(({ then }) => then === '&');
  return last >= 0 && !steps.slice(last).some(({ words }) => /^(?:wait|p?kill)$/.test(words[0] ?? ''));
}

const stillRunning = ({ open, background }: Activity): string[] => [
  ...Array.from(open.values(), ({ name }) => name),
  ...background.values(),
];
