import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { HANDOFF_PARTS, type SavepointInput } from '../input';
import { observedNow } from '../observed';
import type { LiveSession } from './live-session';
import { draftFrom } from './quotes';

/** Input that gives all three is a whole handoff, and nothing is added to it. */
export const needsDraft = (input: SavepointInput): boolean => HANDOFF_PARTS.some((name) => !input[name]?.trim());

/** Anything given overrides the draft, an empty list of files too. */
export async function fillIn(repo: Repo, input: SavepointInput, live: LiveSession): Promise<SavepointInput> {
  let draft = draftFrom(repo, live);
  // Knowing which checks fail takes a scan of the files, so it waits until nothing else gives a next action.
  if (!draft.nextAction && !input.nextAction?.trim())
    draft = draftFrom(repo, live, (await observedNow(repo, live)).observed);
  const filled = { ...input, drafted: { ...input.drafted } };
  for (const name of HANDOFF_PARTS) {
    if (!input[name]?.trim()) [filled[name], filled.drafted[name]] = [draft[name], draft.drafted[name]];
  }
  if (input.filesToInspectFirst === undefined) {
    filled.filesToInspectFirst = draft.filesToInspectFirst;
    filled.drafted.filesToInspectFirst = draft.drafted.filesToInspectFirst;
  }
  return filled;
}

export const nothingToDraftFrom = (unread: string | undefined): CairnError =>
  new CairnError('no-session', unread ?? 'There is no Session here to draft from.', {
    hint: 'Name a transcript with --session-file, or give the whole handoff with --input FILE.',
  });
