import assert from 'node:assert/strict';
import { takeSnapshot } from '../../../core/checkpoints/snapshot';
import { storeSnapshot } from '../../../core/checkpoints/create';
import { listRestore } from '../../../core/checkpoints/restore/describe';
import { bindResume, claimPendingResume } from '../../../core/recording/binding';
import { applyRewind, planRewind } from '../../../core/workflows/resume';
import { applyUndo, planUndo, resumeOf } from '../../../core/workflows/undo';
import { restore } from '../../support/checkpoints';
import { tempRepo } from '../../support/repo';
import { ClaudeTranscript } from '../../support/transcripts/claude';
import { turnIn } from '../../support/turns';

describe('undo', () => {
  let repo, open, point;
  const undo = async () => applyUndo(open, await planUndo(open));
  const rewind = async (branch, options?) => applyRewind(open, await planRewind(open, point, branch), options);

  beforeEach(async () => {
    repo = tempRepo({ app: 'one' });
    open = await repo.open();
    point = await turnIn(repo, 'Count on', { app: 'two' });
    repo.write({ app: 'three' });
  });

  it('passes over restores and rewinds that changed no file, and takes their resume back too', async () => {
    await restore(repo, 2);
    assert.equal((await restore(repo, 2)).safety, null);
    // As version 0.1.0 recorded such a restore.
    await storeSnapshot(open, await takeSnapshot(open), { kind: 'safety', touched: { files: [], index: [] } });
    await rewind('first');
    await rewind('second');
    await undo();
    assert.deepEqual([repo.read('app'), await resumeOf(open, undefined)], ['three', null]);
    await undo();
    assert.deepEqual(
      [repo.read('app'), await resumeOf(open, undefined)],
      ['two', { points: [point], branch: 'second' }],
    );
  });

  it('takes back a rewind that was only a resume, to the resume before it', async () => {
    repo.write({ app: 'two' });
    const earlier = { points: [point], branch: 'master' };
    await bindResume(open, undefined, earlier);
    await rewind('retry');
    await undo();
    assert.deepEqual(await claimPendingResume(open, { agent: 'claude', id: 'next' }), earlier);
  });

  it('leaves a resume that was chosen after the rewind', async () => {
    await rewind('retry');
    const later = { points: [point], branch: 'master' };
    await bindResume(open, undefined, later);
    await undo();
    assert.deepEqual([repo.read('app'), await resumeOf(open, undefined)], ['three', later]);
  });

  it('puts a Session that was rewound back on its branch', async () => {
    const transcript = new ClaudeTranscript(process.env.HOME, repo.root);
    transcript.prompt('Go back');
    const session = { agent: 'claude', id: transcript.id };
    await rewind('retry', { session: session.id });
    assert.deepEqual(await resumeOf(open, session), { points: [point], branch: 'retry' });
    await undo();
    assert.deepEqual(await resumeOf(open, session), { points: [], branch: 'master' });
  });

  it('marks in its preview the files that were edited since', async () => {
    repo.write({ app: 'one', crlf: 'a\r\n', back: 'x', '.gitattributes': 'crlf text eol=crlf\n' });
    repo.commit();
    const { id } = await repo.checkpoint();
    repo.write({ app: 'two', crlf: 'b\r\n', back: null, added: 'x' });
    await restore(repo, id);
    repo.write({ app: 'mine', back: 'mine' });
    assert.deepEqual(listRestore(await planUndo(open)), [
      'write   app (edited since)',
      'write   added',
      'write   crlf',
      'delete  back (edited since)',
    ]);
  });
});
