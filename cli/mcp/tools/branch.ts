import * as z from 'zod';
import { CairnError } from '../../../core/platform/errors';
import { createBranch, listBranches, renameBranch } from '../../../core/points/branches';
import { describeBranches, describeCreatedBranch } from '../../reports/branch';
import { page } from '../paging';
import { defineTool, OFFSET, optionalText } from '../tool';

export const branch = defineTool({
  name: 'branch',
  title: 'List, create or rename Point branches',
  description:
    'Lists, creates or renames Point branches: lines of saved conversation, which are not Git branches. Creating one ' +
    'does not move this Session onto it; `resume` or `stash` with `branch` does.',
  effect: 'records',
  input: {
    action: z
      .enum(['list', 'create', 'rename'])
      .optional()
      .describe('By default, create if `name` is given, else list.'),
    name: optionalText('The new name.'),
    from: optionalText('To create: the Point or branch to start at, by default master. To rename: the old name.'),
    offset: OFFSET,
  },
  async run(repo, { name, from, offset, action = name === undefined ? 'list' : 'create' }) {
    if (action === 'list') return page([describeBranches(await listBranches(repo)).join('\n')], offset);
    if (name === undefined) throw missing('name', action);
    if (action === 'create') return describeCreatedBranch(await createBranch(repo, name, from));
    if (from === undefined) throw missing('from', action);
    await renameBranch(repo, from, name);
    return `Renamed ${from} to ${name}.`;
  },
});

const missing = (argument: string, action: string) =>
  new CairnError('missing-argument', `\`${argument}\` is needed to ${action} a branch.`, {
    hint: 'Call again with it.',
  });
