import { readStatus } from '../../../core/workflows/status';
import { describeStatus } from '../../reports/status';
import { page } from '../paging';
import { defineTool, OFFSET } from '../tool';

export const status = defineTool({
  name: 'status',
  title: 'Show what Cairn holds',
  description:
    'Says what Cairn holds for this repository: the Savepoint and whether it still matches the files, the newest ' +
    'Checkpoint, the Point branches, test results that it observed, and whether agents are being recorded.',
  effect: 'reads',
  input: { offset: OFFSET },
  async run(repo, { offset }) {
    return page([[`Repository: ${repo.root}`, ...describeStatus(await readStatus(repo))].join('\n')], offset);
  },
});
