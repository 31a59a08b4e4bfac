import { applyEdits, modify } from 'jsonc-parser';
import { join } from 'node:path';
import { mindingLocks } from '../git/locks';
import { openRepo, type Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError, hasCode } from '../platform/errors';
import { writeAtomic } from '../platform/files';
import { isAgent, type Caller } from './caller';
import { MODE_SETTING, stricter, type MilestoneMode } from './model';
import { approvePolicy, readPolicy } from './policy';
import { parsePolicy, POLICY_FILE, readPolicyText } from './policy-file';

export interface InitRequest extends Pick<Caller, 'by'> {
  mode: MilestoneMode;
  /** Also writes the mode to the shared policy file. */
  shared?: boolean;
}

export interface Initialised {
  /** The mode in force, which the shared file may have lowered. */
  mode: MilestoneMode;
  requested: MilestoneMode;
  /** The shared file, if it was written. */
  file: string | null;
}

export async function initMilestones(repo: Repo, request: InitRequest): Promise<Initialised> {
  const { mode, shared } = request;
  const byAgent = await isAgent(repo, request);
  if (byAgent && mode !== 'off' && stricter(mode, (await readPolicy(repo)).mode) !== mode) {
    throw new CairnError('needs-person', `An agent cannot raise the milestone mode to ${mode}.`, {
      hint: 'Ask the user to do it in their own terminal.',
      next: { action: 'choose-mode', mode, byUser: true },
    });
  }
  // A broken file is refused before anything is written, but never stops a person from switching off.
  if (shared || mode !== 'off') {
    const text = (await readPolicyText(repo)) ?? '{}\n';
    parsePolicy(text);
    if (shared) await writeAtomic(join(repo.root, POLICY_FILE), withMode(text, mode));
  }
  const args = ['config', '--local', '--replace-all', MODE_SETTING, mode];
  await mindingLocks(repo, () => git(repo, args));
  const result = { mode, requested: mode, file: shared ? POLICY_FILE : null };
  try {
    const policy = await readPolicy(await openRepo(repo.root));
    if (!byAgent) await approvePolicy(repo, policy);
    return { ...result, mode: policy.mode };
  } catch (error) {
    if (mode === 'off' && hasCode(error, 'invalid-policy')) return result;
    throw error;
  }
}

const withMode = (text: string, mode: MilestoneMode) =>
  applyEdits(text, modify(text, ['mode'], mode, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
