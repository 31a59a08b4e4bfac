import type { State } from '../state/declarations';
import { stateFile, type Owner } from '../state/store';
import type { Checkpoint } from './model';

/**
 * A description that quotes a conversation, and is shown in place of the Checkpoint's own.
 * It stays out of the commit, so that it can be forgotten while Points go on citing the Checkpoint's id.
 */
export type Caption = Captions[string];

type Captions = State<'captions'>;

export const readCaptions = (repo: Owner): Captions => stateFile(repo, 'captions').glance() ?? {};

export const captioned = (checkpoint: Checkpoint, captions: Captions): Checkpoint => ({
  ...checkpoint,
  description: captions[checkpoint.id]?.text ?? checkpoint.description,
});

export const setCaption = (repo: Owner, id: string, caption: Caption): Promise<void> =>
  change(repo, (captions) => ({ ...captions, [id]: caption }));

export async function dropCaptions(repo: Owner, goes: (id: string, caption: Caption) => boolean): Promise<void> {
  if (!Object.entries(readCaptions(repo)).some((entry) => goes(...entry))) return;
  await change(repo, (captions) => Object.fromEntries(Object.entries(captions).filter((entry) => !goes(...entry))));
}

function change(repo: Owner, apply: (captions: Captions) => Captions): Promise<void> {
  const file = stateFile(repo, 'captions');
  return file.locked(() => file.writeUnlessNewer(apply(readCaptions(repo))));
}
