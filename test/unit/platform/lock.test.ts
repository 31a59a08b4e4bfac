import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withLock } from '../../../core/platform/lock';
import { tempFolder } from '../../support/environment';

describe('a lock', () => {
  it('lets one holder in at a time, and leaves nothing behind', async () => {
    const folder = tempFolder();
    const steps = [];
    const hold = () =>
      withLock(join(folder, 'lock'), async () => {
        steps.push('in');
        await sleep(10);
        steps.push('out');
      });
    await Promise.all([hold(), hold(), hold()]);
    assert.deepEqual(steps, ['in', 'out', 'in', 'out', 'in', 'out']);
    assert.deepEqual(readdirSync(folder), []);
  });

  it('blocks while its owner lives, and not once it is killed', async () => {
    const path = join(tempFolder(), 'lock');
    const script = `require('./core/platform/lock').withLock(process.argv[1], () => new Promise(() => {
      console.log('held');
      setInterval(() => {}, 1000);
    }))`;
    const owner = spawn(process.execPath, ['-r', './scripts/typescript.js', '-e', script, path]);
    try {
      await once(owner.stdout, 'data');
      await assert.rejects(
        withLock(path, async () => 'mine', 50),
        { code: 'locked' },
      );
    } finally {
      owner.kill('SIGKILL');
    }
    assert.equal(await withLock(path, async () => 'mine'), 'mine');
  });
});
