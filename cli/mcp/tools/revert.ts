import * as z from 'zod';
import { planRevert } from '../../../core/history/revert';
import { revertTitle } from '../../reports/revert';
import { CONFIRMATION, previewOrRestore } from '../restore';
import { defineTool } from '../tool';

export const revert = defineTool({
  name: 'revert',
  title: 'Revert one turn',
  description:
    'Takes back what one turn did to the files, and keeps every later edit. On a conflict it changes nothing. Only ' +
    'when the user asks for it. It takes two calls: the first gives a preview to show the user and a token; the ' +
    'second, with that token as `confirm`, does exactly what was previewed.',
  effect: 'changes-files',
  input: { point: z.string().describe("The id of the turn's Point, as `why` or `search` gives it."), ...CONFIRMATION },
  async run(repo, { point, ...confirmation }) {
    const plan = await planRevert(repo, point);
    return [...plan.warnings, ...(await previewOrRestore(repo, plan, revertTitle(plan), confirmation))];
  },
});
