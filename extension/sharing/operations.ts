import { listRemotes } from '../../core/git/remotes';
import type { Repo } from '../../core/git/repo';
import { fetchPoints } from '../../core/sharing/fetch';
import { applyPush, planPush, type PushPlan } from '../../core/sharing/push';
import { defaultRemote } from '../../core/sharing/remotes';
import type { OperationTable } from '../worker/protocol';

// As at a terminal, the user may be typing a password and can cancel, so silence is no reason to give up.
const attended = ({ signal }: Repo) => ({ signal, terminal: true });

export const sharingOperations = {
  listRemotes: async (repo) => ({ remotes: await listRemotes(repo), usual: await defaultRemote(repo) }),
  planPush: (repo, branch: string, remote: string, withFiles: boolean) =>
    planPush(repo, { ...attended(repo), branch, remote, withFiles }),
  applyPush: (repo, plan: PushPlan, verify: boolean) => applyPush(repo, plan, { ...attended(repo), verify }),
  fetchPoints: (repo, remote: string, join: boolean) => fetchPoints(repo, { ...attended(repo), remote, join }),
} satisfies OperationTable;
