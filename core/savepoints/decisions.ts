import type { NoteKind } from '../agents/session';
import { shortAddress } from '../briefing/markdown';
import { keyOf } from '../briefing/quotations';
import { describeWhose, factsOf, notedHereBy, readNotes, standingAmong } from '../briefing/standing-notes';
import type { StandingNote } from '../briefing/standing-notes';
import { readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { oneLine, someOf } from '../platform/text';
import type { Point } from '../points/log';
import { notedPoints } from '../points/noted';
import { markers } from '../state/store';
import { parseSavepoint } from './format/parse';
import { MAX_FILE_BYTES } from './format/read';
import type { SavepointInput } from './input';
import { recallFields } from './recall';
import { SAVEPOINT_IN_POINT } from './record';

// A Savepoint's decisions and failed approaches count as notes, and a drafted one carries the notes that stand.

/** Ends a line that only quotes a note. */
const CARRIED = /; note [\da-f]{8}:[\d.]+\)$/;
const MAX_CARRIED = 40;

/** Each line is one approach, unless it goes on from the one above. */
const approachesIn = (text: string): string[] =>
  text.split(/\n(?=\S)/).flatMap((item) => item.replace(/^[-*+] /, '').trim() || []);

/** Every note that stands, on any branch, oldest first. `others` are Points to look into though no branch has them. */
export async function standingNotes(repo: Repo, others: Point[] = []): Promise<StandingNote[]> {
  const points = [...new Map([...(await notedPoints(repo)), ...others].map((point) => [point.id, point])).values()];
  const ofKind = (kind: Point['kind']) => points.filter((point) => point.kind === kind);
  const all = await Promise.all([readNotes(repo, ofKind('note')), decisionsOf(repo, ofKind('savepoint'))]);
  return standingAmong(all.flat());
}

/** Each has the address of its handoff, and after a dot its place in that. */
async function decisionsOf(repo: Repo, points: Point[]): Promise<StandingNote[]> {
  if (points.length === 0) return [];
  const files = await readObjects(
    repo,
    points.map(({ id }) => `${id}:${SAVEPOINT_IN_POINT}`),
    MAX_FILE_BYTES,
  );
  return points.flatMap((point, at) => {
    const text = files[at]?.content?.toString();
    if (text === undefined) return [];
    const { decisions, failedApproaches } = recallFields(parseSavepoint(text));
    const ofKind = (kind: NoteKind) => (words: string) => ({ kind, text: words });
    const items = [...decisions.map(ofKind('decision')), ...approachesIn(failedApproaches).map(ofKind('dead-end'))];
    if (items.length === 0) return [];
    const whose = notedHereBy(repo, text) ?? (markers(repo, 'savedHere').has(point.id) ? 'agent' : 'teammate');
    return items.flatMap((item, place) => {
      const address = `${point.id}:${point.manifest?.events ?? 1}.${place + 1}`;
      return CARRIED.test(item.text) ? [] : { address, ...item, paths: [], whose, ...factsOf(point) };
    });
  });
}

/** The input with these notes among its decisions and failed approaches, in place of any that it quoted before. */
export function withNotes(input: SavepointInput, notes: StandingNote[]): SavepointInput {
  const isOwn = (text: string) => !CARRIED.test(text);
  const decisions = input.decisions?.filter(isOwn) ?? [];
  const approaches = input.failedApproaches?.split('\n').filter(isOwn).join('\n') ?? '';
  const given = new Set([...decisions, ...approachesIn(approaches)].map(keyOf));
  const fresh = notes.filter(({ text }) => !given.has(keyOf(text)));
  const mattering = fresh
    .toSorted((a, b) => Number(a.whose === 'user') - Number(b.whose === 'user'))
    .slice(-MAX_CARRIED);
  const carried = (isDeadEnd: boolean) =>
    fresh.filter((note) => mattering.includes(note) && (note.kind === 'dead-end') === isDeadEnd).map(quoteNote);
  return {
    ...input,
    decisions: [...decisions, ...carried(false)],
    failedApproaches: [approaches || [], carried(true).map((line) => `- ${line}`)].flat().join('\n'),
  };
}

function quoteNote(note: StandingNote): string {
  const about = note.paths.length > 0 ? ` on ${someOf(note.paths)}` : '';
  return oneLine(`${note.text} (${describeWhose(note, about)}; note ${shortAddress(note.address)})`);
}
