import { dropCaptions, readCaptions, setCaption } from '../checkpoints/captions';
import type { Repo } from '../git/repo';
import { oneLine } from '../platform/text';
import { storedId } from '../points/encode';
import { readForgotten } from '../points/forgotten';
import { stateOfEachWorktree } from '../points/worktrees';
import { redact } from '../redaction/redact';

const BEFORE = 'Before: ';

/** Describes a turn's baseline by the start of its prompt, unless the Session was forgotten. */
export async function captionBaseline(repo: Repo, checkpoint: string, sessionId: string, prompt: string) {
  const [session, start] = [storedId(sessionId), oneLine(redact(prompt.slice(0, 10_000)).text, 100)];
  if (start === '' || (await readForgotten(repo)).sessions.some((key) => key.endsWith(`/${session}`))) return;
  await setCaption(repo, checkpoint, { text: BEFORE + start, session });
}

/** The Checkpoints, of any worktree, whose caption `goes`. It is asked with the quoted words alone. */
export async function findCaptioned(
  repo: Repo,
  goes: (caption: { checkpoint: string; words: string; session?: string }) => boolean,
): Promise<string[]> {
  const all = await Promise.all((await stateOfEachWorktree(repo)).map(readCaptions));
  return all
    .flatMap((captions) => Object.entries(captions))
    .flatMap(([checkpoint, { text, session }]) => {
      const words = text.slice(session === undefined ? 0 : BEFORE.length).replace(/…$/, '');
      return goes({ checkpoint, words, session }) ? checkpoint : [];
    });
}

export async function removeCaptions(repo: Repo, checkpoints: string[]): Promise<void> {
  const going = new Set(checkpoints);
  for (const worktree of await stateOfEachWorktree(repo)) await dropCaptions(worktree, (id) => going.has(id));
}
