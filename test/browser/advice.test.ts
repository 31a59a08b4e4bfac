import assert from 'node:assert/strict';
import { openWorkbench } from '../support/editor/open';
import { tempRepo } from '../support/repo';

describe('advice in the editor', () => {
  it('leads by its buttons from no Savepoint to one that is ready, and names no flag', async () => {
    const repo = tempRepo({ 'src/cart.txt': 'committed\n' });
    const workbench = await openWorkbench(repo.root);
    await workbench.runCommand('Cairn: Load Savepoint');
    await workbench.press(workbench.notification('has no Savepoint yet'), 'Create Savepoint');
    await workbench.answer('Goal', 'Round to whole cents');
    await workbench.answer('Current state', 'Cart totals are in whole cents.');
    await workbench.answer('Next action', 'Round the tax.');
    await workbench.pick('Unknown');

    const blocked = workbench.notification('Saved, but not ready');
    await blocked.waitFor();
    await workbench.screenshot('advice-button');
    assert.doesNotMatch((await blocked.innerText()) + repo.read('.savepoint/SAVEPOINT.md'), /--project-status/);
    await workbench.press(blocked, 'Say Why Not');
    await workbench.pick('Not run, for a reason');
    await workbench.answer('Why were no checks run?', 'Only prose changed');
    await workbench.answer('Which check should run next?', 'npm test');
    await workbench.statusBarItem('Savepoint ready').waitFor();
    assert.match(repo.read('.savepoint/SAVEPOINT.md'), /Round to whole cents[^]*Only prose changed/);
  });
});
