import { plural } from '../../core/platform/text';
import { describeFetch } from '../../core/sharing/describe';
import type { BranchUpdate, FetchResult } from '../../core/sharing/fetch';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { buttonsFor, SHOW_LOG, type Button } from '../ui/advice';
import { notify } from '../ui/notifications';
import { chooseRemote, withRemote } from './remote';

interface FetchTarget {
  root: string;
  remote?: string;
  join?: boolean;
}

export async function fetchPoints(cairn: Cairn, target: Target | FetchTarget): Promise<void> {
  const root = (await chooseRepository(cairn, target))?.root;
  if (root === undefined) return;
  const given = target && 'remote' in target ? target : undefined;
  const remote = given?.remote ?? (await chooseRemote(cairn, root, 'Fetch Points'));
  if (remote === undefined) return;
  const result = await withRemote(`Fetching Points from ${remote}`, (options) =>
    cairn.core.callWith(options, 'fetchPoints', root, remote, given?.join ?? false),
  );
  cairn.log.info(describeFetch(result));
  report(root, result);
}

function report(root: string, { remote, branches, files, skipped, damaged, withheld }: FetchResult): void {
  const named = (...outcomes: BranchUpdate['outcome'][]) =>
    branches.filter(({ outcome }) => outcomes.includes(outcome)).map(({ name }) => name);
  const [updated, joined, diverged] = [named('created', 'fast-forwarded'), named('joined'), named('diverged')];
  const news = [
    updated.length > 0 && `Fetched new Points on ${updated.join(', ')}.`,
    joined.length > 0 && `Joined ${joined.join(', ')} with ${remote}.`,
    files > 0 && `The files of ${plural(files, 'Point')} came${updated.length > 0 ? ' too' : ''}.`,
    diverged.length > 0 &&
      `You and ${remote} both have new Points on ${diverged.join(', ')}. Join them to continue from both.`,
  ].filter(Boolean);
  const problems = [
    skipped.length > 0 && `Skipped ${plural(skipped.length, 'branch', 'branches')}.`,
    damaged.length > 0 && `${plural(damaged.length, 'Point')} cannot be read; the rest work.`,
    withheld.length > 0 && `What you forgot was left out, but ${remote} still has it.`,
  ].filter(Boolean);
  const join: Button = ['Join', 'cairn.fetch', { root, remote, join: true }];
  const actions: Button[] = [
    ...(diverged.length > 0 ? [join] : []),
    ...joined.slice(0, 1).map((branch): Button => [`Push ${branch}…`, 'cairn.push', { root, branch, remote }]),
    ...(files > 0 ? buttonsFor({ next: [{ action: 'resume-in-worktree' }] }, root) : []),
    ...(problems.length > 0 ? [SHOW_LOG] : []),
  ];
  const message = [...news, ...problems].join(' ') || `${remote} has no new Points.`;
  notify(problems.length + diverged.length > 0 ? 'warning' : 'info', message, ...actions);
}
