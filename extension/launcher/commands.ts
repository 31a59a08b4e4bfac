import type { CommandTable } from '../ui/commands';
import { installGitHooks, uninstallGitHooks } from './git-hooks';

export const launcherCommands: CommandTable = {
  'cairn.installGitHooks': installGitHooks,
  'cairn.uninstallGitHooks': uninstallGitHooks,
};
