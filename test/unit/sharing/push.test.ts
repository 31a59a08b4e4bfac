import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { applyForget } from '../../../core/forget/apply';
import { planForget } from '../../../core/forget/plan';
import { withoutCredentials } from '../../../core/git/remotes';
import { wordAdvice } from '../../../core/platform/actions';
import type { CairnError } from '../../../core/platform/errors';
import { applyPush, needsConsent, planPush } from '../../../core/sharing/push';
import { tempFolder } from '../../support/environment';
import { fakeDatabaseUrl, fakePassword, fakeToken } from '../../support/secrets';
import {
  bareRemote,
  fetch,
  forge,
  MASTER,
  prompt,
  push,
  reachableText,
  refsOf,
  say,
  team,
  writeScript,
} from '../../support/team';

describe('pushing Points', () => {
  it('notes what the remote has when an earlier push was cut short after sending', async () => {
    const { ours } = team();
    for (const text of ['First', 'Second']) {
      const tip = await say(ours, 'one', text);
      ours.git('push', '--quiet', 'origin', MASTER);
      assert.equal((await push(ours)).upToDate, true);
      assert.equal(ours.git('rev-parse', 'refs/points/remotes/origin/master'), tip);
    }
  });

  it("sends the previewed tip and nothing else, whatever Git's settings ask for", async () => {
    const { ours, remote } = team();
    const tip = await say(ours, 'one', 'Shared');
    await say(ours, 'two', 'Kept here', { branch: 'side' });
    await ours.checkpoint();
    ours.git('tag', '-a', '-m', 'Tag', 'on-a-point', tip);
    ours.git('config', 'push.followTags', 'true');
    ours.git('config', 'push.recurseSubmodules', 'only');
    ours.git('config', 'remote.origin.mirror', 'true');
    ours.git('config', 'remote.origin.push', '+refs/*:refs/*');
    const plan = await planPush(await ours.open());
    await say(ours, 'one', 'Said after the preview');
    await applyPush(await ours.open(), plan);
    assert.deepEqual(refsOf(remote), [MASTER]);
    assert.equal(remote.git('rev-list', '--all'), tip);
    assert.equal(ours.git('rev-parse', 'refs/points/remotes/origin/master'), tip);
  });

  it('asks the place that it pushes to, and names it', async () => {
    const { ours, remote } = team();
    await say(ours, 'one', 'First');
    await push(ours);
    const other = bareRemote();
    ours.git('config', 'remote.origin.pushurl', other.root);
    const tip = await say(ours, 'one', 'Second');
    const plan = await push(ours);
    assert.deepEqual([plan.urls, plan.points, plan.sessions[0].isNew], [[other.root], 2, true]);
    assert.equal(other.git('rev-parse', MASTER), tip);
    assert.notEqual(remote.git('rev-parse', MASTER), tip);
  });

  it('shows a URL without its credentials', () => {
    const url = `https://me:${fakePassword()}@git.example.invalid/app.git?token=${fakeToken()}`;
    assert.equal(
      withoutCredentials(`cannot reach '${url}': no`),
      "cannot reach 'https://git.example.invalid/app.git': no",
    );
  });

  it('asks for consent to a Session only while the remote has none of it', async () => {
    const { ours, remote } = team();
    await say(ours, 'one', 'First');
    assert.equal(needsConsent(await push(ours)), true);
    await say(ours, 'one', 'Second');
    assert.equal(needsConsent(await push(ours)), false);
    assert.equal((await push(ours)).upToDate, true);
    remote.git('update-ref', '-d', MASTER);
    assert.equal(needsConsent(await push(ours)), true);
  });

  it('lists the ignored and outside files that a Session quotes', async () => {
    const { ours } = team();
    const outside = tempFolder();
    symlinkSync(outside, ours.path('link'), 'junction');
    const paths = [
      'app.ts',
      ours.path('private/deleted.txt'),
      `${outside}/notes`,
      '~/.netrc',
      'link/a',
      ':(odd)*',
      '.',
    ];
    await say(ours, 'one', 'Read', { events: [{ ...prompt('Read'), tool: { name: 'Read', paths } }] });
    assert.deepEqual((await planPush(await ours.open())).privateFiles, [
      { path: 'private/deleted.txt', reason: 'ignored' },
      { path: `${outside}/notes`, reason: 'outside' },
      { path: '~/.netrc', reason: 'outside' },
    ]);
  });

  it("takes another worktree's files for the repository's, by that worktree's ignore rules", async () => {
    const { ours } = team();
    const [sibling, nested] = [`${tempFolder()}/side`, ours.path('private/nested')];
    for (const root of [sibling, nested]) ours.git('worktree', 'add', '--quiet', '--detach', root);
    const paths = [`${sibling}/app.ts`, `${sibling}/private/key`, `${nested}/app.ts`, `${sibling}-not/app.ts`];
    const read = { id: 'read', role: 'assistant', type: 'tool_call', text: '', tool: { name: 'Read', paths } };
    await say(ours, 'one', 'Look around', { events: [read] });
    assert.deepEqual((await planPush(await ours.open())).privateFiles, [
      { path: 'private/key', reason: 'ignored' },
      { path: `${sibling}-not/app.ts`, reason: 'outside' },
    ]);
  });

  it('stops at a secret in an event, message, manifest or file, until each is forgotten', async () => {
    const { ours, remote } = team();
    const password = fakePassword();
    const url = fakeDatabaseUrl(password);
    const manifest = ours.git('show', `${await say(ours, 'one', 'Clean')}:manifest.json`);
    const clean = { 'manifest.json': manifest, 'session.jsonl': '' };
    const events = [prompt('Fine'), { ...prompt('Run'), tool: { name: 'Bash', command: `psql ${url}` } }];
    const expected = [
      `${forge(ours, { ...clean, 'session.jsonl': events.map((each) => `${JSON.stringify(each)}\n`).join('') })}:2`,
      `${forge(ours, clean, { message: url })}:0`,
      `${forge(ours, { ...clean, 'manifest.json': JSON.stringify({ ...JSON.parse(manifest), extra: [url] }) })}:0`,
      `${forge(ours, { ...clean, 'savepoint/details/db.md': url })}:0`,
    ];
    const found = async () => (await planPush(await ours.open())).secrets.map(({ address }) => address);
    assert.deepEqual((await found()).sort(), expected.sort());
    await assert.rejects(push(ours), (error: CairnError) => {
      return /cairn forget \w+:\d/.test(wordAdvice(error)) && !error.message.includes(password);
    });
    assert.deepEqual(refsOf(remote), []);
    for (let [address] = await found(), left = 4; address && left > 0; [address] = await found(), left--)
      await applyForget(await ours.open(), await planForget(await ours.open(), address));
    await push(ours);
    assert.ok(!reachableText(remote).includes(password));
  });

  it('takes no redaction marker for a secret, wherever a title is cut', async () => {
    const { ours } = team();
    for (let length = 98; length < 112; length++)
      await say(ours, 'one', `${'x'.repeat(length)} password=${fakePassword()} and more`);
    assert.deepEqual((await planPush(await ours.open())).secrets, []);
  });

  it('keeps to the chosen remote, even when that is down or removed', async () => {
    const { ours, remote } = team();
    ours.git('remote', 'add', 'private', bareRemote().root);
    await say(ours, 'one', 'First');
    await push(ours, { remote: 'private' });
    ours.git('remote', 'set-url', 'private', `${tempFolder()}/gone`);
    await assert.rejects(push(ours), { code: 'remote-failed', message: /private/ });
    ours.git('remote', 'remove', 'private');
    await assert.rejects(push(ours), { code: 'unknown-remote' });
    ours.git('push', '--quiet', 'origin', 'main');
    assert.deepEqual(refsOf(remote), ['refs/heads/main']);
  });

  it('tells the loser of a race how to continue from both', async () => {
    const { ours, theirs, remote } = team();
    const [own, other] = [await say(ours, 'one', 'Ours'), await say(theirs, 'two', 'Theirs')];
    const plan = await planPush(await ours.open());
    await push(theirs);
    await assert.rejects(applyPush(await ours.open(), plan), {
      code: 'branch-diverged',
      next: [{ action: 'fetch', remote: 'origin', join: true }],
    });
    await assert.rejects(push(ours), { code: 'branch-diverged' });
    assert.equal(remote.git('rev-parse', MASTER), other);
    await fetch(ours, { join: true });
    await push(ours);
    assert.equal(remote.git('log', '-1', '--format=%P', MASTER), `${own} ${other}`);
  });

  it('knows a race that is lost on the server', async () => {
    const { ours, theirs, remote } = team();
    await say(ours, 'one', 'Ours');
    const other = await say(theirs, 'two', 'Theirs', { branch: 'side' });
    await push(theirs, { branch: 'side' });
    writeScript(remote.path('hooks'), 'update', `git update-ref ${MASTER} ${other}`);
    await assert.rejects(push(ours), { code: 'branch-diverged' });
  });

  it("explains a refusal in the server's words", async () => {
    const { ours, remote } = team();
    await say(ours, 'one', 'First');
    writeScript(remote.path('hooks'), 'pre-receive', 'echo "Only refs/heads may be pushed" >&2; exit 1');
    const message =
      'origin refused the push:\nremote: Only refs/heads may be pushed\n[remote rejected] (pre-receive hook declined)';
    await assert.rejects(push(ours), { code: 'push-refused', message });
  });

  it('runs the pre-push hook unless told not to', async () => {
    const { ours, remote } = team();
    await say(ours, 'one', 'First');
    writeScript(ours.path('.git/hooks'), 'pre-push', 'git status --porcel && echo "Not to $1"; exit 1');
    await assert.rejects(push(ours), {
      code: 'push-failed',
      message: /Not to origin/,
      next: [{ action: 'skip-hooks', remote: 'origin', branch: 'master', withFiles: false }],
    });
    assert.deepEqual(refsOf(remote), []);
    await push(ours, { verify: false });
    assert.deepEqual(refsOf(remote), [MASTER]);
  });

  it('lets no name become an option', async () => {
    const { ours } = team();
    await say(ours, 'one', 'First');
    ours.git('config', 'remote.--mirror.url', bareRemote().root);
    await assert.rejects(push(ours, { remote: '--mirror' }), { code: 'unknown-remote' });
    await assert.rejects(fetch(ours, { remote: '--all' }), { code: 'unknown-remote' });
    await assert.rejects(push(ours, { branch: '--force' }), { code: 'unknown-branch' });
  });
});
