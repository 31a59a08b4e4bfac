import * as z from 'zod';
import { listAllCheckpoints } from '../../../core/checkpoints/find';
import { checkpointRows } from '../../checkpoint-rows';
import { fittingLines, pastTheEnd } from '../paging';
import { defineTool, OFFSET } from '../tool';

export const checkpointList = defineTool({
  name: 'checkpoint_list',
  title: 'List Checkpoints',
  description:
    "Lists this worktree's Checkpoints, newest first: number, id, kind, age and description. `auto` ones were taken " +
    'around turns, and `safety` ones just before a restore.',
  effect: 'reads',
  input: { limit: z.int().min(1).max(200).default(20).describe('The most to list.'), offset: OFFSET },
  async run(repo, { limit, offset }) {
    const all = await listAllCheckpoints(repo, offset + limit + 1);
    if (all.length === 0) return 'No Checkpoints yet. `checkpoint_create` makes one.';
    if (offset >= all.length) throw pastTheEnd(offset, all.length);
    const rows = fittingLines(checkpointRows(all.slice(offset, offset + limit)));
    const next = offset + rows.length;
    return next < all.length ? [...rows, `[There are older ones. Call again with offset: ${next}.]`] : rows;
  },
});
