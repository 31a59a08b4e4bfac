import * as z from 'zod';
import { applyRewind, planRewind } from '../../../core/workflows/rewind';
import { describeResumed } from '../../reports/resume';
import { rewindTitle } from '../../reports/rewind';
import { describeRestored } from '../../restore';
import { CONFIRMATION, previewOrRestore, UNDO } from '../restore';
import { defineTool, SESSION } from '../tool';

export const rewind = defineTool({
  name: 'rewind',
  title: 'Go back to a Point',
  description:
    "Brings back a Point's files, overwriting later edits, and continues from it on a new Point branch. Only when " +
    'the user asks for it. It takes two calls: the first changes nothing, and gives a preview to show the user and a ' +
    'token; the second passes that token as `confirm`. What it replaces is saved first. HEAD never moves.',
  effect: 'changes-files',
  input: {
    point: z.string().describe('A Point id, a Point branch or REMOTE/BRANCH.'),
    branch: z.string().describe('The new Point branch.'),
    session: SESSION,
    ...CONFIRMATION,
  },
  async run(repo, { point, branch, session, ...confirmation }) {
    const plan = await planRewind(repo, point, branch);
    const title = rewindTitle(plan);
    return previewOrRestore(repo, plan.restore, title, confirmation, async () => {
      const result = await applyRewind(repo, plan, { session });
      return [
        ...describeRestored(result, title, `For the files, ${UNDO}`),
        describeResumed({ ...result, tips: [plan.point] }, '`branch`'),
      ];
    });
  },
});
