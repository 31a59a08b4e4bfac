import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { logPoints } from '../../../core/points/log';
import { appendPoint, writePoint } from '../../../core/points/store';
import { tempRepo } from '../../support/repo';
import { fakeToken } from '../../support/secrets';

const append = async (repo, title, text = title) =>
  appendPoint(await repo.open(), {
    kind: 'stash',
    title,
    git: {},
    events: [{ id: 'one', role: 'user', type: 'message', text }],
  });

describe('storing a Point', () => {
  it('writes a commit that plain Git can read, and that reaches no project commit', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    const first = await append(repo, 'First');
    const second = await append(repo, 'Second');
    assert.equal(repo.git('rev-list', 'refs/points/heads/master'), `${second.id}\n${first.id}`);
    assert.equal(JSON.parse(repo.git('show', `${second.id}:session.jsonl`)).text, 'Second');
    const { format, parents, branch } = JSON.parse(repo.git('show', `${second.id}:manifest.json`));
    assert.deepEqual({ format, parents, branch }, { format: 1, parents: [first.id], branch: 'master' });
  });

  it('keeps a secret out of every object', async () => {
    const repo = tempRepo();
    const token = fakeToken();
    assert.equal((await append(repo, `Use ${token}`)).redactions, 1);
    assert.ok(!repo.git('cat-file', '--batch', '--batch-all-objects').includes(token));
  });

  it('keeps the ends of a text over 1 MB, and states the cut', async () => {
    const repo = tempRepo();
    const { id } = await append(repo, 'Long', `start ${'語 '.repeat(600_000)}end`);
    const { text } = JSON.parse(repo.git('show', `${id}:session.jsonl`));
    assert.match(text, /^start 語[語 ]+\n\[1\.3 MB cut[^\n]+\n[語 ]+end$/);
    assert.ok(Buffer.byteLength(text) <= 1024 * 1024);
  });

  it('loses none of many Points saved at once', async () => {
    const repo = tempRepo();
    const saved = await Promise.all([...'abcdefgh'].map((title) => append(repo, title)));
    assert.deepEqual(
      repo.git('rev-list', 'refs/points/heads/master').split('\n').sort(),
      saved.map(({ id }) => id).sort(),
    );
  });

  it('is not blocked by the ref lock of a killed writer', async () => {
    const repo = tempRepo();
    repo.write({ '.git/refs/points/heads/master.lock': '' });
    utimesSync(repo.path('.git/refs/points/heads/master.lock'), 0, 0);
    const { id } = await append(repo, 'After the crash');
    assert.equal(repo.git('rev-parse', 'refs/points/heads/master'), id);
  });
});

describe('listing Points', () => {
  it('ignores unknown keys, refuses a newer format by name, and lists the rest', async () => {
    const repo = tempRepo();
    const first = await append(repo, 'Fine');
    const manifest = JSON.parse(repo.git('show', `${first.id}:manifest.json`));
    const extended = await writePoint(await repo.open(), { ...manifest, parents: [first.id], mood: 'good' }, {});
    const newer = await writePoint(await repo.open(), { ...manifest, parents: [extended], format: 2 }, {});
    const points = await logPoints(await repo.open(), { from: [newer] });
    assert.deepEqual(
      points.map(({ kind }) => kind),
      ['damaged', 'stash', 'stash'],
    );
    assert.match(points[0].title, /has format 2/);
  });
});
