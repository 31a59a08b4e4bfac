import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { listRemoteBranches } from '../../../core/sharing/remotes';
import { fetch, forge, MASTER, push, refsOf, say, team, titles } from '../../support/team';

const outcomes = ({ branches }) => Object.fromEntries(branches.map(({ name, outcome }) => [name, outcome]));

describe('fetching Points', () => {
  it('creates, fast-forwards, names a divergence, and joins on request', async () => {
    const { ours, theirs } = team();
    await say(theirs, 'two', 'First');
    await push(theirs);
    assert.deepEqual(outcomes(await fetch(ours)), { master: 'created' });
    await say(theirs, 'two', 'Second');
    await push(theirs);
    assert.deepEqual(outcomes(await fetch(ours)), { master: 'fast-forwarded' });
    await say(ours, 'one', 'Ours');
    const own = await say(ours, 'one', 'Ours again');
    assert.deepEqual(outcomes(await fetch(ours)), { master: 'ahead' });
    const tip = await say(theirs, 'two', 'Third');
    await push(theirs);
    assert.deepEqual(outcomes(await fetch(ours)), { master: 'diverged' });
    assert.deepEqual(await listRemoteBranches(await ours.open()), [
      { remote: 'origin', name: 'master', tip, local: { ahead: 2, behind: 1 } },
    ]);
    assert.deepEqual(outcomes(await fetch(ours, { join: true })), { master: 'joined' });
    const { kind, parents } = JSON.parse(ours.git('show', `${MASTER}:manifest.json`));
    assert.deepEqual([kind, parents], ['join', [own, tip]]);
  });

  it('changes no other ref, and prunes only what it fetched', async () => {
    const { ours, theirs, remote } = team();
    const tip = await say(theirs, 'two', 'First');
    await push(theirs);
    remote.git('update-ref', 'refs/tags/theirs', tip);
    ours.git('tag', 'ours');
    ours.git('config', 'fetch.pruneTags', 'true');
    ours.git('config', 'remote.origin.tagOpt', '--tags');
    ours.git('config', 'remote.origin.fetch', '+refs/*:refs/copy/*');
    await fetch(ours);
    assert.deepEqual(refsOf(ours), ['refs/heads/main', MASTER, 'refs/points/remotes/origin/master', 'refs/tags/ours']);
    assert.equal(ours.exists('.git/FETCH_HEAD'), false);
    remote.git('update-ref', '-d', MASTER);
    assert.deepEqual((await fetch(ours)).deleted, ['master']);
    assert.deepEqual(refsOf(ours), ['refs/heads/main', MASTER, 'refs/tags/ours']);
  });

  it('names damaged and oversized Points, and keeps the rest', async () => {
    const { ours, theirs } = team();
    const manifest = theirs.git('show', `${await say(theirs, 'two', 'Before')}:manifest.json`);
    const damaged = [
      forge(theirs, { 'manifest.json': '{', 'session.jsonl': '' }),
      forge(theirs, { 'manifest.json': manifest, 'session.jsonl': 'not JSON\n' }),
      forge(theirs, { 'manifest.json': manifest, 'session.jsonl': ' '.repeat(41 * 1024 * 1024) }),
    ];
    await say(theirs, 'two', 'After');
    await assert.rejects(push(theirs), { message: /too large to check/ });
    theirs.git('push', '--quiet', 'origin', MASTER);
    const result = await fetch(ours);
    assert.deepEqual(result.damaged.map(({ id }) => id).sort(), damaged.sort());
    assert.equal((await titles(ours))[0], 'After');
    await say(ours, 'one', 'Still able to push');
    assert.equal((await push(ours)).points, 1);
  });

  it('skips what is no Point branch', async () => {
    const { ours, theirs } = team();
    await say(theirs, 'two', 'Good');
    await say(theirs, 'two', 'Grafted', { branch: 'grafted', parents: [theirs.git('rev-parse', 'main')] });
    await say(ours, 'one', 'Ours', { branch: 'try' });
    const sources = {
      master: MASTER,
      'try/x': MASTER,
      '-x': MASTER,
      code: 'main',
      grafted: 'refs/points/heads/grafted',
      blob: theirs.git('rev-parse', 'main:app.ts'),
    };
    theirs.git(
      'push',
      '--quiet',
      'origin',
      ...Object.entries(sources).map(([name, from]) => `${from}:refs/points/heads/${name}`),
    );
    const result = await fetch(ours);
    assert.deepEqual(result.skipped.map(({ name }) => name).sort(), ['-x', 'blob', 'code', 'grafted', 'try/x']);
    assert.deepEqual(outcomes(result), { master: 'created' });
    assert.deepEqual((await titles(ours)).sort(), ['Good', 'Ours']);
  });

  it('gets past the lock of a fetch that was killed', async () => {
    const { ours, theirs } = team();
    await say(theirs, 'two', 'First');
    await push(theirs);
    const lock = '.git/refs/points/remotes/origin/master.lock';
    ours.write({ [lock]: '' });
    utimesSync(ours.path(lock), 1, 1);
    assert.deepEqual(outcomes(await fetch(ours)), { master: 'created' });
  });
});
