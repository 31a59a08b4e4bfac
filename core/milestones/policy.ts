import { readFileAt } from '../git/objects';
import { booleanSetting, textSetting, type Repo } from '../git/repo';
import { git, splitRecords } from '../git/run';
import { CairnError, hasCode } from '../platform/errors';
import { shortHash } from '../platform/hash';
import type { Turn } from '../recording/turn';
import { stateFile } from '../state/store';
import { isMode, MODE_SETTING, stricter, type MilestoneMode } from './model';
import { parsePolicy, POLICY_FILE, policyText, readPolicyText, type Rules } from './policy-file';

const CLEAN_SETTING = 'cairn.milestoneRequireCleanBaseline';
/** They are no policy, but they decide what a gate sees. */
const GATE_SETTINGS = ['cairn.testCommand', 'core.whitespace'];

/** The user's settings and the shared file together. */
export interface Policy {
  mode: MilestoneMode;
  /** The mode that the user chose, which the shared file may have lowered. */
  ownMode: MilestoneMode;
  /** A path must match a pattern of each list. */
  allow: string[][];
  deny: string[];
  requireCleanBaseline: boolean;
  /** Changes whenever anything that the gates take from the user does. */
  digest: string;
}

export function ownMode(repo: Repo): MilestoneMode {
  const mode = textSetting(repo, MODE_SETTING) ?? 'off';
  if (isMode(mode)) return mode;
  throw new CairnError('invalid-setting', `The setting ${MODE_SETTING} must be smart, remind or off.`, {
    next: { action: 'choose-mode' },
  });
}

/** Where both sources speak, the stricter one wins. The user's mode is `off` until they set it. */
export async function readPolicy(repo: Repo): Promise<Policy> {
  const [own, text] = await Promise.all([ownRules(repo), readPolicyText(repo)]);
  const shared = text === undefined ? {} : parsePolicy(text);
  const sources = [own, shared];
  const clean = sources.flatMap((rules) => rules.require_clean_baseline ?? []);
  return {
    mode: stricter(own.mode, shared.mode ?? own.mode),
    ownMode: own.mode,
    allow: sources.map((rules) => rules.allow_paths ?? []).filter((patterns) => patterns.length > 0),
    deny: sources.flatMap((rules) => rules.deny_paths ?? []),
    requireCleanBaseline: own.mode === 'off' || clean.length === 0 || clean.includes(true),
    digest: shortHash(JSON.stringify([sources, ...GATE_SETTINGS.map((key) => textSetting(repo, key))])),
  };
}

async function ownRules(repo: Repo): Promise<Rules & { mode: MilestoneMode }> {
  const values = async (key: string, includes: string) => {
    const last = textSetting(repo, key);
    if (last === undefined) return [];
    const all = splitRecords(await git(repo, ['config', includes, '-z', '--get-all', key], { allow: [1] }));
    return [...new Set([...all, last])];
  };
  return {
    mode: ownMode(repo),
    // An included file may be the project's, which may deny more but never allow more.
    allow_paths: await values('cairn.milestoneAllow', '--no-includes'),
    deny_paths: await values('cairn.milestoneDeny', '--includes'),
    require_clean_baseline:
      textSetting(repo, CLEAN_SETTING) === undefined ? undefined : booleanSetting(repo, CLEAN_SETTING, true),
  };
}

/** A person chose this policy, so it also counts for a turn that began under another. */
export const approvePolicy = (repo: Repo, { digest }: Policy): Promise<void> =>
  stateFile(repo, 'approval').write({ digest, at: Date.now() });

export const isApproved = (repo: Repo, { digest }: Policy): boolean =>
  stateFile(repo, 'approval').read()?.digest === digest;

export function changedDuring(repo: Repo, { digest }: Policy, turn: Turn): boolean {
  const approval = stateFile(repo, 'approval').read();
  return digest !== (approval && approval.at >= turn.startedAt ? approval.digest : turn.policy);
}

/** Whether a policy permits anything that the policy file in this tree forbids. */
export async function loosensCommitted(repo: Repo, tree: string, policy: Policy): Promise<boolean> {
  const [{ mode, allow, deny }, rules] = [policy, await rulesIn(repo, tree)];
  const { mode: limit = mode, allow_paths: allowed = [], deny_paths: denied = [] } = rules;
  const keepsAllowList = allow.some((list) => list.every((pattern) => allowed.includes(pattern)));
  return (
    stricter(mode, limit) !== mode ||
    (rules.require_clean_baseline === true && !policy.requireCleanBaseline) ||
    denied.some((pattern) => !deny.includes(pattern)) ||
    (allowed.length > 0 && !keepsAllowList)
  );
}

async function rulesIn(repo: Repo, tree: string): Promise<Rules> {
  const content = await readFileAt(repo, tree, POLICY_FILE);
  try {
    return content ? parsePolicy(policyText(content)) : {};
  } catch (error) {
    // A broken policy permits nothing.
    if (hasCode(error, 'invalid-policy')) return { mode: 'off' };
    throw error;
  }
}
