import { readFileAt } from '../git/objects';
import type { Repo } from '../git/repo';
import { hasCode } from '../platform/errors';
import { stricter } from './mode';
import type { Policy } from './policy';
import { parsePolicy, POLICY_FILE, policyText, type Rules } from './policy-file';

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
