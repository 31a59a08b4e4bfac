import assert from 'node:assert/strict';
import { createBranch } from '../../../core/points/branches';
import { appendPoint } from '../../../core/points/store';
import { tempRepo } from '../../support/repo';

async function withBranch(ignoreCase: boolean) {
  const repo = await tempRepo({ 'a.txt': 'a' }, { config: { 'core.ignoreCase': `${ignoreCase}` } }).open();
  await appendPoint(repo, {
    kind: 'stash',
    title: 'First',
    git: {},
    events: [{ id: 'one', role: 'user', type: 'message', text: 'Hello' }],
  });
  await createBranch(repo, 'try/cache');
  return repo;
}

describe('names of branches', () => {
  it('refuses one that is a folder of another, or lies in another', async () => {
    const repo = await withBranch(false);
    for (const name of ['try', 'try/cache', 'try/cache/more'])
      await assert.rejects(createBranch(repo, name), { code: 'branch-exists' }, name);
    await createBranch(repo, 'try/cache-2');
  });

  it('refuses another spelling of a branch or its folder where names ignore case', async () => {
    const repo = await withBranch(true);
    for (const name of ['Master', 'try/Cache', 'Try/other', 'TRY'])
      await assert.rejects(createBranch(repo, name), { code: 'branch-exists' }, name);
    await createBranch(repo, 'try/Other');
  });
});
