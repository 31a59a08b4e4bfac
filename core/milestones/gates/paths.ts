import { SKIP_REASONS } from '../../checkpoints/model';
import { objectSizes } from '../../git/objects';
import { booleanSetting } from '../../git/repo';
import type { Advice } from '../../platform/actions';
import { formatBytes, MB } from '../../platform/text';
import { rootedWildcard } from '../../platform/wildcards';
import { changedDuring, isApproved, loosensCommitted } from '../policy';
import { POLICY_FILE } from '../policy-file';
import { refuseAt, refuseIf, turnGate, type TurnFacts } from './gate';

export const MAX_FILE_BYTES = 20 * MB;

const orByHand = (hint: string): Advice => ({ hint, next: [{ action: 'leave-commit', instead: true }] });

const orConfirmed = (hint: string, lead: string): Advice => ({
  hint,
  next: [{ action: 'choose-mode', byUser: true, lead }],
});

const FOR_THE_USER = orByHand('Take that change back.');

function matcher(patterns: string[], fold: (text: string) => string = String) {
  const tests = patterns.map((pattern) => rootedWildcard(fold(pattern)));
  return (path: string) => tests.some((test) => test(fold(path)));
}

async function againstPolicy({ repo, policy, turn, work, snapshot }: TurnFacts, paths: string[]) {
  if (paths.some((path) => path.toLowerCase() === POLICY_FILE))
    return refuseAt([POLICY_FILE], 'The turn changed the policy file.', FOR_THE_USER);
  if (!policy || policy.ownMode === 'off') return [];
  // Otherwise one turn could loosen the file, clean baseline and all, and the next could commit under it.
  const uncommitted = !policy.requireCleanBaseline && work.dirtyBefore.includes(POLICY_FILE);
  if (uncommitted && !isApproved(repo, policy) && (await loosensCommitted(repo, snapshot.scan.headTree, policy))) {
    const advice = orConfirmed('It needs a commit by hand.', 'To confirm it instead');
    return refuseAt([POLICY_FILE], 'An uncommitted change loosens the policy file.', advice);
  }
  return refuseIf(
    changedDuring(repo, policy, turn),
    'The milestone policy has changed since the turn began.',
    orConfirmed('It applies from the next prompt.', 'To confirm it now'),
  );
}

export const pathDenied = turnGate('path-denied', async (facts) => {
  const { repo, policy, work } = facts;
  const paths = [...work.changes, ...work.skipped].map(({ path }) => path);
  // Where the file system ignores case, another spelling is the same file.
  const ignoreCase = booleanSetting(repo, 'core.ignoreCase', false);
  const denied = matcher(policy?.deny ?? [], (text) => (ignoreCase ? text.toLowerCase() : text));
  const lists = (policy?.allow ?? []).map((patterns) => matcher(patterns));
  const outside = paths.filter((path) => !denied(path) && !lists.every((allows) => allows(path)));
  const unread = work.skipped.filter(({ reason }) => reason !== 'too-large');
  return [
    ...(await againstPolicy(facts, [...paths, ...work.mixed])),
    ...refuseAt(paths.filter(denied), 'The policy denies these paths.', FOR_THE_USER),
    ...refuseAt(outside, 'These paths are not among those that the policy allows.', FOR_THE_USER),
    ...refuseAt(work.repositories, 'A milestone never holds a submodule or a nested repository.', FOR_THE_USER),
    ...refuseAt(
      unread.map(({ path, reason }) => ({ path, detail: SKIP_REASONS[reason] })),
      'These files cannot be checked.',
      'Remove them, or have Git ignore them.',
    ),
  ];
});

export const largeFile = turnGate('large-file', async ({ repo, snapshot, work }) => {
  const stored = await objectSizes(
    repo,
    work.changes.flatMap(({ after }) => after?.id ?? []),
  );
  const onDisk = new Map(snapshot.raw.map(({ path, size }) => [path, size]));
  const large = work.changes.flatMap(({ path, after }) => {
    const size = after ? Math.max(stored.get(after.id) ?? 0, onDisk.get(path) ?? 0) : 0;
    return size > MAX_FILE_BYTES ? { path, detail: formatBytes(size) } : [];
  });
  const unread = work.skipped.filter(({ reason }) => reason === 'too-large');
  return refuseAt(
    [...large, ...unread.map(({ path, reason }) => ({ path, detail: SKIP_REASONS[reason] }))],
    'Files are over 20 MB, or too large to check.',
    orByHand('Have Git ignore them.'),
  );
});
