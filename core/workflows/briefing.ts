import { composeAbout, composeBriefing } from '../briefing/briefing';
import { roomOf, type Budget } from '../briefing/fit';
import { readHistory, type Direction, type Unnamed } from '../briefing/reading';
import { latestHandoff, type Handed } from '../briefing/situation';
import { notesFor } from '../briefing/standing-notes';
import { driftSince } from '../checkpoints/drift';
import type { Repo } from '../git/repo';
import type { PointWithEvents } from '../points/events';
import { readPointFile, type Point } from '../points/log';
import { standingNotes } from '../savepoints/decisions';
import { CHECKPOINT } from '../savepoints/format/fields';
import { parseSavepoint } from '../savepoints/format/parse';
import { FROM_HANDOFF, readHandoffEvent } from '../savepoints/handoff-event';
import { cleanInput, TEXTS } from '../savepoints/input';
import { defaultSavepointPath } from '../savepoints/location';
import { readWithMarker, recallHandoff, recallId } from '../savepoints/recall';
import { SAVEPOINT_IN_POINT, stillDrafted } from '../savepoints/record';

export const DEFAULT_BUDGET = { tokens: 20_000 };

export interface Briefing {
  /** Never larger than the budget. Empty when there is nothing to say. */
  markdown: string;
  /** How many were read. */
  points: number;
  /** What is wrong with those that could not be. */
  damaged: string[];
  /** The Points whose handoffs it gives. */
  handoffs?: string[];
}

/** What a fresh agent needs to know of the history of these Points. */
export async function writeBriefing(
  repo: Repo,
  tips: string[],
  budget: Budget = DEFAULT_BUDGET,
  unnamed?: Unnamed,
): Promise<Briefing> {
  if (tips.length === 0) return { markdown: '', points: 0, damaged: [] };
  const room = roomOf(budget);
  const reading = await readHistory(repo, tips, room.size, unnamed);
  const { points, directions, damaged } = reading;
  const stages = directions.flatMap(({ threads }) => threads.slice(-3).flatMap(({ outline }) => outline));
  const files = new Set(stages.flatMap(({ edits }) => edits.map(({ path }) => path)));
  const [notes, handoffs] = await Promise.all([
    standingNotes(repo, points).then((all) => notesFor(repo, all, { tips, points, files })),
    Promise.all(directions.map((direction) => handoffOf(repo, direction, points))),
  ]);
  return {
    markdown: composeBriefing(reading, { tips, notes, handoffs }, room),
    points: points.length,
    damaged,
    handoffs: handoffs.flatMap((each) => each?.stage.address.replace(/:.*/, '') ?? []),
  };
}

const PARTS = ['goal', 'currentState', 'unresolvedBlockers', 'nextAction'] as const;

async function handoffOf(repo: Repo, { threads }: Direction, points: Point[]): Promise<Handed | undefined> {
  const stage = latestHandoff(threads);
  const point = points.find(({ id }) => stage?.address.startsWith(id));
  if (!stage || !point?.manifest) return undefined;
  const { source, git } = point.manifest;
  const [file, onDisk, drift] = await Promise.all([
    readPointFile(repo, point.id, SAVEPOINT_IN_POINT),
    readWithMarker(defaultSavepointPath(repo)).catch(() => undefined),
    git.checkpoint ? driftSince(repo, git.checkpoint) : undefined,
  ]);
  const saved = file === undefined ? undefined : parseSavepoint(file);
  // The file may have been edited since.
  const document = onDisk && recallId(onDisk, CHECKPOINT) === git.checkpoint ? onDisk : saved;
  const handoff =
    saved && document
      ? { ...recallHandoff(document, saved), drafted: stillDrafted(document, saved) }
      : cleanInput(readHandoffEvent(stage.text)).handoff;
  const parts = PARTS.flatMap((name) => {
    const from = name === 'goal' || name === 'currentState' ? handoff.drafted[name] : undefined;
    const onlyQuotes = source !== null && from !== undefined && !from.startsWith(FROM_HANDOFF);
    const label = name === 'unresolvedBlockers' ? 'Blocked by' : TEXTS[name].label;
    return handoff[name] === '' || onlyQuotes ? [] : { label, text: handoff[name], isGoal: name === 'goal' };
  });
  const whole = [{ label: 'It says', text: stage.text, isGoal: false }];
  return { stage, parts: handoff.goal === '' && parts.length === 0 ? whole : parts, drift };
}

export interface BriefingAbout {
  /** Empty when nothing is on the subject. */
  markdown: string;
  /** Those that hold a turn on it, oldest first. */
  points: PointWithEvents[];
}

/** A briefing on one file or topic, from all Points or from the history of `tips`. */
export async function writeBriefingAbout(
  repo: Repo,
  about: string,
  budget: Budget = DEFAULT_BUDGET,
  tips?: string[],
): Promise<BriefingAbout> {
  const { findAbout } = await import('../briefing/about');
  const { points, threads, notes, focus } = await findAbout(repo, about, await standingNotes(repo), tips);
  const isEmpty = points.length + notes.length === 0;
  return {
    markdown: isEmpty ? '' : composeAbout(about, threads, notes, focus, roomOf(budget)),
    points: points.toReversed(),
  };
}
