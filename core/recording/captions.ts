import { dropCaptions, setCaption } from '../checkpoints/captions';
import type { Repo } from '../git/repo';
import { oneLine } from '../platform/text';
import { storedId } from '../points/encode';
import { readForgotten } from '../points/forgotten';
import { redact } from '../redaction/redact';
import { everyWorktree, stateFile } from '../state/store';

const BEFORE = 'Before: ';

/** Describes a turn's baseline by the start of its prompt, unless the Session was forgotten. */
export async function captionBaseline(repo: Repo, checkpoint: string, sessionId: string, prompt: string) {
  const [session, start] = [storedId(sessionId), oneLine(redact(prompt.slice(0, 10_000)).text, 100)];
  if (start === '' || readForgotten(repo).sessions.some((key) => key.endsWith(`/${session}`))) return;
  await setCaption(repo, checkpoint, { text: BEFORE + start, session });
}

/** The Checkpoints, of any worktree, whose caption `goes`. It is asked with the quoted words alone. */
export function findCaptioned(
  repo: Repo,
  goes: (caption: { checkpoint: string; words: string; session?: string }) => boolean,
): string[] {
  return everyWorktree(repo)
    .flatMap((worktree) => Object.entries(stateFile(worktree, 'captions').read() ?? {}))
    .flatMap(([checkpoint, { text, session }]) => {
      const words = text.slice(session === undefined ? 0 : BEFORE.length).replace(/…$/, '');
      return goes({ checkpoint, words, session }) ? checkpoint : [];
    });
}

export async function removeCaptions(repo: Repo, checkpoints: string[]): Promise<void> {
  const going = new Set(checkpoints);
  for (const worktree of everyWorktree(repo)) {
    await dropCaptions(worktree, (id) => going.has(id));
    // Nobody can tell whether a damaged file quotes the same words.
    stateFile(worktree, 'captions').discardDamaged();
  }
}
