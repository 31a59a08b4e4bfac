import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { smartRepo, turn } from '../support/milestones';
import { tempRepo, TestRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';
import { fetch, push, say, team, writeScript } from '../support/team';
import { runInGroup, type Invocation } from './support/kill';
import { assertSound, assertWorks } from './support/checks';
import { itInFull } from './support/sizes';

/** Git calls this hook while it holds the locks of the refs that it is about to change. */
const KILL_WHEN_LOCKED = '[ "$1" != prepared ] || kill -9 0';

const locksIn = (repo: TestRepo) =>
  readdirSync(repo.path('.git'), { recursive: true, encoding: 'utf8' }).filter((name) =>
    /^(?!cairn).*\.lock$|^packed-refs\.new$/.test(name),
  );

/** Variables under which `script` runs in place of one Git command. It finds the real Git in `$git`. */
function insteadOfGit(command: string, script: string) {
  const [folder, git] = [tempFolder(), execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim()];
  writeScript(folder, 'git', `git='${git}'\ncase " $* " in *" ${command} "*) ${script};; esac\nexec "$git" "$@"`);
  return { PATH: folder + delimiter + process.env.PATH };
}

function killedWhenLocked() {
  const hooks = tempFolder();
  writeScript(hooks, 'reference-transaction', KILL_WHEN_LOCKED);
  return { GIT_CONFIG_PARAMETERS: `'core.hooksPath=${hooks}'` };
}

async function killHolding(lock: string, repo: TestRepo, invocation: Invocation) {
  const { code, stderr } = await runInGroup(repo, invocation);
  assert.equal(code, null, stderr);
  assert.ok(locksIn(repo).includes(lock), String(locksIn(repo)));
}

/** The next command names the lock and leaves it, since it could be the user's. Once they delete it, all works. */
async function assertNames(lock: string, repo: TestRepo, args: string[], env: Record<string, string>) {
  await killHolding(lock, repo, { args, env });
  const theirs = () => locksIn(repo).filter((name) => !/^refs\/(checkpoints|points)\//.test(name));
  while (theirs().length > 0) {
    const left = theirs();
    const { code, stderr } = await runInGroup(repo, { args });
    const named = left.find((name) => stderr.includes(repo.path(`.git/${name}`)));
    assert.deepEqual([code, theirs()], [1, left], stderr);
    assert.match(stderr, /If none is running, delete that file/);
    assert.ok(named, stderr);
    rmSync(repo.path(`.git/${named}`));
  }
  await assertWorks(repo, { args });
  assert.deepEqual(locksIn(repo), []);
  assertSound(repo);
  repo.git('gc', '--quiet');
}

const setBack = (path: string, hours: number) => {
  const seconds = Date.now() / 1000 - hours * 3600;
  utimesSync(path, seconds, seconds);
};

describe('What a killed Git leaves', function () {
  this.timeout(180_000);

  before(function () {
    skipOnWindows(this, 'it needs process groups and a shell script in place of Git');
  });

  it('is named by the next milestone commit, after one that had locked the branch', async () => {
    const repo = smartRepo();
    await turn(repo);
    await assertNames('refs/heads/main.lock', repo, ['milestone', 'commit', '-m', 'Two'], killedWhenLocked());
  });

  itInFull('is named by the next fetch, after one that was pruning', async () => {
    const { ours, theirs, remote } = team();
    const tip = await say(theirs, 'one', 'First');
    await push(theirs);
    remote.git('update-ref', 'refs/points/heads/try', tip);
    await fetch(ours);
    ours.git('pack-refs', '--all');
    remote.git('update-ref', '-d', 'refs/points/heads/try');
    const prune = 'exec "$git" fetch --prune origin "+refs/points/heads/*:refs/points/remotes/origin/*"';
    await assertNames('packed-refs.lock', ours, ['fetch'], { ...killedWhenLocked(), ...insteadOfGit('fetch', prune) });
  });

  itInFull('is named by the next deletion of a Checkpoint', async () => {
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    repo.git('pack-refs', '--all');
    const env = { ...killedWhenLocked(), ...insteadOfGit('update-ref', 'exec "$git" update-ref --stdin') };
    await assertNames('packed-refs.lock', repo, ['checkpoint', 'delete', '1', '--yes'], env);
  });

  itInFull('is named by the next change of settings', async () => {
    const env = insteadOfGit('--replace-all', ': >.git/config.lock; kill -9 0');
    await assertNames('config.lock', tempRepo({ a: '1' }), ['milestone', 'init', '--mode', 'smart'], env);
  });

  itInFull('is named by the next restore of staging', async () => {
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    repo.write({ a: '2' });
    repo.git('add', 'a');
    const env = insteadOfGit('--index-info', '[ -n "$GIT_INDEX_FILE" ] || { : >.git/index.lock; kill -9 0; }');
    await assertNames('index.lock', repo, ['checkpoint', 'restore', '1', '--staged', '--yes'], env);
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  for (const [when, hours] of Object.entries({ before: 1, after: -1 })) {
    it(`stays when it is dated ${when} the killed command ran`, async () => {
      const repo = tempRepo({ a: '1' });
      const env = insteadOfGit('--replace-all', ': >.git/config.lock; kill -9 0');
      await killHolding('config.lock', repo, { args: ['milestone', 'init', '--mode', 'smart'], env });
      setBack(repo.path('.git/config.lock'), hours);
      assert.equal((await runInGroup(repo, { args: ['milestone', 'init', '--mode', 'smart'] })).code, 1);
      assert.deepEqual(locksIn(repo), ['config.lock']);
    });
  }

  it("is cleared after a day, and nothing of anyone else's", () => {
    const [repo, temporary] = [tempRepo({ a: '1' }), new TestRepo(tempFolder())];
    const crash = (ref: string) => {
      const { pid } = spawnSync('git', ['fast-import', '--done'], { cwd: repo.root, input: `reset ${ref}\n` });
      return repo.path(`.git/fast_import_crash_${pid}`);
    };
    const file = (place: TestRepo, name: string, content = '') => {
      place.write({ [name]: content });
      return place.path(name);
    };
    const ours = [
      crash('refs/cairn-import'),
      file(repo, '.git/objects/pack/pack-1.keep', 'fetch-pack 12 on laptop\n'),
      file(repo, '.git/cairn/turns/.one.json.12-abc.tmp'),
      join(file(repo, '.git/cairn/checkpoints.lock.12-abc/owner'), '..'),
      join(file(temporary, 'cairn-scratch-AbC123/object'), '..'),
    ];
    const others = [
      crash('refs/heads/imported'),
      file(repo, '.git/objects/pack/pack-2.keep'),
      file(temporary, 'cairn-backup'),
    ];
    for (const path of [...ours, ...others]) setBack(path, 25);
    const recent = crash('refs/cairn-import');
    cairnJson(repo, ['checkpoint', 'prune'], { env: { TMPDIR: temporary.root } });
    assert.deepEqual([...ours, ...others, recent].filter(existsSync), [...others, recent]);
  });
});
