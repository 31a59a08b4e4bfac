import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { applyRestore } from '../../../core/checkpoints/restore/apply';
import { planRestore } from '../../../core/checkpoints/restore/plan';
import { inWorktree, publishedProject, stashWith } from '../../support/carried';
import { tempFolder } from '../../support/environment';
import { hasGit } from '../../support/git-version';
import type { TestRepo } from '../../support/repo';
import { skipBecause, skipOnWindows } from '../../support/skip';
import { fetch, push, writeScript } from '../../support/team';

const EVENTS = ['reference-transaction', 'post-index-change', 'post-checkout'];
const FAILS = 'touch "$0.ran"; exit 1';

/** Each installs a script for these events, and returns the scripts. */
const KINDS = {
  'a file': (repo: TestRepo, events: string[]) =>
    events.map((event) => writeScript(repo.path('.git/hooks'), event, FAILS)),
  'set in config': (repo: TestRepo, events: string[]) => {
    const script = writeScript(tempFolder(), 'hook', FAILS);
    repo.git('config', 'hook.My.Check.command', script);
    for (const event of events) repo.git('config', '--add', 'hook.My.Check.event', event);
    return [script];
  },
};

for (const [kind, install] of Object.entries(KINDS)) {
  describe(`A hook of the user's that is ${kind}`, () => {
    before(function () {
      skipOnWindows(this, 'its hooks name POSIX paths');
      if (kind === 'set in config' && !hasGit(54)) skipBecause(this, 'it needs Git 2.54');
    });

    it("does not run for Cairn's refs and indexes", async () => {
      const { ours } = publishedProject();
      const scripts = install(ours, EVENTS);
      const ran = () => scripts.some((script) => existsSync(`${script}.ran`));
      const { id } = await ours.checkpoint();
      await stashWith(ours, { 'app.ts': 'two\n', '.gitattributes': '* text\n' });
      await inWorktree(ours, { branch: 'side' });
      await applyRestore(await ours.open(), await planRestore(await ours.open(), id, { staged: true }));
      await push(ours);
      ours.git('push', '--quiet', 'origin', 'refs/points/heads/side');
      assert.equal((await fetch(ours)).branches.length, 2);
      assert.equal(ran(), false);
      assert.throws(() => ours.git('tag', 'mine'));
      assert.equal(ran(), true);
    });

    it('still guards a push', async () => {
      const { ours } = publishedProject();
      await stashWith(ours);
      install(ours, ['pre-push']);
      await assert.rejects(push(ours), { code: 'push-failed' });
    });
  });
}
