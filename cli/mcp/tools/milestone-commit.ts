import * as z from 'zod';
import { commitMilestone } from '../../../core/milestones/commit/milestone';
import { describeCommitted } from '../../reports/milestone';
import { defineTool, SESSION } from '../tool';

export const milestoneCommit = defineTool({
  name: 'milestone_commit',
  title: 'Commit this turn as a milestone',
  description:
    "Commits this turn's changes to the user's branch, with their commit hooks, if every milestone gate passes. " +
    'Call it only when the work is one coherent piece, finished and validated. A refusal lists every blocker: ' +
    'mend those that are faults in your work, and report the rest to the user. It never pushes.',
  effect: 'changes-files',
  input: {
    message: z.string().describe('The commit message: a short subject, and a body if it helps.'),
    session: SESSION,
  },
  async run(repo, input) {
    const made = await commitMilestone(repo, { ...input, by: 'agent' });
    return [...describeCommitted(made), ...made.warnings];
  },
});
