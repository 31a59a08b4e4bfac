import * as vscode from 'vscode';
import type { Cairn } from '../cairn';
import { refusal } from '../ui/advice';
import { withCancel } from '../ui/progress';
import { entry, pickOne } from '../ui/questions';
import type { CallOptions } from '../worker/client';

/** Asks unless the usual remote is the only one: Points meant for a private remote must not reach a public one. */
export async function chooseRemote({ core }: Cairn, root: string, title: string): Promise<string | undefined> {
  const { remotes, usual } = await core.call('listRemotes', root);
  if (remotes.length === 0)
    throw refusal(root, 'no-remote', 'This repository has no remote to share Points through.', {
      action: 'add-remote',
    });
  if (remotes.every((remote) => remote === usual)) return usual;
  const items = remotes
    .toSorted((a, b) => Number(b === usual) - Number(a === usual))
    .map((remote) => ({ ...entry('cloud', remote, ''), remote }));
  return (await pickOne(items, { title, placeHolder: 'Choose a remote' }))?.remote;
}

/** Runs work that talks to a remote. It can be cancelled, and Git asks for a password in the editor. */
export const withRemote = <T>(title: string, work: (options: CallOptions) => Promise<T>): Promise<T> =>
  withCancel(title, async (signal) =>
    work({ signal, env: { ...(await askpassEnvironment()), GIT_TERMINAL_PROMPT: '0' } }),
  );

/** The part of the built-in Git extension's API that is used here. Not every editor has `env`. */
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { git: { env?: Record<string, string> } };
}

/** The variables that make Git and SSH ask for a password in the editor, as they do for the Source Control view. */
async function askpassEnvironment(): Promise<Record<string, string>> {
  const git = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  const variables = git?.enabled ? git.getAPI(1).git.env : undefined;
  return Object.fromEntries(Object.entries(variables ?? {}).filter(([name]) => /ASKPASS|_IPC_/.test(name)));
}
