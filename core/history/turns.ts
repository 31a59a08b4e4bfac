import { isPrompt, type SessionEvent } from '../agents/session';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { shortId } from '../platform/text';
import { pointsOfSessions } from '../points/catalog';
import { addressOf, streamEvents } from '../points/events';
import { FORGOTTEN } from '../points/forgotten';
import { logPoints, readPoints, sessionKey, type Point } from '../points/log';
import { resolvePoint } from '../points/names';

const SUGGESTED = 5;

const changedFiles = ({ manifest }: Point) => Boolean(manifest?.changes?.uncaptured ?? manifest?.changes?.files.length);

/** The Points that hold the changes of the turn that `name` is part of, oldest first. Each stop of a turn makes one. */
export async function findTurn(repo: Repo, name: string): Promise<[Point, ...Point[]]> {
  const [point] = await readPoints(repo, [await resolvePoint(repo, name)]);
  if (!point?.manifest) throw new CairnError('damaged-point', point?.title ?? `Point ${name} cannot be read.`);
  const baseline = point.manifest.changes?.baseline;
  if (baseline === undefined) throw await notATurn(repo, point);
  const session = await pointsOfSessions(repo, [sessionKey(point) ?? '']);
  const turn = session.filter(({ manifest }) => manifest?.changes?.baseline === baseline);
  const [first, ...rest] = turn.filter(changedFiles).reverse();
  if (!first) return [point];

  // A turn that changed nothing leaves its Checkpoint to be the next one's baseline too. Only their prompts differ.
  const ids = session.map(({ id }) => id);
  const [named, start] = [ids.indexOf(point.id), ids.indexOf(first.id)];
  if (named <= start) return [first, ...rest];
  const [own, next] = await Promise.all([named, start].map((from) => lastPrompt(repo, ids.slice(from))));
  return own?.address === next?.address ? [first, ...rest] : [point];
}

async function notATurn(repo: Repo, point: Point): Promise<CairnError> {
  const turns = (await logPoints(repo, { from: [point.id], limit: 200 }))
    .filter(({ manifest }) => manifest?.changes?.files.length)
    .slice(0, SUGGESTED)
    .map(({ id, title }) => `\n  ${shortId(id)}  ${title}`);
  const cause =
    point.kind === 'turn'
      ? 'has no record of changed files: no Checkpoint was taken before its turn'
      : `is a ${point.kind} Point, and only a turn can be reverted`;
  return new CairnError('not-a-turn', `Point ${shortId(point.id)} ${cause}.`, {
    hint: turns.length > 0 ? `Choose from the turns before it:${turns.join('')}` : undefined,
    next: turns.length > 0 ? undefined : { action: 'list-points', lead: 'For the turns' },
  });
}

interface Asked {
  address: string;
  text: string;
}

/**
 * The last prompt that the agent acted on in these Points of one Session, which are given newest first. `answered` says
 * that it has acted since them.
 */
export async function lastPrompt(repo: Repo, ids: string[], answered = false): Promise<Asked | undefined> {
  // Nearly always the first has it, and Git would read far ahead.
  for (const batch of [ids.slice(0, 1), ids.slice(1)]) {
    for await (const { id, events } of streamEvents(repo, batch)) {
      const asked = promptIn(id, events, answered);
      if (asked) return asked;
      answered ||= events.some(isReply);
    }
  }
  return undefined;
}

const isMarker = ({ role, text }: SessionEvent) => role === 'system' && text === FORGOTTEN;

const isReply = (event: SessionEvent) => isMarker(event) || event.role === 'assistant' || event.role === 'tool';

/** The same within one Point. */
export function promptIn(id: string, events: SessionEvent[], answered = false): Asked | undefined {
  const before = answered ? events : events.slice(0, Math.max(0, events.findLastIndex(isReply)));
  const index = before.findLastIndex(isPrompt);
  if (index >= 0) return { address: addressOf(id, index), text: before[index]?.text ?? '' };
  // What was forgotten was most likely the prompt, and an earlier turn's must not get the credit.
  const forgotten = before.findIndex(isMarker);
  return forgotten < 0 ? undefined : { address: addressOf(id, forgotten), text: FORGOTTEN };
}
