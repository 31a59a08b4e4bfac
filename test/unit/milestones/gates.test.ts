import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beginObserving, finishObserving } from '../../../core/evidence/observe';
import { tempFolder } from '../../support/environment';
import { commit, expectBlockers, POLICY, smartRepo, status, stop, turn, writeScript } from '../../support/milestones';
import { tempRepo } from '../../support/repo';
import { fakePrivateKey, fakeToken } from '../../support/secrets';
import { skipOnWindows } from '../../support/skip';

const MB = 1024 * 1024;

async function withPath(path: string, action: () => Promise<unknown>) {
  const { PATH } = process.env;
  process.env.PATH = path;
  await action().finally(() => (process.env.PATH = PATH));
}

describe('milestone gates', () => {
  it('no-baseline and no-changes: pass only once a turn has changed something', async () => {
    const repo = smartRepo();
    await expectBlockers(repo, 'no-baseline');
    await turn(repo, { 'app.txt': 'one\n' });
    await expectBlockers(repo, 'no-changes');
    repo.write({ 'app.txt': null });
    assert.deepEqual((await expectBlockers(repo)).paths, ['app.txt']);
  });

  it('reports every blocker at once, and stores nothing', async () => {
    const repo = tempRepo({ 'app.txt': 'one\n' });
    await turn(repo, { 'a.json': '{ \n' }, 'Do NOT commit');
    const before = repo.git('count-objects', '-v');
    await expectBlockers(repo, 'mode-off', 'opted-out', 'whitespace a.json:1', 'invalid-json a.json:2');
    assert.equal(repo.git('count-objects', '-v'), before);
  });

  for (const [prompt, ...blockers] of [
    ['DON’T COMMIT it', 'opted-out'],
    ['改好，不要提交', 'opted-out'],
    ['Do commit'],
  ]) {
    it(`opted-out: "${prompt}"`, async () => {
      const repo = smartRepo();
      await turn(repo, undefined, prompt);
      await expectBlockers(repo, ...blockers);
    });
  }

  it('dirty-baseline: refuses earlier changes, or when relaxed only a file changed twice', async () => {
    for (const relaxed of [false, true]) {
      const repo = smartRepo({ [POLICY]: JSON.stringify({ require_clean_baseline: !relaxed }) });
      repo.write({ 'mine.txt': 'draft\n' });
      await turn(repo);
      const { paths } = await expectBlockers(repo, ...(relaxed ? [] : ['dirty-baseline mine.txt']));
      assert.deepEqual(paths, ['app.txt']);
      repo.write({ 'mine.txt': 'more\n' });
      await expectBlockers(repo, 'dirty-baseline mine.txt');
    }
  });

  it("dirty-baseline: a Session's blocked work is committed with its fix, however many turns that takes", async () => {
    const repo = smartRepo();
    const agent = await turn(repo, { 'app.txt': 'two\n', 'a.json': '{ \n' });
    await stop(agent);
    await stop(await turn(repo, { 'a.json': '{\n' }, 'Fix the whitespace', agent));
    await expectBlockers(repo, 'invalid-json a.json:2');
    assert.match((await stop(await turn(repo, { 'a.json': '{}\n' }, 'Fix the JSON', agent))).reason, /2 files/);
    assert.deepEqual((await commit(repo)).paths, ['a.json', 'app.txt']);
    await turn(repo, { 'app.txt': 'three\n' }, 'Go on', agent);
    assert.deepEqual((await expectBlockers(repo)).paths, ['app.txt']);
  });

  for (const [what, prompt, edits, isSameSession] of [
    ["a person's edit came between", 'Add it', { 'a.json': '{"mine"\n' }, true],
    ['it was not to be committed', 'Add it, but do not commit', {}, true],
    ["it is another Session's", 'Add it', {}, false],
  ] as const) {
    it(`dirty-baseline: blocked work stays out when ${what}`, async () => {
      const repo = smartRepo();
      const agent = await turn(repo, { 'a.json': '{\n' }, prompt);
      await stop(agent);
      repo.write(edits);
      await turn(repo, { 'a.json': '{}\n' }, 'Fix it', isSameSession ? agent : undefined);
      await expectBlockers(repo, 'dirty-baseline a.json');
    });
  }

  it('head-moved: refuses another branch or commit, but not coming back', async () => {
    const repo = smartRepo();
    await turn(repo);
    repo.git('switch', '-qc', 'other');
    await expectBlockers(repo, 'head-moved');
    repo.git('switch', '-q', 'main');
    await expectBlockers(repo);
    repo.git('commit', '--allow-empty', '-m', 'Meanwhile');
    await expectBlockers(repo, 'head-moved');
  });

  it('staged-changes: refuses staged content, but not an intent to add', async () => {
    const repo = smartRepo();
    await turn(repo, { 'new.txt': 'new\n' });
    repo.git('add', '-N', 'new.txt');
    await expectBlockers(repo);
    repo.git('add', 'new.txt');
    await expectBlockers(repo, 'staged-changes new.txt');
  });

  it('conflicts and git-operation: refuse during a merge or bisect, but not after', async () => {
    const repo = smartRepo();
    repo.git('switch', '-qc', 'other');
    repo.commit({ 'app.txt': 'theirs\n' });
    repo.git('switch', '-q', 'main');
    repo.commit({ 'app.txt': 'ours\n' });
    await turn(repo, { 'new.txt': 'new\n' });
    assert.throws(() => repo.git('merge', 'other'));
    repo.write({ 'app.txt': 'ours\n' });
    await expectBlockers(repo, 'conflicts app.txt', 'git-operation');
    repo.git('add', 'app.txt');
    repo.git('merge', '--abort');
    await expectBlockers(repo);
    repo.git('bisect', 'start');
    await expectBlockers(repo, 'git-operation');
  });

  it('other-session-active: refuses an overlapping turn, but not one that had ended', async () => {
    const repo = smartRepo();
    await stop(await turn(repo, {}));
    const first = await turn(repo);
    await expectBlockers(repo);
    await stop(await turn(repo, {}));
    const { blockers, session } = await status(repo, { session: first.id });
    assert.deepEqual([session?.id, blockers.map(({ code }) => code)], [first.id, ['other-session-active']]);
  });

  it('path-denied: a path must pass both policies, and the policy file must stay', async () => {
    const policy = { allow_paths: ['src/*', 'docs/*'], deny_paths: ['*.lock'], other: 1 };
    const repo = smartRepo({ [POLICY]: JSON.stringify(policy) }, { 'cairn.milestoneAllow': '*[!d]' });
    await turn(repo, { 'src/deep/a.locks': 'a\n' });
    await expectBlockers(repo);
    repo.write({ 'src/deep/a.lock': 'a\n', 'docs/a.md': 'a\n', 'app.txt': null });
    await expectBlockers(repo, 'path-denied src/deep/a.lock', 'path-denied app.txt docs/a.md');
    repo.write({ [POLICY]: null, 'docs/a.md': null });
    await expectBlockers(repo, `path-denied ${POLICY}`);
  });

  it('path-denied: refuses a nested repository', async () => {
    const repo = smartRepo();
    await turn(repo);
    repo.git('clone', '-q', '.', 'nested');
    assert.deepEqual((await expectBlockers(repo, 'path-denied nested')).paths, ['app.txt']);
  });

  it('secret: refuses added credentials and secret files, but not old lines or templates', async () => {
    const old = `${fakeToken()}\n`;
    const repo = smartRepo({ 'app.txt': old, '.gitattributes': '* -diff\n' });
    await turn(repo, { 'app.txt': `first\n${old}`, '.env.example': 'KEY=\n' });
    await expectBlockers(repo);
    const token = fakeToken();
    repo.write({ 'app.txt': `${old}a\n${token}\n`, '.env': 'A=1\n', 'notes.txt': fakePrivateKey().pem });
    const { blockers } = await status(repo);
    assert.deepEqual(
      blockers.map(({ code, paths }) => [code, ...paths]),
      [
        ['secret', '.env'],
        ['secret', 'app.txt', 'notes.txt'],
      ],
    );
    assert.equal(blockers[1].places[0].line, 3);
    assert.ok(!JSON.stringify(blockers).includes(token));
  });

  it('large-file: refuses one byte over 20 MB, whether or not a Checkpoint holds it', async () => {
    const repo = smartRepo();
    await turn(repo, { 'data.bin': Buffer.alloc(20 * MB) });
    await expectBlockers(repo);
    repo.write({ 'data.bin': Buffer.alloc(20 * MB + 1) });
    await expectBlockers(repo, 'large-file data.bin');
    repo.git('config', 'cairn.maxFileSize', '30m');
    await expectBlockers(repo, 'large-file data.bin');
  });

  it('whitespace: refuses new faults, but not old ones or CRLF', async () => {
    const repo = smartRepo({ 'app.txt': 'old \n' });
    await turn(repo, { 'app.txt': 'old \nnew\n', 'dos.txt': 'line\r\n' });
    await expectBlockers(repo);
    repo.write({ 'app.txt': 'old \nnew \n', 'é b.txt': '<<<<<<< ours\n' });
    await expectBlockers(repo, 'whitespace app.txt:2 é b.txt:1');
  });

  it('invalid-json: allows comments only where their readers do', async () => {
    const repo = smartRepo();
    const commented = '{\n// why\n"a": 1,\n}\n';
    await turn(repo, { 'tsconfig.json': commented, '.vscode/settings.json': commented, 'a.json': '\ufeff{}\r\n' });
    await expectBlockers(repo);
    repo.write({ 'package.json': commented, 'tsconfig.json': '{"a"}\n' });
    await expectBlockers(repo, 'invalid-json package.json:2 tsconfig.json:1');
  });

  it('invalid-json: refuses bytes that are not UTF-8', async () => {
    const repo = smartRepo();
    await turn(repo, { 'a.json': '["café \ufffd"]\n' });
    await expectBlockers(repo);
    repo.write({ 'a.json': Buffer.from('["café"]\n', 'latin1') });
    const { blockers } = await expectBlockers(repo, 'invalid-json a.json');
    assert.equal(blockers[0].places[0].detail, 'not UTF-8');
  });

  it("invalid-python: parses without running the file, or the repository's interpreter", async function () {
    const repo = smartRepo();
    const trace = join(tempFolder(), 'ran');
    writeScript(repo, 'bin/python3', `touch "${trace}"`);
    repo.commit();
    await turn(repo, { 'json.py': `open(${JSON.stringify(trace)}, 'w')\n` });
    await withPath([repo.path('bin'), process.env.PATH].join(delimiter), async () => {
      if ((await expectBlockers(repo)).notes.length > 0) this.skip();
      repo.write({ 'bad.py': 'x = 1\ndef f(:\n' });
      await expectBlockers(repo, 'invalid-python bad.py:2');
    });
    assert.ok(!existsSync(trace));
  });

  it('invalid-python: says so when there is no interpreter', async function () {
    skipOnWindows(this, 'Git does not start through a link');
    const [repo, bin] = [smartRepo(), tempFolder()];
    symlinkSync(join(repo.git('--exec-path'), 'git'), join(bin, 'git'));
    await turn(repo, { 'bad.py': 'def f(:\n' });
    await withPath(bin, async () => assert.match((await expectBlockers(repo)).notes.join(), /not checked.*bad\.py/));
  });

  it("validation-failed: only a command's own later pass, or a change of files, clears its failure", async () => {
    const repo = smartRepo();
    const run = async (command: string, code: number) =>
      finishObserving(await repo.open(), await beginObserving(await repo.open(), command, 'run'), code);
    await turn(repo);
    await run('./check', 1);
    await run('npm test', 0);
    await expectBlockers(repo, 'validation-failed');
    await run('./check', 0);
    await expectBlockers(repo);
    await run('./check', 1);
    repo.write({ 'app.txt': 'three\n' });
    assert.match(
      (await expectBlockers(repo)).notes.join(),
      /^The last run of `\.\/check` failed, and was not repeated/,
    );
    await run('./check', 0);
    repo.write({ 'app.txt': 'four\n' });
    assert.deepEqual((await expectBlockers(repo)).notes, []);
  });

  it('validation-failed: sees a failure that is only in the transcript', async () => {
    const repo = smartRepo();
    const agent = await turn(repo);
    agent.transcript.bash('npm test', 'failing', 1);
    await expectBlockers(repo, 'validation-failed');
    repo.write({ 'notes.txt': 'unrelated\n' });
    agent.transcript.bash('./write-notes');
    assert.match((await stop(agent)).reason, /The last run of `npm test` failed/);
  });

  it('never commits a file that the user hid from Git', async () => {
    const repo = smartRepo({ 'a.cfg': 'a\n', 'b.cfg': 'b\n' });
    repo.git('update-index', '--assume-unchanged', 'a.cfg');
    repo.git('update-index', '--skip-worktree', 'b.cfg');
    repo.write({ 'a.cfg': 'mine\n' });
    await turn(repo, { 'app.txt': 'two\n', 'b.cfg': 'local\n' });
    assert.match((await commit(repo)).notes.join(), /b\.cfg is left out/);
    assert.equal(repo.git('diff', '--name-only', 'HEAD~', 'HEAD'), 'app.txt');
    assert.equal(repo.git('ls-files', '-v'), 'h a.cfg\nH app.txt\nS b.cfg');
  });
});
