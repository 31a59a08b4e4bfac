import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { applyForget } from '../../../core/forget/apply';
import { planForget } from '../../../core/forget/plan';
import { filesOfPoint } from '../../../core/points/files';
import { describeFetch, describePush } from '../../../core/sharing/describe';
import { needsConsent, planPush, sendsNothing } from '../../../core/sharing/push';
import { applyRewind, planRewind } from '../../../core/workflows/resume';
import { inWorktree, load, objectsOf, publishedProject, saveWith, stashWith } from '../../support/carried';
import { tempFolder } from '../../support/environment';
import { TestRepo } from '../../support/repo';
import { fakeToken } from '../../support/secrets';
import { bareRemote, fetch, MASTER, push, refsOf, say, writeScript } from '../../support/team';

const withFiles = { withFiles: true };
const plan = async (repo) => planPush(await repo.open(), withFiles);
const pipe = (repo, args, input) => execFileSync('git', args, { cwd: repo.root, input }).toString().trim();
const blobOf = (repo, text) => pipe(repo, ['hash-object', '--stdin'], text);

describe('pushing with files', () => {
  it('sends no object but those of Points without the flag', async () => {
    const { ours, remote } = publishedProject();
    ours.commit({ 'unpushed.ts': 'unpushed' });
    await saveWith(ours, { 'app.ts': 'two\n' });
    const before = objectsOf(remote);
    await push(ours);
    const ofPoints = ours.git('rev-list', '--objects', '--no-object-names', MASTER).split('\n');
    assert.deepEqual(new Set(objectsOf(remote)), new Set([...before, ...ofPoints]));
    for (const text of ['two\n', 'unpushed']) assert.ok(!objectsOf(remote).includes(blobOf(ours, text)));
  });

  for (const cited of ['savepoint', 'manual']) {
    it(`sends what Git would commit, and no raw bytes, index or ${cited} Checkpoint`, async () => {
      const config = { 'filter.hide.clean': 'tr a-z A-Z', 'core.autocrlf': 'true', 'cairn.maxFileSize': '1k' };
      const start = { '.gitattributes': '*.vault filter=hide\n', 'app.ts': 'one\n', 'big.bin': 'small' };
      const { ours, remote } = publishedProject(start, { config });
      ours.write({ 'app.ts': 'only staged\n' });
      ours.git('add', 'app.ts');
      ours.write({ 'app.ts': 'two\r\n', 'a.vault': 'plain', 'big.bin': 'x'.repeat(2000) });
      if (cited === 'manual') await ours.checkpoint();
      await (cited === 'manual' ? stashWith(ours) : saveWith(ours));
      const { files } = await push(ours, withFiles);
      const sent = ['app.ts', 'a.vault', 'big.bin'].map((path) => remote.git('show', `${files?.ref}:${path}`));
      assert.deepEqual(sent, ['two', 'PLAIN', 'small']);
      assert.deepEqual(files?.leftOut, [{ path: 'big.bin', reason: 'larger than cairn.maxFileSize' }]);
      assert.equal(files.changedSince, false);
      const checkpoints = ours.git('rev-list', '--glob=refs/checkpoints/*', '^main').split('\n');
      assert.equal(checkpoints.length, 2);
      for (const id of [...checkpoints, ...['two\r\n', 'plain', 'only staged\n'].map((text) => blobOf(ours, text))])
        assert.ok(!objectsOf(remote).includes(id));
    });
  }

  for (const [sender, receiver, objectFormat] of [
    ['false', 'true', 'sha1'],
    ['true', 'input', 'sha256'],
  ]) {
    it(`loads without drift, from autocrlf=${sender} to ${receiver} with ${objectFormat}`, async () => {
      const start = { '.gitignore': '*.log\n', 'app.ts': 'one\n', 'old.ts': 'old\n' };
      const { ours, remote } = publishedProject(start, { objectFormat, config: { 'core.autocrlf': sender } });
      const theirs = remote.clone();
      theirs.git('config', 'core.autocrlf', receiver);
      ours.commit({ 'unpushed.ts': 'unpushed\n' });
      ours.write({ 'kept.log': 'forced\n' });
      ours.git('add', '--force', 'kept.log');
      await saveWith(ours, { 'app.ts': 'two\n', 'dos.txt': 'a\r\nb\r\n', 'old.ts': null });
      await push(ours, withFiles);
      assert.equal((await fetch(theirs)).files, 1);
      const { side } = await inWorktree(theirs);
      const report = await load(side);
      assert.deepEqual([report.reasons, report.drift], [[], []]);
      assert.equal(side.read('app.ts'), receiver === 'true' ? 'two\r\n' : 'two\n');
      assert.equal(side.git('rev-parse', 'HEAD'), ours.git('rev-parse', 'HEAD'));
      assert.equal(theirs.git('rev-list', '--count', '--glob=refs/points/*'), '1');
    });
  }

  it('previews files and unpushed commits, warns of later edits, and sends nothing twice', async () => {
    const { ours } = publishedProject({ 'app.ts': 'one', 'old.ts': 'old' });
    ours.commit({ 'lib.ts': 'lib' }, 'Add the library');
    await stashWith(ours, { 'app.ts': 'two', 'new.ts': 'new', 'old.ts': null });
    await push(ours);
    const first = await plan(ours);
    assert.ok(needsConsent(first));
    assert.match(
      describePush(first),
      /modified app.ts\n {2}added +new.ts\n {2}deleted +old.ts\n1 unpushed.*\n.*library$/,
    );
    ours.write({ 'app.ts': 'three' });
    assert.match(describePush(await push(ours, withFiles)), /have changed since/);
    assert.ok(sendsNothing(await plan(ours)));
  });

  it('stops at a secret that a file or commit adds, a .env or a key, and at none that was there', async () => {
    const [old, token] = [fakeToken(), fakeToken()];
    const { ours, remote } = publishedProject({ '.gitattributes': '*.ts -diff', 'app.ts': `${old}\n` });
    await stashWith(ours, { 'app.ts': `two\n${old}\n`, '.env.example': 'PORT=' });
    assert.deepEqual((await plan(ours)).files?.secrets, []);
    ours.commit({ 'gone.ts': token });
    ours.git('switch', '--quiet', '-c', 'side');
    ours.commit({ 'gone.ts': null }, `Drop ${token}`);
    ours.git('switch', '--quiet', 'main');
    ours.git('merge', '--quiet', '--no-ff', '--no-commit', 'side');
    ours.commit({ 'merged.ts': token });
    await stashWith(ours, { 'app.ts': `two\n${old}\n${token}\n`, 'api/.env': 'PORT=1', id_rsa: 'key' });
    const places = (await plan(ours)).files?.secrets.map(({ path, line }) => `${path}:${line}`);
    assert.deepEqual(places?.sort(), [
      'api/.env:null',
      'app.ts:3',
      'gone.ts:1',
      'id_rsa:null',
      'merged.ts:1',
      'null:1',
    ]);
    const before = objectsOf(remote);
    await assert.rejects(push(ours, withFiles), ({ message }) => /app.ts:3/.test(message) && !message.includes(token));
    assert.deepEqual(objectsOf(remote), before);
  });

  it('shows the pre-push hook the commit of the files, and says so when it stops only those', async () => {
    const { ours, remote } = publishedProject();
    await stashWith(ours, { 'app.ts': 'two' });
    writeScript(ours.path('.git/hooks'), 'pre-push', '! grep point-files > .git/seen');
    await assert.rejects(push(ours, withFiles), {
      code: 'push-failed',
      message: /has the Points, but not their files/,
    });
    assert.deepEqual(refsOf(remote), ['refs/heads/main', MASTER]);
    const { files } = await push(ours, { ...withFiles, verify: false });
    assert.match(readFileSync(ours.path('.git/seen'), 'utf8'), new RegExp(` ${files?.commit} ${files?.ref} 0+\n`));
  });

  it('commits as the user, and knows its own files on the remote whoever committed them', async () => {
    const { ours, remote } = publishedProject();
    const committer = ({ files }) => remote.git('log', '-1', '--format=%cn <%ce>', files.ref);
    ours.git('config', '--remove-section', 'user');
    await stashWith(ours, { 'app.ts': 'two\n' });
    assert.equal(committer(await push(ours, withFiles)), 'Cairn <cairn@localhost>');
    ours.git('config', 'user.name', 'Test');
    ours.git('config', 'committer.email', 'work@example.invalid');
    ours.git('prune');
    assert.ok(sendsNothing(await plan(ours)));

    await stashWith(ours, { 'app.ts': 'three\n' });
    assert.equal(committer(await push(ours, withFiles)), 'Test <work@example.invalid>');
    assert.equal(remote.git('log', '-1', '--format=%ce', MASTER), 'work@example.invalid');
    ours.git('config', 'user.name', 'Renamed');
    assert.ok(sendsNothing(await plan(ours)));
  });

  it('names a shallow clone as the cause, with a cure that works', async () => {
    const { ours, remote } = publishedProject();
    ours.commit({ 'app.ts': 'two\n' });
    const shallow = new TestRepo(tempFolder());
    remote.git('clone', '--quiet', '--depth=1', pathToFileURL(ours.root).href, shallow.root);
    shallow.git('remote', 'add', 'empty', bareRemote().root);
    await stashWith(shallow, { 'app.ts': 'three\n' });
    const options = { ...withFiles, remote: 'empty' };
    await assert.rejects(push(shallow, options), { code: 'push-refused', hint: /is shallow.*`git fetch --unshallow`/ });
    shallow.git('fetch', '--quiet', '--unshallow');
    assert.equal((await push(shallow, options)).files.upToDate, false);
  });

  it('never replaces files, and a fetch drops those that were deleted', async () => {
    const { ours, remote } = publishedProject();
    const [theirs, point] = [remote.clone(), await stashWith(ours, { 'app.ts': 'two' })];
    const { ref = '' } = (await push(ours, withFiles)).files ?? {};
    await fetch(theirs);
    remote.git('update-ref', ref, 'main');
    await assert.rejects(push(ours, withFiles), { code: 'files-differ' });
    ours.git('push', '--quiet', 'origin', '--delete', ref);
    assert.equal((await filesOfPoint(await theirs.open(), point))?.from, 'fetched');
    await fetch(theirs);
    assert.equal(await filesOfPoint(await theirs.open(), point), undefined);
  });

  it('finds the files after a join, and after forget gave the Point another id', async () => {
    const { ours, remote } = publishedProject();
    const theirs = remote.clone();
    await say(theirs, 'other', 'Pushed first');
    await push(theirs);
    const point = await stashWith(ours, { 'app.ts': 'two' });
    await fetch(ours, { join: true });
    await push(ours, withFiles);
    await fetch(theirs);
    await applyForget(await theirs.open(), await planForget(await theirs.open(), `${point}:1`));
    assert.notEqual(theirs.git('rev-parse', `${MASTER}^`), point);
    await applyRewind(await theirs.open(), await planRewind(await theirs.open(), 'master', 'retry'));
    assert.equal(theirs.read('app.ts'), 'two');
  });

  it('names and drops fetched refs that are not files, or not safe to write', async () => {
    const { ours, remote } = publishedProject();
    const blob = pipe(ours, ['hash-object', '-w', '--stdin'], 'text');
    const folder = pipe(ours, ['mktree'], `100644 blob ${blob}\tconfig\n`);
    const commitOf = (entries, format = 1) =>
      ours.git('commit-tree', '-m', `Files\n\nCairn-Files: {"format":${format}}`, pipe(ours, ['mktree'], entries));
    const bad = [
      blob,
      ours.git('rev-parse', 'main'),
      commitOf('', 2),
      commitOf(`040000 tree ${folder}\t.git\n`),
      commitOf(`040000 tree ${folder}\t..\n`),
      commitOf(`120000 blob ${blob}\ta\n040000 tree ${folder}\ta\n`),
    ];
    const refspecs = bad.map((id, at) => `${id}:refs/point-files/published/${String(at).repeat(40)}`);
    ours.git('push', '--quiet', 'origin', ...refspecs, `${commitOf('')}:refs/point-files/published/name`);
    const theirs = ours.clone();
    theirs.git('remote', 'set-url', 'origin', remote.root);
    const result = await fetch(theirs);
    assert.deepEqual([result.files, result.skipped.length], [0, 7]);
    assert.match(describeFetch(result), /format 2.*\.git\/config.*\.\.\/config.*a\/config.*not an id/s);
    assert.equal(theirs.git('for-each-ref', 'refs/point-files'), '');
  });
});
