import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Thread } from '../../../extension/worker/thread';

const SCRIPT = `
  const { parentPort, threadId } = require('node:worker_threads');
  parentPort.on('message', ({ id, operation }) => {
    if (operation === 'throw') throw new Error('out of luck');
    if (operation === 'exit') process.exit(3);
    if (operation === 'identify') parentPort.postMessage({ id, result: threadId });
    if (operation === 'refuse') parentPort.postMessage({ id, failure: { code: 'locked', message: 'Busy.', hint: 'Wait.', next: [{ action: 'undo' }] } });
  });`;

describe('the worker thread', () => {
  let folder, thread;
  const call = (operation, ...args) => thread.request({ operation, folder, args });

  beforeEach(() => {
    folder = mkdtempSync(path.join(tmpdir(), 'cairn-thread-'));
    writeFileSync(path.join(folder, 'worker.js'), SCRIPT);
    thread = new Thread(path.join(folder, 'worker.js'));
  });

  afterEach(async () => {
    await thread.stop();
    rmSync(folder, { recursive: true });
  });

  it("carries an error's code and advice across, and keeps running", async () => {
    const first = await call('identify');
    await assert.rejects(call('refuse'), {
      name: 'CairnError',
      code: 'locked',
      message: 'Busy.',
      hint: 'Wait.',
      next: [{ action: 'undo' }],
    });
    assert.equal(await call('identify'), first);
  });

  for (const death of ['throw', 'exit']) {
    it(`fails every call under way after an ${death === 'throw' ? 'uncaught error' : 'exit'}, then starts again`, async () => {
      const first = await call('identify');
      await Promise.all(
        [call('never-answered'), call(death)].map((pending) => assert.rejects(pending, { code: 'worker-stopped' })),
      );
      assert.notEqual(await call('identify'), first);
    });
  }

  it('refuses an argument that is not plain data', async () => {
    await assert.rejects(
      call('identify', () => 1),
      { name: 'DataCloneError' },
    );
  });
});
