import * as vscode from 'vscode';
import { sendsNothing } from '../../core/sharing/push';
import type { Cairn } from '../cairn';
import { chooseBranch } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import { notify } from '../ui/notifications';
import { literal } from '../ui/text';
import { countPush, previewPush } from './preview';
import { chooseRemote, withRemote } from './remote';

interface PushTarget {
  root: string;
  branch: string;
  remote?: string;
  /** False skips the `pre-push` hook. */
  verify?: boolean;
}

export const pushBranch = (cairn: Cairn, target: Target | PushTarget) => choosePush(cairn, target, false);

export const pushWithFiles = (cairn: Cairn, target: Target | PushTarget) => choosePush(cairn, target, true);

async function choosePush(cairn: Cairn, target: Target | PushTarget, withFiles: boolean): Promise<void> {
  const title = withFiles ? 'Push Branch with Files' : 'Push Branch';
  const chosen = await chooseBranch(cairn, target, title);
  if (!chosen) return;
  const { root, branch } = chosen;
  const given = target && 'branch' in target ? target : undefined;
  const remote = given?.remote ?? (await chooseRemote(cairn, root, title));
  if (remote === undefined) return;
  await push(cairn, { root, branch, remote, verify: given?.verify ?? true }, withFiles);
}

async function push(
  cairn: Cairn,
  { root, branch, remote, verify }: Required<PushTarget>,
  withFiles: boolean,
): Promise<void> {
  const { core } = cairn;
  const repository = await chooseRepository(cairn, { root });
  if (!repository) return;
  const plan = await withRemote(`Asking ${remote} what it has`, (options) =>
    core.callWith(options, 'planPush', root, branch, remote, withFiles),
  );
  if (!sendsNothing(plan) && !(await previewPush(cairn, repository, plan))) return;
  await withRemote(`Pushing ${branch} to ${remote}`, (options) =>
    core.callWith(options, 'applyPush', root, plan, verify),
  );
  if (sendsNothing(plan)) notify('info', `${remote} has all of ${branch}${withFiles ? ' and its files' : ''} already.`);
  else vscode.window.setStatusBarMessage(`$(check) ${countPush(plan)} pushed to ${literal(remote)}`, 6000);
}
