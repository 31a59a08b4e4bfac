import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { applyForget } from '../../../core/forget/apply';
import { planForget } from '../../../core/forget/plan';
import { openCatalog, pointsOfSessions } from '../../../core/points/catalog';
import { listPointIds } from '../../../core/points/events';
import { relinkCommits } from '../../../core/points/links';
import { searchPoints } from '../../../core/points/search';
import { appendPoint } from '../../../core/points/store';
import { prompt, writeHistory } from '../../support/history';
import { tempRepo, type TestRepo } from '../../support/repo';

const [CATALOG, WORDS] = ['.git/cairn/shared/cache/catalog', '.git/cairn/shared/cache/words'];

async function assertWhole(repo: TestRepo) {
  const catalog = await openCatalog(await repo.open());
  assert.deepEqual(catalog.rows.map(catalog.idOf).sort(), (await listPointIds(await repo.open())).sort());
}

async function longHistory() {
  const repo = tempRepo({ a: '' });
  const said = {
    7: 'Why does the **wombat** `dig`?',
    8: 'Почему ВОМБАТ',
    9: '袋熊为什么挖洞',
    10: 'นี่คือ**วอมแบต**',
    11: 'GROẞE 10 k\u2126',
  };
  const sketches = Array.from({ length: 400 }, (_, at) => ({ events: [prompt(said[at] ?? `Request ${at}`)] }));
  return { repo, ids: await writeHistory(await repo.open(), sketches) };
}

describe('the caches by which Points are found', () => {
  it('hold every Point and no other, as refs are added, moved, rewritten and deleted', async () => {
    const repo = tempRepo({ a: '' });
    const ids = await writeHistory(await repo.open(), [{}, {}, { branch: 'master' }, { parents: [0], branch: 'side' }]);
    const changes = [
      () => undefined,
      async () => appendPoint(await repo.open(), { kind: 'stash', title: 'New', git: {}, events: [] }),
      () => repo.git('update-ref', 'refs/points/remotes/origin/old', ids[1]),
      () => repo.git('update-ref', '-d', 'refs/points/heads/side'),
      () => repo.git('update-ref', 'refs/points/heads/master', ids[3]),
      () => repo.write({ [CATALOG]: Buffer.from(repo.read(CATALOG)).fill(7, 200, 204) }),
      () => repo.write({ '.git/cairn': null }),
    ];
    for (const change of changes) {
      await change();
      await assertWhole(repo);
    }
  });

  it('put Points that arrive late in their place by time', async () => {
    const repo = tempRepo({ a: '' });
    const ids = await writeHistory(await repo.open(), [
      {},
      { branch: 'theirs' },
      { minute: 60, parents: [0], branch: 'master' },
    ]);
    repo.git('update-ref', '-d', 'refs/points/heads/theirs');
    await openCatalog(await repo.open());
    repo.git('update-ref', 'refs/points/remotes/origin/theirs', ids[1]);
    const catalog = await openCatalog(await repo.open());
    assert.deepEqual(catalog.rows.map(catalog.idOf), ids.toReversed());
  });

  it('take up a Point that could not be read at first', async () => {
    const repo = tempRepo({ a: '' });
    const [id] = await writeHistory(await repo.open(), [{}]);
    const blob = repo.git('rev-parse', `${id}:manifest.json`).trim();
    const [place, aside] = [`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`, 'aside'].map((path) =>
      join(repo.root, path),
    );
    const count = async () => (await pointsOfSessions(await repo.open(), ['claude/session-0'])).length;
    renameSync(place, aside);
    assert.equal(await count(), 0);
    renameSync(aside, place);
    assert.equal(await count(), 1);
  });

  it('are not built from a long history by a hook, and show progress to whoever builds them', async () => {
    const { repo } = await longHistory();
    assert.ok((await openCatalog({ ...(await repo.open()), isHook: true })).isPartial);
    assert.equal(repo.exists(CATALOG), false);
    const heard = [];
    const points = await pointsOfSessions({ ...(await repo.open()), onProgress: (done) => heard.push(done) }, [
      'claude/session-0',
    ]);
    assert.deepEqual([points.length, heard.slice(0, 2)], [50, [100, 200]]);
    assert.equal((await openCatalog({ ...(await repo.open()), isHook: true })).isPartial, false);
  });

  it('are not needed for a hook to follow the rewrite of a commit that many Points came after', async () => {
    const repo = tempRepo({ a: '' });
    const commit = repo.git('rev-parse', 'HEAD').trim();
    const made = Number(repo.git('log', '-1', '--format=%ct'));
    const createdAt = new Date(1000 * made).toISOString();
    const sketches = Array.from({ length: 302 }, (_, at) => ({
      events: [],
      manifest: { createdAt, git: at === 0 ? { commit } : {} },
    }));
    await writeHistory(await repo.open(), sketches);
    assert.equal(await relinkCommits({ ...(await repo.open()), isHook: true }, [[commit, 'a'.repeat(40)]]), 1);
    assert.equal(repo.exists(CATALOG), false);
  });

  it("let Git pack refs and order the history, unless the user's settings say no", async () => {
    for (const setting of [undefined, 'maintenance.auto', 'gc.auto']) {
      const { repo } = await longHistory();
      if (setting) repo.git('config', setting, '0');
      await openCatalog(await repo.open());
      assert.deepEqual(
        [repo.exists('.git/packed-refs'), repo.exists('.git/objects/info/commit-graphs')],
        [!setting, !setting],
      );
    }
  });

  it('hide no match from a search, and are emptied by forget', async () => {
    const { repo, ids } = await longHistory();
    const found = async (text) =>
      (await searchPoints(await repo.open(), { text })).matches.map(({ point }) => ids.indexOf(point));
    for (const [text, at] of Object.entries({
      'the WOMBAT dig': 7,
      omba: 7,
      'почему вомб': 8,
      为什么: 9,
      'quest 399': 399,
      'the\u3000wombat': 7,
      คือวอมแบต: 10,
      große: 11,
      '10 kω': 11,
    }))
      assert.deepEqual(await found(text), [at], text);
    assert.ok(repo.exists(WORDS));
    await applyForget(await repo.open(), await planForget(await repo.open(), `${ids[7]}:1`));
    assert.deepEqual([repo.exists(CATALOG), repo.exists(WORDS), await found('wombat')], [false, false, []]);
  });
});
