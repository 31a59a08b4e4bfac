import * as vscode from 'vscode';
import { hasCode } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseBranch } from '../points/choose';
import type { Target } from '../repositories/choose';
import { explain, logError, notify, SHOW_LOG } from '../ui/notifications';
import { literal } from '../ui/text';
import { fetchAndJoin } from './fetch';
import { previewPush } from './preview';
import { chooseRemote, withRemote } from './remote';

interface PushTarget {
  root: string;
  branch: string;
  remote?: string;
  /** False skips the `pre-push` hook. */
  verify?: boolean;
}

export async function pushBranch(cairn: Cairn, target: Target | PushTarget): Promise<void> {
  const chosen = await chooseBranch(cairn, target, 'Push Branch');
  if (!chosen) return;
  const { root, branch } = chosen;
  const given = target && 'branch' in target ? target : undefined;
  const remote = given?.remote ?? (await chooseRemote(cairn, root, 'Push Branch'));
  if (remote === undefined) return;
  try {
    await push(cairn, { root, branch, remote, verify: given?.verify ?? true });
  } catch (error) {
    if (hasCode(error, 'branch-diverged')) {
      notify('warning', logError(cairn.log, error).message, fetchAndJoin('Fetch and Join', root, remote));
    } else if (hasCode(error, 'push-failed')) {
      const again = { root, branch, remote, verify: false };
      notify('error', explain(logError(cairn.log, error)), ['Push Without Hooks…', 'cairn.push', again], SHOW_LOG);
    } else throw error;
  }
}

async function push({ core }: Cairn, { root, branch, remote, verify }: Required<PushTarget>): Promise<void> {
  const plan = await withRemote(`Asking ${remote} what it has`, (options) =>
    core.callWith(options, 'planPush', root, branch, remote),
  );
  if (!plan.upToDate && !(await previewPush(root, plan))) return;
  await withRemote(`Pushing ${branch} to ${remote}`, (options) =>
    core.callWith(options, 'applyPush', root, plan, verify),
  );
  if (plan.upToDate) notify('info', `${remote} has all of ${branch} already.`);
  else vscode.window.setStatusBarMessage(`$(check) ${plural(plan.points, 'Point')} pushed to ${literal(remote)}`, 6000);
}
