import * as vscode from 'vscode';
import { plural, quotePath } from '../../core/platform/text';
import { shortAddress } from '../../core/points/reading/markdown';
import type { PushPlan } from '../../core/points/sharing/push';
import { agentName } from '../../core/sessions/session';
import { entry, type Entry, section } from '../ui/entries';
import { literal } from '../ui/text';

/** Lists all that would leave the machine. True when the user agrees, which they cannot while it holds a secret. */
export function previewPush(root: string, plan: PushPlan): Promise<boolean> {
  const { branch, remote, secrets } = plan;
  const picker = vscode.window.createQuickPick<Entry>();
  picker.title = literal(`Push ${branch} to ${remote}`);
  picker.placeholder =
    secrets.length > 0
      ? 'These look like secrets, so nothing is sent. Choose one to forget it.'
      : "The remote's readers will see what these agents read and wrote.";
  picker.ignoreFocusOut = true;
  return new Promise<boolean>((resolve) => {
    const forget = (address: string) => () => {
      resolve(false);
      void vscode.commands.executeCommand('cairn.forget', { root, address });
    };
    picker.items =
      secrets.length > 0
        ? secrets.map(({ address, kind, place }) =>
            entry('key', `${kind} in ${quotePath(place)}`, shortAddress(address), forget(address)),
          )
        : [
            entry('repo-push', `Push ${plural(plan.points, 'Point')}`, `to ${plan.urls.join(', ')}`, () =>
              resolve(true),
            ),
            ...contents(plan),
          ];
    picker.onDidAccept(() => picker.selectedItems[0]?.choose?.());
    picker.onDidHide(() => resolve(false));
    picker.show();
  }).finally(() => picker.dispose());
}

function contents({ remote, sessions, privateFiles }: PushPlan): Entry[] {
  const listed = (wanted: boolean) =>
    sessions
      .filter(({ isNew }) => isNew === wanted)
      .map(({ agent, title, points }) =>
        entry('comment-discussion', title, `${agentName(agent)} · ${plural(points, 'Point')}`),
      );
  return [
    // The end of a long list is out of sight, so what can surprise comes first.
    ...section(
      'Private files that they quote',
      privateFiles.map(({ path, reason }) => entry('warning', quotePath(path), reason)),
    ),
    ...section(literal(`Sessions new to ${remote}`), listed(true)),
    ...section('More of these Sessions', listed(false)),
  ];
}
