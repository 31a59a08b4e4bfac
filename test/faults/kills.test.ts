import assert from 'node:assert/strict';
import { tempFolder } from '../support/environment';
import { tempRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';
import { runInGroup, type Kill } from './support/kill';
import { assertRecovers, assertWorks } from './support/checks';
import { PROJECT, SCENARIOS } from './support/scenarios';
import { fractions, KILLS, SEED } from './support/sizes';

const GITS_LOCKS = ['HEAD.lock', 'refs/heads/main.lock', 'index.lock', 'packed-refs.lock', 'packed-refs.new'];
const EACH = Math.ceil(KILLS / Object.keys(SCENARIOS).length);

describe(`Killed at a random moment (seed ${SEED})`, () => {
  before(function () {
    skipOnWindows(this, 'it needs process groups');
  });

  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    it(`${name} loses nothing and blocks nothing, ${EACH} times`, async function () {
      this.timeout(60_000 * (EACH + 1));
      const repo = tempRepo(PROJECT);
      const prepare = scenario(repo);
      const TMPDIR = tempFolder();
      let duration = await assertWorks(repo, await prepare(0));
      let number = 0;

      for (const [slot, jitter] of fractions(name, EACH).entries()) {
        // A moment in each slice of the duration. A command that was over by then has not been killed, so it runs again.
        for (let killed = false; !killed;) {
          const round = await prepare(++number);
          const kill: Kill = {
            afterMs: (duration * (slot + jitter)) / EACH,
            victim: slot % 4 === 2 ? 'node' : 'group',
          };
          const took = await assertRecovers(repo, round, async () => {
            const { code, stderr, ms } = await runInGroup(repo, { ...round, env: { ...round.env, TMPDIR } }, kill);
            killed = code === null;
            assert.ok(killed || code === 0, stderr);
            if (!killed) duration = ms;
            // Cairn names these and leaves them to the user, as leftovers.test.ts shows.
            for (const lock of GITS_LOCKS.map((name) => `.git/${name}`))
              if (repo.exists(lock) && !repo.read(lock).startsWith('cairn ')) repo.write({ [lock]: null });
            return { succeeded: !killed };
          }).catch((error) => {
            error.message = `Round ${number}, ${kill.victim} killed after ${Math.round(kill.afterMs)} ms: ${error.message}`;
            throw error;
          });
          if (killed && took) duration = (duration + took) / 2;
        }
      }
    });
  }
});
