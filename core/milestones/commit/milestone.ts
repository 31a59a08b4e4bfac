import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { isAgent, turnToJudge, type Caller } from '../caller';
import { describeBlocker, type MilestoneStatus } from '../model';
import { judge } from '../status';
import { settleAttempts, withCommitLock } from './attempts';
import { commitExactly, givePoint, type Committed } from './exact';
import { checkMessage, withTrailers } from './message';

export interface CommitRequest extends Caller {
  message: string;
  /** The `tree` of a status that the user saw. Any other content is refused. */
  expectedTree?: string;
}

export type CommittedMilestone = Committed & Pick<MilestoneStatus, 'paths' | 'notes' | 'validation'>;

/** Runs the gates, and commits what they judged. */
export async function commitMilestone(repo: Repo, request: CommitRequest): Promise<CommittedMilestone> {
  const message = checkMessage(request.message);
  return withCommitLock(repo, async () => {
    await settleAttempts(repo);
    const turn = await turnToJudge(repo, request);
    const { status, facts } = await judge(repo, turn);
    const { mode, blockers, tree, paths, notes, validation } = status;
    if (mode === 'remind' && (await isAgent(repo, request))) {
      throw new CairnError('needs-person', 'In remind mode, an agent cannot commit a milestone.', {
        next: { action: 'commit-milestone', byUser: true },
      });
    }
    if (blockers.length > 0 || tree === null) {
      const lines = ['Nothing was committed.', ...blockers.flatMap((each) => describeBlocker({ ...each, next: [] }))];
      const next = blockers.flatMap((each) => each.next ?? []);
      throw new CairnError(blockers[0]?.code ?? 'no-baseline', lines.join('\n'), {
        next: next.length > 0 ? next : undefined,
      });
    }
    if ((request.expectedTree ?? tree) !== tree) {
      throw new CairnError('stale-plan', 'The files changed after the preview. Nothing was committed.', {
        hint: 'Look at the changes again, then commit.',
      });
    }
    const { head = null, branch = null } = facts.snapshot.scan;
    const { commit, warnings } = await commitExactly(repo, { head, branch, tree }, withTrailers(message, status));
    warnings.push(...(await givePoint(repo, turn?.session)));
    return { commit, paths, notes, validation, warnings };
  });
}
