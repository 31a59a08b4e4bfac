import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { tempRepo } from '../support/repo';
import { skipBecause } from '../support/skip';
import { runInGroup } from './support/kill';
import { assertRecovers } from './support/checks';
import { PROJECT, SCENARIOS } from './support/scenarios';
import { itInFull } from './support/sizes';

describe('While .git is read-only', () => {
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    (name === 'hook stop' ? it : itInFull)(`${name} says so, loses nothing, and works afterwards`, async function () {
      this.timeout(180_000);
      const repo = tempRepo(PROJECT);
      const round = await scenario(repo)(0);
      const gitDir = repo.path('.git');
      await assertRecovers(repo, round, async () => {
        if (spawnSync('mount', ['--bind', '--read-only', gitDir, gitDir]).status !== 0)
          skipBecause(this, 'it needs the right to mount, on Linux');
        const { code, stderr } = await runInGroup(repo, round).finally(() => execFileSync('umount', [gitDir]));
        assert.match(stderr, /not allowed to write/);
        if (name === 'push') assert.match(stderr, /origin has the Points/);
        assert.equal(code, name === 'hook stop' ? 0 : 1);
        return { succeeded: false };
      });
    });
  }
});
