import { writeNote, type NoteRequest, type SavedNote } from '../briefing/notes';
import { isTiedTo, type StandingNote } from '../briefing/standing-notes';
import { toRepoPaths } from '../checkpoints/paths';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { resolveAddress } from '../points/events';
import { standingNotes } from '../savepoints/decisions';

/** `replaces` is the address of a note that stands. */
export async function addNote(
  repo: Repo,
  { replaces, ...request }: NoteRequest & { replaces?: string | undefined },
): Promise<SavedNote> {
  return writeNote(repo, request, replaces === undefined ? undefined : await findNote(repo, replaces));
}

async function findNote(repo: Repo, name: string): Promise<StandingNote> {
  // A note's Point holds nothing else.
  const { address } = await resolveAddress(repo, name.includes(':') ? name : `${name}:1`);
  const wanted = address + (/:\d+(\.\d+)$/.exec(name)?.[1] ?? '');
  const note = (await standingNotes(repo)).find((each) => each.address === wanted);
  if (note) return note;
  throw new CairnError('unknown-note', `${name} is not a note that stands.`, {
    hint: 'It may have been replaced already.',
    next: { action: 'list-notes' },
  });
}

/** The notes that stand on any branch, oldest first. With `paths`, those that are tied to one of them. */
export async function listNotes(repo: Repo, paths: string[] = []): Promise<StandingNote[]> {
  const files = toRepoPaths(repo, paths);
  return (await standingNotes(repo)).filter((note) => files.length === 0 || isTiedTo(note, files));
}
