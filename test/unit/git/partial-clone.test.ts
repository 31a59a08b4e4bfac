import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { diffCheckpoints, listFileVersions } from '../../../core/checkpoints/compare';
import { applyRestore } from '../../../core/checkpoints/restore/apply';
import { planRevert } from '../../../core/history/revert';
import { whyLine } from '../../../core/history/blame';
import { readPointFile, readPoints } from '../../../core/points/log';
import { searchPoints } from '../../../core/points/search';
import { listPoints } from '../../../core/workflows/overview';
import { openReader } from '../../../core/workflows/reader/read';
import { applyRewind, planRewind } from '../../../core/workflows/resume';
import { readStatus } from '../../../core/workflows/status';
import { inWorktree, load, publishedProject, saveWith } from '../../support/carried';
import { tempFolder } from '../../support/environment';
import { TestRepo } from '../../support/repo';
import { skipOnWindows } from '../../support/skip';
import { fetch, MASTER, push, say, writeScript } from '../../support/team';
import { dropCheckpoints, turnIn } from '../../support/turns';

const version = (text: string) => ({
  'app.ts': `${text} app\n`,
  'lib.ts': `${text} lib\n`,
  'far/a.ts': `${text} far\n`,
});

describe('A partial clone', () => {
  let remote: TestRepo;
  let old: string, savepoint: string, committedTurn: string, uncommittedTurn: string;

  before(async function () {
    skipOnWindows(this, 'its remote is a POSIX shell script');
    const project = publishedProject(version('old'));
    const { ours } = project;
    remote = project.remote;
    remote.git('config', 'uploadpack.allowFilter', 'true');
    remote.git('config', 'uploadpack.allowAnySHA1InWant', 'true');
    old = ours.git('rev-parse', 'HEAD');
    await saveWith(ours, { 'draft.ts': 'draft\n' });
    savepoint = ours.git('rev-parse', MASTER);
    await push(ours, { withFiles: true });
    ours.write({ 'draft.ts': null, '.savepoint': null });
    committedTurn = await turnIn(ours, 'Renew', version('new'));
    ours.commit();
    uncommittedTurn = await turnIn(ours, 'Try something', { 'app.ts': 'never committed\n' });
    await say(ours, 'two', 'Look at the wombat');
    await push(ours);
    ours.git('push', '--quiet', 'origin', 'main');
  });

  /** `connections` counts those to the remote since it was last called. */
  function clone(filter = 'blob:none', ...flags: string[]) {
    const repo = new TestRepo(tempFolder('partial'));
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
    remote.git(
      'clone',
      '--quiet',
      `--filter=${filter}`,
      ...identity,
      ...flags,
      pathToFileURL(remote.root).href,
      repo.root,
    );
    const server = writeScript(tempFolder(), 'upload-pack', 'printf . >> "$0.log"; exec git upload-pack "$@"');
    repo.git('config', 'remote.origin.uploadpack', server);
    writeFileSync(`${server}.log`, '');
    const connections = () => {
      const { length } = readFileSync(`${server}.log`);
      writeFileSync(`${server}.log`, '');
      return length;
    };
    return { repo, connections };
  }

  it('takes a Checkpoint of new files without asking the remote for them', async () => {
    const { repo, connections } = clone();
    const files = Object.fromEntries(
      Array.from({ length: 40 }, (_, at) => [`new/${at}`, randomBytes(6000).toString('hex')]),
    );
    repo.write(files);
    const { id } = await repo.checkpoint();
    assert.equal(connections(), 0);
    assert.equal(repo.git('show', `${id}:new/39`), files['new/39']);
  });

  for (const filter of ['blob:none', 'tree:0']) {
    it(`gets Points whole, and then reads and saves offline, with ${filter}`, async () => {
      const { repo, connections } = clone(filter);
      const { damaged, files } = await fetch(repo);
      assert.deepEqual({ damaged, files }, { damaged: [], files: 1 });
      // Checking the published files takes the trees under them, which a treeless clone may lack.
      assert.ok(connections() <= (filter === 'blob:none' ? 1 : 2));

      const opened = await repo.open();
      assert.match(await readPointFile(opened, savepoint, 'savepoint/SAVEPOINT.md'), /Round totals/);
      assert.equal((await listPoints(opened, {})).length, 4);
      assert.equal((await searchPoints(opened, { text: 'wombat' })).matches.length, 1);
      assert.equal((await whyLine(opened, { file: 'lib.ts', line: 1 }))?.point, committedTurn);
      for (const turn of [committedTurn, uncommittedTurn]) assert.ok((await openReader(opened, turn)).filesMissing);
      await saveWith(repo, { 'app.ts': 'mine\n' });
      assert.equal((await load(repo)).state, 'ready');
      assert.deepEqual((await readStatus(opened)).problems, []);
      assert.equal(connections(), 0);
    });
  }

  it('completes Points that came through the filter before', async () => {
    const { repo } = clone();
    repo.git('fetch', '--quiet', 'origin', `${MASTER}:${MASTER}`);
    await fetch(repo);
    assert.match(await readPointFile(await repo.open(), savepoint, 'savepoint/SAVEPOINT.md'), /Round totals/);
  });

  it('records a turn that stages files which were never downloaded', async () => {
    const { repo, connections } = clone('blob:none', '--sparse');
    const before = await repo.checkpoint();
    const point = await turnIn(repo, 'Go back', () => {
      repo.git('update-index', '--cacheinfo', `100644,${remote.git('rev-parse', `${old}:far/a.ts`)},far/a.ts`);
      repo.git('update-index', '--skip-worktree', 'far/a.ts');
      repo.write({ 'app.ts': 'new app\nmore\n' });
    });
    const opened = await repo.open();
    const [{ manifest }] = await readPoints(opened, [point]);
    assert.deepEqual(
      manifest.changes.files.map(({ path, hunks }) => [path, hunks.length]),
      [
        ['app.ts', 1],
        ['far/a.ts', 0],
      ],
    );
    await saveWith(repo);
    assert.equal((await load(repo)).state, 'ready');
    assert.deepEqual(await listFileVersions(opened, 'far/a.ts'), []);
    await assert.rejects(diffCheckpoints(opened, before.id, undefined, { patch: true }), { code: 'not-downloaded' });
    assert.equal(connections(), 0);
  });

  it('downloads what a rewind, a new worktree or a revert needs, each in one go', async () => {
    const ways = {
      async rewind(repo: TestRepo) {
        await applyRewind(await repo.open(), await planRewind(await repo.open(), savepoint, 'back'), { next: true });
        return repo;
      },
      worktree: async (repo: TestRepo) => (await inWorktree(repo, { points: [savepoint] })).side,
      async revert(repo: TestRepo) {
        await applyRestore(await repo.open(), await planRevert(await repo.open(), committedTurn));
        return repo;
      },
    };
    for (const [name, goBack] of Object.entries(ways)) {
      const { repo, connections } = clone();
      await fetch(repo);
      connections();
      const place = await goBack(repo);
      assert.deepEqual(
        Object.keys(version('old')).map((path) => place.read(path)),
        Object.values(version('old')),
        name,
      );
      assert.equal(connections(), 1, name);
    }
  });

  it('never asks the remote for a version that was not committed', async () => {
    const { repo, connections } = clone();
    const point = await turnIn(repo, 'Write a secret plan', { 'plan.md': 'Only here\n' });
    dropCheckpoints(repo);
    connections();
    await assert.rejects(planRevert(await repo.open(), point), { code: 'turn-files-gone' });
    assert.equal(connections(), 0);
  });
});
