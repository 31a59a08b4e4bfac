import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { addWorktree, filesOnDisk, numbers, undo } from '../support/checkpoints';
import { cairn, cairnJson, CLI, startCairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { tempRepo, TestRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';

const RESTORE = ['checkpoint', 'restore', '1', '--yes'];

/** Kills the process just before its Nth change to a file or folder. */
const KILLER = `
const fs = require('node:fs');
let left = Number(process.env.KILL_AT);
for (const name of ['renameSync', 'unlinkSync', 'chmodSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (!/[/]index[/]/.test(args[0]) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}`;

const visible = (repo) =>
  Object.fromEntries(Object.entries(filesOnDisk(repo)).filter(([name]) => !name.startsWith('.cairn-restore-')));

async function killAtEveryMoment(repo) {
  repo.write({ a: 'saved', 'd/x': 'saved' });
  await repo.checkpoint();
  const saved = filesOnDisk(repo);
  repo.write({ a: 'now', d: null, added: 'now' });
  repo.write({ d: 'now' });
  const before = filesOnDisk(repo);
  const killer = join(tempFolder(), 'killer.js');
  writeFileSync(killer, KILLER);
  let partWay = 0;
  for (let moment = 1; ; moment++) {
    const { code, stderr } = cairn(repo, RESTORE, { env: { NODE_OPTIONS: `-r ${killer}`, KILL_AT: `${moment}` } });
    if (code === 0) break;
    assert.equal(code, null, stderr);
    const after = visible(repo);
    for (const [name, content] of Object.entries(after)) assert.ok([saved[name], before[name]].includes(content));
    assert.doesNotMatch(repo.git('status', '-s'), /cairn/);
    if (JSON.stringify(after) !== JSON.stringify(before)) partWay++;
    // The dead process still has its name on the lock.
    if ((await numbers(repo)).length > 1) await undo(repo);
    assert.deepEqual(visible(repo), before);
  }
  assert.ok(partWay >= 3);
  assert.deepEqual(filesOnDisk(repo), saved);
}

async function withSmallDisk(test, action) {
  const folder = tempFolder('disk');
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', folder]).status !== 0) test.skip();
  await action(folder).finally(() => execFileSync('umount', ['-l', folder]));
}

describe('a restore in trouble', () => {
  before(function () {
    skipOnWindows(this, 'it needs signals, modes and ulimit');
  });

  it('can be killed at any moment, and undone', () => killAtEveryMoment(tempRepo({ a: '1' })));

  it('can be killed in a worktree on another file system than its Git directory', function () {
    return withSmallDisk(this, (disk) => killAtEveryMoment(addWorktree(tempRepo({ a: '1' }), join(disk, 'tree'))));
  });

  for (const gitToo of [false, true]) {
    it(`changes nothing on a full disk that holds the files${gitToo ? ' and Git' : ''}`, function () {
      return withSmallDisk(this, async (disk) => {
        const origin = tempRepo({ a: '1', z: '1' });
        const repo = gitToo ? new TestRepo(join(disk, 'tree')) : addWorktree(origin, join(disk, 'tree'));
        if (gitToo) cpSync(origin.root, repo.root, { recursive: true });
        repo.write({ z: 's'.repeat(300_000) });
        await repo.checkpoint();
        repo.write({ a: '2', z: 'n'.repeat(300_000), added: 'x' });
        const before = filesOnDisk(repo);
        const failsWhenFull = (args, room) => {
          const files = filesOnDisk(repo);
          writeFileSync(join(disk, 'room'), Buffer.alloc(room));
          assert.throws(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(3_000_000)), { code: 'ENOSPC' });
          rmSync(join(disk, 'room'));
          const { code, stderr } = cairn(repo, args);
          rmSync(join(disk, 'filler'));
          assert.equal(code, 1);
          assert.match(stderr, /disk is full/);
          assert.deepEqual(filesOnDisk(repo), files);
        };
        for (const room of [0, 20_000, 200_000]) failsWhenFull(RESTORE, room);
        cairnJson(repo, RESTORE);
        failsWhenFull(['undo', '--yes'], 200_000);
        cairnJson(repo, ['undo', '--yes']);
        assert.deepEqual(filesOnDisk(repo), before);
      });
    });
  }

  it('changes nothing under a file-size limit', async () => {
    const repo = tempRepo({ a: '1' });
    repo.write({ z: 's'.repeat(300_000) });
    await repo.checkpoint();
    repo.write({ a: '2', z: '2' });
    const limited = ['-c', 'ulimit -f 100; exec "$@"', 'sh', process.execPath, CLI, ...RESTORE];
    assert.equal(spawnSync('sh', limited, { cwd: repo.root }).status, 1);
    assert.deepEqual(filesOnDisk(repo), { a: 'file 2', z: 'file 2' });
    cairnJson(repo, ['undo', '--yes']);
    assert.deepEqual(filesOnDisk(repo), { a: 'file 2', z: 'file 2' });
  });

  it('never interleaves with another', async () => {
    const repo = tempRepo();
    for (const version of ['1', '2', '3', '4']) {
      repo.write(Object.fromEntries(Array.from({ length: 200 }, (_, name) => [name, version])));
      await repo.checkpoint();
    }
    const runs = await Promise.all(
      ['1', '2', '3'].map((n) => startCairn(repo, ['checkpoint', 'restore', n, '-y']).done),
    );
    assert.ok(runs.some(({ code }) => code === 0));
    for (const { code, stderr } of runs) if (code !== 0) assert.match(stderr, /changed after the preview/);
    assert.equal(new Set(Object.values(filesOnDisk(repo))).size, 1);
  });

  it('names what it cannot read or write, and does the rest', () => {
    const repo = tempRepo({ a: '1', secret: '1', 'locked/x': '1' });
    const home = tempFolder('user');
    // Root may read anything, so it hands the repository and a copy of the CLI to another user.
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    cpSync(dirname(CLI), join(home, 'dist'), { recursive: true });
    const run = (...args) => {
      if (user.uid) execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, repo.root, home]);
      const options = { ...user, cwd: repo.root, env: { ...process.env, HOME: home }, encoding: 'utf8' } as const;
      return JSON.parse(
        execFileSync(process.execPath, [join(home, 'dist/cli.js'), '--json', 'checkpoint', ...args], options),
      );
    };
    chmodSync(dirname(home), 0o711);
    run('create');
    repo.write({ a: '2', secret: '2', 'locked/x': '2', 'locked/y': '2', 'closed/x': '2', 'listed/x': '2' });
    const modes = { secret: 0, locked: 0o555, closed: 0, listed: 0o444 };
    for (const [name, mode] of Object.entries(modes)) chmodSync(repo.path(name), mode);
    try {
      assert.deepEqual(
        run('create')
          .skipped.map(({ path }) => path)
          .sort(),
        ['closed', 'listed/x', 'secret'],
      );
      const { written, deleted, kept } = run('restore', '1', '--yes');
      assert.deepEqual([written, deleted], [['a'], []]);
      assert.deepEqual(
        kept.map(({ path }) => path),
        ['closed', 'listed/x', 'locked/x', 'locked/y', 'secret'],
      );
    } finally {
      for (const name of Object.keys(modes)) chmodSync(repo.path(name), 0o755);
    }
  });
});
