import { join } from 'node:path';
import type { SessionEvent } from '../../agents/events';
import { changedPaths } from '../../briefing/document';
import { noteActions, type Action } from '../../evidence/transcript';
import type { Repo } from '../../git/repo';
import { hasCode, toCairnError } from '../../platform/errors';
import { readEvents, streamEvents } from '../../points/events';
import { logPoints, streamPoints, type Point } from '../../points/log';
import { readBinding, readNote } from '../../recording/binding';
import { chooseSession, type ChosenSession, type SessionChoice } from '../../recording/choose';
import { currentName } from '../../recording/plain-file';
import { readStanding, refOf, type Standing } from '../../recording/standing';
import { listUnderWay } from '../../recording/under-way';
import { readUnsavedEvents } from '../../recording/unsaved';
import { noActivity, noteActivity, stillRunning } from './activity';
import { addEvent, newStage, noteEdited, type Outline } from './outline';
import { classifyPrompt, typedPart } from './wording';

/** What a Session's latest Points and its unsaved events show. */
export interface LiveSession extends ChosenSession {
  outline: Outline;
  actions: Action[];
  /** The commands and calls that have not been seen to end, and other Sessions with a turn under way. */
  running: string[];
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
  const [standing, binding] = await Promise.all([readStanding(repo, ref), readBinding(repo, ref)]);
  const { points, whole } = await latestPoints(repo, standing);
  const outline: Outline = [];
  const actions: Action[] = [];
  const activity = noActivity();
  const add = (events: SessionEvent[]) => {
    noteActions(actions, events);
    for (const event of events) {
      addEvent(outline, event);
      noteActivity(activity, event);
    }
  };
  const title = typedPart(session.title);
  if ((!whole || session.forkedFrom !== undefined) && classifyPrompt(title) === 'task')
    outline.push(newStage('task', title));

  let index = 0;
  for await (const stored of streamEvents(
    repo,
    points.map(({ id }) => id),
  )) {
    const point = points[index++];
    if (!point) break;
    add(await resumedHandoff(repo, point.manifest?.resumedFrom ?? []));
    add(stored.events);
    noteEdited(
      outline,
      changedPaths({ ...point, ...stored }).map((path) => join(repo.root, path)),
    );
  }
  const note = standing.tip === undefined && binding.points.length === 0 ? await readNote(repo) : undefined;
  add(await resumedHandoff(repo, note?.points ?? binding.points));
  for await (const events of readUnsavedEvents(repo, session)) add(events);
  const others = (await listUnderWay(repo)).filter(({ id }) => id !== session.id);
  const running = [...stillRunning(activity), ...others.map(({ agent, id }) => `${agent}/${id}`)];
  return { ...chosen, outline, actions, running };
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
