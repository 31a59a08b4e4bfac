import * as vscode from 'vscode';
import { plural } from '../../core/platform/text';
import { sendsNothing, type PushOptions } from '../../core/sharing/push';
import type { Cairn } from '../cairn';
import { chooseBranch } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import type { Button } from '../ui/advice';
import { notify } from '../ui/notifications';
import { literal } from '../ui/text';
import { countPush, previewPush } from './preview';
import { chooseRemote, withRemote } from './remote';

interface PushTarget extends Pick<PushOptions, 'asBranch' | 'withSessions'> {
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
  const chosen = await chooseBranch(cairn, target, title, { orCurrent: true });
  if (!chosen) return;
  const { root, branch } = chosen;
  const given: Partial<PushTarget> | undefined = target && 'root' in target ? target : undefined;
  const remote = given?.remote ?? (await chooseRemote(cairn, root, title));
  if (remote === undefined) return;
  const options = { asBranch: given?.asBranch, withSessions: given?.withSessions };
  await push(cairn, { ...options, root, branch, remote, verify: given?.verify ?? true }, withFiles);
}

async function push(
  cairn: Cairn,
  target: PushTarget & { branch: string; remote: string; verify: boolean },
  withFiles: boolean,
): Promise<void> {
  const { root, verify, ...wanted } = target;
  const { branch, remote } = wanted;
  const { core } = cairn;
  const repository = await chooseRepository(cairn, { root });
  if (!repository) return;
  const plan = await withRemote(`Asking ${remote} what it has`, (options) =>
    core.callWith(options, 'planPush', root, { ...wanted, withFiles }),
  );
  const along: Button = [
    `Take ${plural(plan.loose.length, 'Session')} Along`,
    withFiles ? 'cairn.pushWithFiles' : 'cairn.push',
    { ...target, withSessions: true },
  ];
  if (!sendsNothing(plan) && !(await previewPush(cairn, repository, plan, along))) return;
  await withRemote(`Pushing ${branch} to ${remote}`, (options) =>
    core.callWith(options, 'applyPush', root, plan, verify),
  );
  if (sendsNothing(plan))
    notify(
      'info',
      `${remote} has all of ${branch}${withFiles ? ' and its files' : ''} already.`,
      ...(plan.loose.length > 0 ? [along] : []),
    );
  else vscode.window.setStatusBarMessage(`$(check) ${countPush(plan)} pushed to ${literal(remote)}`, 6000);
}
