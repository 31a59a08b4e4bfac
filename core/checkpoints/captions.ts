import { statePath, type Repo } from '../git/repo';
import { readState, writeState } from '../platform/files';
import { withLock } from '../platform/lock';
import type { Checkpoint } from './model';

/**
 * A description that quotes a conversation, and is shown in place of the Checkpoint's own.
 * It stays out of the commit, so that it can be forgotten while Points go on citing the Checkpoint's id.
 */
export interface Caption {
  /** Redacted, and on one line. */
  text: string;
  /** The id of the Session that it quotes, where known. */
  session?: string;
}

/** By the Checkpoint's id. */
type Captions = Record<string, Caption>;

const captionsPath = (repo: Repo) => statePath(repo, 'captions.json');

export const readCaptions = async (repo: Repo): Promise<Captions> =>
  (await readState<Captions>(captionsPath(repo))) ?? {};

export const captioned = (checkpoint: Checkpoint, captions: Captions): Checkpoint => ({
  ...checkpoint,
  description: captions[checkpoint.id]?.text ?? checkpoint.description,
});

export const setCaption = (repo: Repo, id: string, caption: Caption): Promise<void> =>
  change(repo, (captions) => ({ ...captions, [id]: caption }));

export async function dropCaptions(repo: Repo, goes: (id: string, caption: Caption) => boolean): Promise<void> {
  if (!Object.entries(await readCaptions(repo)).some((entry) => goes(...entry))) return;
  await change(repo, (captions) => Object.fromEntries(Object.entries(captions).filter((entry) => !goes(...entry))));
}

function change(repo: Repo, apply: (captions: Captions) => Captions): Promise<void> {
  const path = captionsPath(repo);
  return withLock(`${path}.lock`, async () => writeState(path, apply(await readCaptions(repo))));
}
