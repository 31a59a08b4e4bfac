import assert from 'node:assert/strict';
import { applyForget, describeForget } from '../../../core/forget/apply';
import { planForget } from '../../../core/forget/plan';
import { readEvents } from '../../../core/points/events';
import { readForgotten } from '../../../core/points/forgotten';
import { bindResume, readPendingResume } from '../../../core/recording/binding';
import { applyPush, planPush } from '../../../core/sharing/push';
import { fetch, forge, MASTER, prompt, push, reachableText, say, team, titles } from '../../support/team';

const PRIVATE = 'The merger with *Northwind* closes in May';

async function forget(repo, name) {
  const plan = await planForget(await repo.open(), name);
  return { plan, ...(await applyForget(await repo.open(), plan)) };
}

const texts = async (repo, id) => (await readEvents(await repo.open(), id)).map(({ text }) => text);
const manifestOf = (repo, id) => JSON.parse(repo.git('show', `${id}:manifest.json`));

describe('forgetting', () => {
  for (const format of ['sha1', 'sha256']) {
    it(`removes an event from titles, files and forks, and keeps line numbers (${format})`, async () => {
      const { ours } = team(format);
      const before = await say(ours, 'other', 'Unrelated', { events: [prompt('Same id', 'private')] });
      const events = [prompt('Hello'), prompt(PRIVATE, 'private'), prompt('Goodbye')];
      const point = await say(ours, 'one', PRIVATE, { events });
      await say(ours, 'fork', `${PRIVATE.slice(0, 30)}…`, { events, branch: 'fork' });
      await say(ours, 'one', 'Handoff', { files: { 'savepoint/SAVEPOINT.md': PRIVATE.replaceAll('*', '\\*') } });
      const { replaced, plan } = await forget(ours, `${point.slice(0, 8)}:2`);
      assert.ok(!reachableText(ours).includes('Northwind'));
      assert.deepEqual([plan.events, plan.titles.length, plan.files.length], [2, 2, 1]);
      assert.deepEqual(await texts(ours, replaced[point]), ['Hello', '[forgotten]', 'Goodbye']);
      assert.equal(ours.git('rev-parse', `${MASTER}~2`), before);
      assert.deepEqual(readForgotten(await ours.open()).events, ['claude/private']);
      ours.git('fsck', '--strict');
    });
  }

  it('counts titles only when one goes', async () => {
    const { ours } = team();
    const point = await say(ours, 'one', 'Hello', { events: [prompt('Hello'), prompt(PRIVATE, 'private')] });
    const preview = async (line) => describeForget(await planForget(await ours.open(), `${point}:${line}`));
    assert.match(await preview(1), /This removes 1 event and 1 title\./);
    assert.match(await preview(2), /This removes 1 event\./);
  });

  it('keeps authors, dates and unknown keys, and follows parents, resumes and notes', async () => {
    const { ours } = team();
    const first = await say(ours, 'one', PRIVATE);
    const second = await say(ours, 'two', 'Resumed', { resumedFrom: [first] });
    ours.git('config', 'user.name', 'Zoë');
    const note = { ...prompt('Wrong'), type: 'note', target: `${second}:1`, extra: 1 };
    const manifest = JSON.stringify({ ...manifestOf(ours, first), title: 'Note', source: null, future: { a: 1 } });
    const ref = 'refs/points/heads/notes';
    forge(ours, { 'manifest.json': manifest, 'session.jsonl': `${JSON.stringify(note)}\n` }, { ref });
    const people = () => [MASTER, ref].map((tip) => ours.git('log', '--format=%an %ae %aI %cn %ce %cI', tip));
    const before = people();
    ours.git('config', 'user.name', 'Another');
    const { replaced } = await forget(ours, `${first}:1`);
    assert.deepEqual(people(), before);
    const { parents, resumedFrom } = manifestOf(ours, MASTER);
    assert.deepEqual([parents, resumedFrom], [[replaced[first]], [replaced[first]]]);
    assert.deepEqual(manifestOf(ours, ref).future, { a: 1 });
    assert.deepEqual(JSON.parse(ours.git('show', `${ref}:session.jsonl`)), {
      ...note,
      target: `${replaced[second]}:1`,
    });
  });

  it('empties a Session, and what a fork copied from it, but keeps its position', async () => {
    const { ours } = team();
    const point = await say(ours, 'abc-1', PRIVATE, { files: { 'savepoint/SAVEPOINT.md': 'Northwind' } });
    await say(ours, 'abc-2', PRIVATE, { events: [prompt(PRIVATE), prompt('Its own')] });
    await assert.rejects(forget(ours, 'abc'), { code: 'ambiguous-session', hint: /claude\/abc-1/ });
    await assert.rejects(forget(ours, ''), { code: 'unknown-session' });
    const { replaced } = await forget(ours, 'claude/abc-1');
    assert.ok(!reachableText(ours).includes('Northwind'));
    assert.deepEqual(await texts(ours, replaced[point]), []);
    assert.deepEqual(await texts(ours, MASTER), ['[forgotten]', 'Its own']);
    assert.deepEqual(manifestOf(ours, replaced[point]).source.position, { offset: 7 });
    assert.deepEqual(readForgotten(await ours.open()).sessions, ['claude/abc-1']);
  });

  it('names the events that repeat the text', async () => {
    const { ours } = team();
    const point = await say(ours, 'one', 'Title', { events: [prompt(PRIVATE), prompt(`You said: ${PRIVATE}`)] });
    assert.deepEqual((await forget(ours, `${point}:1`)).plan.repeatedAt, [`${point}:2`]);
  });

  it('keeps it out of later fetches, and shows the way to a clean remote', async () => {
    const { ours, theirs, remote } = team();
    const point = await say(ours, 'one', PRIVATE);
    await say(ours, 'gone', 'Another regret');
    await push(ours);
    await fetch(theirs);
    await say(theirs, 'two', 'Built on it');
    await push(theirs);
    assert.deepEqual((await forget(ours, `${point}:1`)).pushedTo, ['origin/master']);
    assert.deepEqual((await forget(ours, 'go')).pushedTo, ['origin/master']);

    const { branches, withheld } = await fetch(ours, { join: true });
    assert.deepEqual([branches[0].outcome, withheld], ['fast-forwarded', ['master']]);
    assert.deepEqual(await titles(ours), ['Built on it', '[forgotten]', '[forgotten]']);
    assert.ok(!reachableText(ours).includes('Northwind'));

    await assert.rejects(push(ours), {
      code: 'remote-holds-forgotten',
      hint: /git push origin --delete refs\/points\/heads\/master/,
    });
    ours.git('push', '--quiet', 'origin', '--delete', MASTER);
    await push(ours);
    assert.ok(!reachableText(remote).includes('Northwind'));
  });

  it('keeps it out when a teammate pushes it back', async () => {
    const { ours, theirs } = team();
    await say(ours, 'one', PRIVATE);
    await push(ours);
    await fetch(theirs);
    await forget(ours, 'one');
    ours.git('push', '--quiet', 'origin', '--delete', MASTER);
    await push(ours);
    await fetch(theirs, { join: true });
    await push(theirs);
    const tip = ours.git('rev-parse', MASTER);
    await fetch(ours);
    assert.ok(!reachableText(ours).includes('Northwind'));
    assert.deepEqual([ours.git('log', '-1', '--format=%P', MASTER), manifestOf(ours, MASTER).parents], [tip, [tip]]);
  });

  it('points a pending resume at the replacement, and keeps the Session findable', async () => {
    const { ours } = team();
    const point = await say(ours, 'one', PRIVATE);
    await bindResume(await ours.open(), undefined, { points: [point], branch: 'master' });
    const { replaced } = await forget(ours, `${point}:1`);
    assert.deepEqual(readPendingResume(await ours.open())?.points, [replaced[point]]);
    const trailer = (id) => ours.git('log', '-1', '--format=%b', id);
    assert.match(trailer(point), /Cairn-Session/);
    assert.equal(trailer(MASTER), trailer(point));
  });

  it('lets neither an earlier preview nor an old id send it', async () => {
    const { ours } = team();
    const point = await say(ours, 'one', PRIVATE);
    const plan = await planPush(await ours.open());
    await forget(ours, 'one');
    await assert.rejects(applyPush(await ours.open(), plan), { code: 'branch-moved' });
    ours.git('update-ref', MASTER, point);
    await assert.rejects(push(ours), { code: 'forgotten-point' });
    await forget(ours, 'one');
    assert.equal((await push(ours)).points, 1);
  });
});
