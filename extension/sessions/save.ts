import * as vscode from 'vscode';
import { CairnError } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { SHOW_LOG } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withCancel } from '../ui/progress';
import { entry, pickOne } from '../ui/questions';
import { literal } from '../ui/text';
import { workspaceStorage } from './list';
import { keyOf, summarize, titleOf, type SessionTarget } from './rows';

export async function saveSession(cairn: Cairn, target: Target | SessionTarget): Promise<void> {
  const root = (await chooseRepository(cairn, target))?.root;
  if (root === undefined) return;
  const session = (target && 'session' in target ? target.session : undefined) ?? (await pickSession(cairn, root));
  if (session === undefined) return;
  const { id, branch, events, redactions, unreadable, warnings } = await withCancel('Saving the Session', (signal) =>
    cairn.core.callWith({ signal }, 'stash', root, { session, workspaceStorage: workspaceStorage(cairn) }),
  );
  const problems = [...(unreadable > 0 ? [`Skipped ${plural(unreadable, 'unreadable record')}.`] : []), ...warnings];
  for (const problem of problems) cairn.log.warn(problem);
  if (problems[0])
    notify('warning', problems[0] + (problems.length > 1 ? ` The log has ${problems.length - 1} more.` : ''), SHOW_LOG);
  if (id === null) {
    notify('info', 'That Session has nothing new to save.');
    return;
  }
  const what = `${events > 0 ? plural(events, 'event') : 'Turns'} saved ${branch === null ? 'without a branch' : `on ${branch}`}`;
  const redacted = redactions > 0 ? `, ${plural(redactions, 'secret')} redacted` : '';
  vscode.window.setStatusBarMessage(`$(check) ${literal(what)}${redacted}`, 6000);
  await vscode.commands.executeCommand('_cairn.points.reveal', { root, id });
}

async function pickSession(cairn: Cairn, root: string): Promise<string | undefined> {
  const { sessions, warnings } = await withCancel('Looking for Sessions', (signal) =>
    cairn.core.callWith({ signal }, 'listSessions', root, workspaceStorage(cairn)),
  );
  if (sessions.length === 0) {
    throw new CairnError('no-session', ["No agent's Session was found for this repository.", ...warnings].join(' '), {
      hint: 'Talk to an agent in this folder first.',
    });
  }
  const items = sessions.map((session) => ({
    ...entry(session.unsavedEvents > 0 ? 'comment-draft' : 'check', titleOf(session), summarize(session)),
    key: keyOf(session),
  }));
  const options = {
    title: cairn.repositories.title('Save Session', root),
    placeHolder: 'Choose a Session',
    matchOnDescription: true,
  };
  return (await pickOne(items, options))?.key;
}
