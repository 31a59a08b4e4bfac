import assert from 'node:assert/strict';
import { appendPoint } from '../../core/points/store';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { tempRepo } from '../support/repo';

const append = async (repo, title, branch?) =>
  (await appendPoint(await repo.open(), { kind: 'stash', title, branch, git: {}, events: [] })).id;

describe('cairn log', () => {
  it('lists master, a named branch or everything, newest first', async () => {
    const repo = tempRepo();
    assert.deepEqual(cairnJson(repo, ['log']), []);
    await append(repo, 'One');
    await append(repo, 'Two');
    await append(repo, 'Aside', 'side');
    const titles = (...args) =>
      cairnJson(tempFolder(), ['--repo', repo.root, 'log', ...args]).map(({ title }) => title);
    assert.deepEqual(titles(), ['Two', 'One']);
    assert.deepEqual(titles('side'), ['Aside']);
    assert.deepEqual(titles('--all').sort(), ['Aside', 'One', 'Two']);
  });

  it('says so outside a repository, and without Git', () => {
    const outside = cairn(tempFolder(), ['log']);
    assert.equal(outside.code, 1);
    assert.match(outside.stderr, /not in the working tree of a Git repository/);
    assert.match(cairn(tempRepo(), ['log'], { env: { PATH: tempFolder() } }).stderr, /Git was not found/);
  });
});

describe('cairn branch', () => {
  it('creates, renames and deletes', async () => {
    const repo = tempRepo();
    const first = await append(repo, 'One');
    const second = await append(repo, 'Two');
    cairnJson(repo, ['branch', 'create', 'try', first.slice(0, 8)]);
    cairnJson(repo, ['branch', 'rename', 'try', 'idea/cache']);
    assert.deepEqual(cairnJson(repo, ['branch']), [
      { name: 'master', tip: second },
      { name: 'idea/cache', tip: first },
    ]);
    cairnJson(repo, ['branch', 'delete', 'idea/cache']);
    assert.equal(cairnJson(repo, ['branch']).length, 1);
  });

  it('asks before deleting the only way to a Point', async () => {
    const repo = tempRepo();
    await append(repo, 'Aside', 'side');
    assert.match(cairn(repo, ['branch', 'delete', 'side']).stderr, /Only side keeps 1 Point/);
    assert.equal(cairnJson(repo, ['branch']).length, 1);
    cairnJson(repo, ['branch', 'delete', 'side', '--yes']);
    assert.deepEqual(cairnJson(repo, ['branch']), []);
  });

  it('refuses a bad name, a taken name and a commit that is no Point', async () => {
    const repo = tempRepo({ 'manifest.json': '{}' });
    await append(repo, 'One');
    const refusal = (...args) =>
      JSON.parse(cairn(repo, ['--json', 'branch', 'create', '--', ...args]).stdout).error.code;
    assert.equal(refusal('--upload-pack=x'), 'invalid-branch-name');
    assert.equal(refusal('master/sub'), 'branch-exists');
    assert.equal(refusal('code', repo.git('rev-parse', 'HEAD')), 'unknown-point');
  });
});
