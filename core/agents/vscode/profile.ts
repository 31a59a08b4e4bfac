import { copilot } from '../copilot/profile';
import type { Profile } from '../profile';
import { storageFolders } from './storage';

/** @commonName The editor and its module are called so too. */
export const vscode: Profile = {
  name: 'vscode',
  label: 'VS Code chat',
  badge: 'VS',
  order: 5,
  variables: ['XDG_CONFIG_HOME'],
  ownPaths: storageFolders,
  sessions: { files: async () => (await import('./sessions')).chats },
  runsHooksOf: copilot,
  hooks: { blockReply: copilot.hooks?.blockReply },
  isEditorChat: true,
  // It runs commands in a terminal that names no Session.
  shell: { isUnmarked: () => true },
  lacks: [
    'response before it has ended',
    'mark on a message typed in mid-turn',
    'full count of tokens',
    'past chats over SSH or in a container',
  ],
  wording: { planLists: ['manage_todo_list'] },
};
