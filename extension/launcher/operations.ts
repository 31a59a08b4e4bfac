import { installGitHooks, uninstallGitHooks } from '../../core/setup/git-hooks';
import type { OperationTable } from '../worker/protocol';

export const launcherOperations = { installGitHooks, uninstallGitHooks } satisfies OperationTable;
