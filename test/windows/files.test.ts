import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { findSessions } from '../../core/agents/read';
import { swapFiles } from '../../core/checkpoints/restore/swap';
import { lstatIfExists, removeFile, removeTree, writeAtomic } from '../../core/platform/files';
import { withLock } from '../../core/platform/lock';
import { isWithin, pathInside } from '../../core/platform/paths';
import { deleteInput } from '../../core/savepoints/input-file';
import { applySetup, planSetup } from '../../core/setup/plan';
import { SETUP_AGENTS } from '../../core/setup/settings';
import { tempFolder, useFreshHome } from '../support/environment';
import { awkwardHome, installEcho } from '../support/invocations';
import { ClaudeTranscript } from '../support/transcripts/claude';

/** Has a file open for a moment and shares it with nobody, as a virus scanner may. The flag is libuv's for that. */
async function scan(file: string) {
  const script = `const fs = require('fs'), { parentPort, workerData } = require('worker_threads');
    const held = fs.openSync(workerData, 0x10000000);
    parentPort.postMessage('held');
    setTimeout(() => fs.closeSync(held), 400);`;
  await once(new Worker(script, { eval: true, workerData: file }), 'message');
}

const otherCase = (path: string) => path.replace(/^\w/, (drive) => drive.toLowerCase()).replace(/shop$/, 'SHOP');

describe('files on Windows', () => {
  useFreshHome();
  let root = '';
  beforeEach(() => mkdirSync((root = join(awkwardHome(), 'shop'))));

  it('knows a folder by any spelling', () => {
    for (const spelling of [otherCase(root), root.replaceAll('\\', '/'), realpathSync.native(root)]) {
      assert.equal(pathInside(spelling, join(root, 'src', 'App.ts')), 'src/App.ts');
      assert.ok(isWithin(spelling, root) && !isWithin(spelling, `${root}ping`));
    }
  });

  it('replaces a file that is being scanned, or is read-only', async () => {
    const file = join(root, 'a.json');
    writeFileSync(file, 'old');
    await scan(file);
    await writeAtomic(file, 'new');
    chmodSync(file, 0o444);
    await writeAtomic(file, 'newer');
    assert.deepEqual([readFileSync(file, 'utf8'), readdirSync(root)], ['newer', ['a.json']]);
  });

  it('deletes a file or a folder that is being scanned', async () => {
    const file = join(root, '.savepoint', 'input.json');
    mkdirSync(join(root, '.savepoint'));
    const asInput = () => deleteInput({ root, cwd: root, config: {} }, file);
    for (const remove of [() => removeFile(file), asInput, () => removeTree(root)]) {
      writeFileSync(file, '');
      await scan(file);
      await remove();
      assert.ok(!existsSync(file));
    }
  });

  it('gives a lock to one at a time', async () => {
    let count = 0;
    const add = async () => (count = await sleep(20, count + 1));
    await Promise.all([1, 2, 3].map(() => withLock(join(root, 'lock'), add)));
    assert.equal(count, 3);
  });

  it('restores files that are being scanned', async () => {
    const aside = tempFolder('aside');
    for (const name of ['gone.txt', 'kept.txt']) writeFileSync(join(root, name), 'now');
    writeFileSync(join(aside, 'kept.txt'), 'then');
    for (const [path, wanted] of [['gone.txt'], ['kept.txt', { mode: '100644' }]]) {
      const disk = { type: 'file', stat: lstatIfExists(join(root, path)) };
      await scan(join(root, path));
      assert.deepEqual(swapFiles({ root, cwd: root, config: {} }, [{ path, wanted, disk }], aside), []);
    }
    assert.deepEqual([readdirSync(root), readFileSync(join(root, 'kept.txt'), 'utf8')], [['kept.txt'], 'then']);
  });

  it("finds a Session whose drive letter is not spelled as Git's", async () => {
    new ClaudeTranscript(
      process.env.USERPROFILE,
      root.replace(/^\w/, (drive) => drive.toLowerCase()),
    ).turn('Hi', 'Done');
    const { sessions } = await findSessions({ root });
    assert.deepEqual(
      sessions.map(({ title }) => title),
      ['Hi'],
    );
  });

  it("writes every agent's settings, and takes them out exactly", async () => {
    const folder = join(process.env.USERPROFILE, '.claude');
    const [settings, original] = [join(folder, 'settings.json'), '{\r\n  "model": "x"\r\n}\r\n'];
    mkdirSync(folder);
    writeFileSync(settings, original);
    const installation = await installEcho();
    const plan = (remove = false) => planSetup(undefined, { agents: SETUP_AGENTS, remove });
    await applySetup(await plan(), installation);
    assert.match(readFileSync(settings, 'utf8'), /cairn\.cmd\) hook stop/);
    const { files, skipped } = await plan();
    assert.deepEqual([files, skipped], [[], []]);
    await applySetup(await plan(true), installation);
    assert.equal(readFileSync(settings, 'utf8'), original);
    assert.ok(!existsSync(join(process.env.USERPROFILE, '.codex')));
  });
});
