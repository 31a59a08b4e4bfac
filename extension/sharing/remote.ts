import { CairnError } from '../../core/platform/errors';
import type { Cairn } from '../cairn';
import { withCancel } from '../ui/commands';
import { entry } from '../ui/entries';
import { pickOne } from '../ui/questions';
import type { CallOptions } from '../worker/client';
import { askpassEnvironment } from './credentials';

/** Asks unless the usual remote is the only one: Points meant for a private remote must not reach a public one. */
export async function chooseRemote({ core }: Cairn, root: string, title: string): Promise<string | undefined> {
  const { remotes, usual } = await core.call('listRemotes', root);
  if (remotes.length === 0) throw new CairnError('no-remote', 'This repository has no remote to share Points through.');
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
