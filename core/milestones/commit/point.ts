import { identifySession } from '../../agents/read';
import type { Repo } from '../../git/repo';
import { toCairnError } from '../../platform/errors';
import { recordCommit } from '../../recording/commits';

/** Gives the new commit its Points, unless the Git hook has. The commit stands either way, so a failure is a warning. */
export async function givePoint(repo: Repo, transcript?: string): Promise<string[]> {
  try {
    await recordCommit(repo, transcript === undefined ? undefined : await identifySession(transcript));
    return [];
  } catch (error) {
    return [`The commit's Point could not be saved. ${toCairnError(error).message}`];
  }
}
