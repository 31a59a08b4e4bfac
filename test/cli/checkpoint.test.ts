import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { filesOnDisk } from '../support/checkpoints';
import { cairn, cairnJson, CLI, startCairn } from '../support/cli';
import { tempRepo } from '../support/repo';

describe('cairn checkpoint', () => {
  it('creates, lists, restores, undoes and deletes, with the promised JSON and exit codes', () => {
    const repo = tempRepo({ a: '1' });
    assert.equal(cairn(repo, ['undo', '--yes']).code, 1);
    const { id, skipped } = cairnJson(repo, ['checkpoint', 'create', 'First']);
    const [{ number, kind, description, createdAt, ...rest }] = cairnJson(repo, ['checkpoint', 'list']);
    assert.deepEqual([skipped, rest.id, number, kind, description], [[], id, 1, 'manual', 'First']);
    assert.ok(Date.parse(createdAt) > 0);
    repo.commit({ a: '2', b: '2' });
    for (const args of [['1'], ['9', '--yes'], ['1', '--yes', '--', 'typo'], ['1', '--yes', '--', '../outside']])
      assert.equal(cairn(repo, ['checkpoint', 'restore', ...args]).code, 1);
    assert.match(cairn(repo, ['checkpoint', 'restore', '1', '--dry-run']).stdout, /HEAD has changed/);
    const { written, deleted, kept, safety } = cairnJson(repo, ['checkpoint', 'restore', 'latest', '--yes']);
    assert.deepEqual([written, deleted, kept, repo.git('show', `${safety}:b`)], [['a'], ['b'], [], '2']);
    assert.deepEqual(cairnJson(repo, ['undo', '--yes']).written, ['a', 'b']);
    cairnJson(repo, ['checkpoint', 'delete', '3', '--yes']);
    assert.equal(cairnJson(repo, ['checkpoint', 'create']).number, 4);
  });

  it('takes paths from the current folder, and prints them from the root', async () => {
    const repo = tempRepo({ a: '1', 'src/a': '1', 'src/b': '1' });
    await repo.checkpoint();
    repo.write({ a: '2', 'src/a': '2', 'src/b': '2' });
    const restore = (path) => cairnJson(repo.path('src'), ['checkpoint', 'restore', '1', '--yes', '--', path]).written;
    assert.deepEqual(['a', '.', '../a'].map(restore), [['src/a'], ['src/b'], ['a']]);
  });

  it('prints a patch that `git apply` takes, whatever the bytes', async () => {
    const repo = tempRepo({ crlf: 'a\r\n', latin: Buffer.from([233, 10]), binary: '\0a', gone: 'x', run: 'x' });
    await repo.checkpoint();
    const copy = repo.clone();
    repo.write({ crlf: 'b\r\n', latin: Buffer.from([232, 10]), binary: '\0b', gone: null, '日本 語': 'x' });
    chmodSync(repo.path('run'), 0o755);
    symlinkSync('run', repo.path('link'));
    const input = execFileSync(process.execPath, [CLI, 'checkpoint', 'diff', '1'], { cwd: repo.root });
    execFileSync('git', ['apply'], { cwd: copy.root, input, stdio: 'pipe' });
    assert.deepEqual(filesOnDisk(copy), filesOnDisk(repo));
  });

  it('ignores an inherited GIT_DIR and GIT_INDEX_FILE', () => {
    const [repo, other] = [tempRepo({ a: '1' }), tempRepo({ b: '1' })];
    const env = { GIT_DIR: other.path('.git'), GIT_INDEX_FILE: other.path('.git/index') };
    const indexes = () => [repo, other].map((each) => readFileSync(each.path('.git/index')));
    const before = indexes();
    cairnJson(repo, ['checkpoint', 'create'], { env });
    repo.write({ a: '2' });
    cairnJson(repo, ['checkpoint', 'restore', '1', '--yes'], { env });
    assert.deepEqual([repo.read('a'), other.git('for-each-ref', 'refs/checkpoints'), indexes()], ['1', '', before]);
  });

  it('saves while someone commits', async () => {
    const repo = tempRepo({ a: '0', same: 'x' });
    const { child, done } = startCairn(repo, ['--json', 'checkpoint', 'create']);
    for (let round = 1; round < 9 && child.exitCode === null; round++) {
      repo.commit({ [`${round}`]: 'x' });
      await sleep(30);
    }
    const { code, stdout, stderr } = await done;
    assert.equal(code, 0, stderr);
    assert.equal(repo.git('show', `${JSON.parse(stdout).id}:same`), 'x');
  });
});
