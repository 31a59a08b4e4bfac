import { isDeepStrictEqual } from 'node:util';
import type { Repo } from '../git/repo';
import type { Capture, Turn } from '../recording/turn';

/** The blockers that are about the work itself, which another turn can mend. */
const MENDABLE = new Set([
  'staged-changes',
  'path-denied',
  'secret',
  'large-file',
  'whitespace',
  'invalid-json',
  'invalid-python',
  'validation-failed',
]);

/**
 * Where a Session's blocked work began, if its next turn starts from that work and nothing else. The fix and the work
 * are then one milestone, however many turns the fix takes.
 */
export async function blockedWork(repo: Repo, last: Turn, now: Capture): Promise<Capture | undefined> {
  const start = last.carried ?? last.baseline;
  // What was edited after the turn stopped is a person's, and an interrupted turn does not say when it did.
  const isAsLeft = last.stoppedAt !== undefined && isDeepStrictEqual(last.recorded?.fingerprint, now.fingerprint);
  if (!isAsLeft || start?.head !== now.head || isDeepStrictEqual(start.fingerprint, now.fingerprint)) return undefined;
  // Most prompts end above, and need not load the gates.
  const { statusOfTurn } = await import('./status');
  const { blockers, unrepeated } = await statusOfTurn(repo, last);
  const wasHeldUp = blockers.length + unrepeated.length > 0 || last.carried !== undefined;
  return wasHeldUp && blockers.every(({ code }) => MENDABLE.has(code)) ? start : undefined;
}
