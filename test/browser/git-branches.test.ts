import assert from 'node:assert/strict';
import { cairn } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { openWorkbench } from '../support/editor/open';
import { HookedClaude } from '../support/hooked';
import { tempRepo } from '../support/repo';
import { bareRemote, reachableText, refsOf } from '../support/team';

describe('context and Git branches', () => {
  for (const follows of [true, false]) {
    it(`follows a checkout, and pushes one branch's Sessions, with following ${follows ? 'on' : 'off'}`, async () => {
      const repo = tempRepo({ 'app.js': 'one\n' }, { config: { 'cairn.followGitBranch': String(follows) } });
      const remote = bareRemote();
      repo.git('remote', 'add', 'origin', remote.root);
      new HookedClaude(repo).turn('Draft my salary letter');
      for (const word of ['apple', 'berry']) {
        repo.git('switch', '-qc', word, 'main');
        new HookedClaude(repo).turn(`Build the ${word} page`, { [`${word}.js`]: `${word}\n` }, `Next: style ${word}`);
        repo.commit();
      }
      const workbench = await openWorkbench(repo.root);
      const rows = workbench.treeRows('Points');
      const shows = async (word, other) => {
        await workbench.treeRow(`Work on ${word}`).waitFor();
        await rows
          .filter({ hasText: `Build the ${word} page` })
          .first()
          .waitFor();
        assert.equal(await rows.filter({ hasText: new RegExp(`salary|${other}`) }).count(), 0);
      };
      await workbench.showViews('Points');
      await shows('berry', 'apple');
      repo.git('switch', '-q', 'apple');
      await shows('apple', 'berry');
      await workbench.treeRow('Work on apple').filter({ hasText: '1 Point not pushed' }).waitFor();
      await workbench.screenshot(`git-branch-work-${follows}`);

      await workbench.runCommand('Cairn: Push Branch…');
      if (!follows) await workbench.press(workbench.notification('no Point branch'), 'Take Them Along');
      await workbench.pick('Push 1 Point');
      await eventually(() => assert.deepEqual(refsOf(remote), [`refs/points/heads/${follows ? 'apple' : 'master'}`]));
      assert.doesNotMatch(reachableText(remote), /berry|salary/);
      await workbench.treeRow('Work on apple').filter({ hasNotText: 'not pushed' }).waitFor();

      for (const word of ['apple', 'berry']) {
        repo.git('switch', '-q', word);
        cairn(repo, ['save']);
      }
      repo.git('switch', '-q', 'apple');
      await workbench.page.locator('.statusbar-item[aria-label*="Next: style apple"]').waitFor();
      await workbench.runCommand('Cairn: Open Savepoint');
      await workbench.editor.getByText('Build the apple page').first().waitFor();
    });
  }
});
