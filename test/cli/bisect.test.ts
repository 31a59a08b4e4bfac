import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { cairn, cairnJson, startCairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { HookedClaude, HookedCopilot } from '../support/hooked';
import { tempRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';

describe('cairn bisect', function () {
  this.timeout(120_000);

  it('survives interrupts, finds the turn among two Sessions, and offers a revert that works', async function () {
    skipOnWindows(this, 'it needs signals');
    const repo = tempRepo({ n: '0\n' });
    const claude = new HookedClaude(repo);
    claude.turn('Count', { n: '1\n' });
    const culprit = new HookedCopilot(repo).turn('Break it', { n: '2\n', broken: '' });
    claude.turn('Count on', { n: '3\n' });
    const env = { TMPDIR: tempFolder() };
    const state = () => [
      readFileSync(repo.path('.git/index')),
      repo.git('for-each-ref'),
      repo.git('worktree', 'list'),
      repo.read('n'),
    ];
    const before = state();

    for (const [signal, code, left] of [
      ['SIGINT', 130, 0],
      ['SIGTERM', 143, 0],
      ['SIGKILL', null, 1],
    ] as const) {
      const marks = tempFolder();
      const script = `rm n; touch ${marks}/started; while echo waiting; do sleep 0.1; done`;
      const { child, done } = startCairn(repo, ['bisect', '--', 'sh', '-c', script], { env });
      while (readdirSync(marks).length === 0 && child.exitCode === null) await sleep(20);
      child.kill(signal);
      assert.deepEqual([(await done).code, readdirSync(env.TMPDIR).length], [code, left]);
    }
    const check = ['bisect', '--', 'sh', '-c', 'echo noise; test ! -e broken'];
    const { point, prompt, runs } = cairnJson(repo, check, { env });
    assert.deepEqual([point, prompt, runs, readdirSync(env.TMPDIR), state()], [culprit, 'Break it', 3, [], before]);

    const [, offered] = /run `cairn revert (\w+)`/.exec(cairn(repo, check).stdout);
    assert.match(cairn(repo, ['revert', offered, '--yes']).stderr, /n: edited since[^]*--merge/);
    assert.deepEqual(cairnJson(repo, ['revert', offered, '--yes', '--', 'broken']).deleted, ['broken']);
    assert.match(cairn(repo, ['log']).stdout, /partly undone/);
    assert.equal(cairn(repo, check).code, 1);
    assert.match(cairn(repo, ['revert', offered, '--merge', '--yes']).stdout, /conflict markers in:\n {2}n\n/);
  });
});
