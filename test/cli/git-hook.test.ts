import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readlinkSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commitLinks } from '../../core/points/links';
import { logPoints } from '../../core/points/log';
import { cairn, cairnJson, CLI } from '../support/cli';
import { tempFolder } from '../support/environment';
import { tempRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';
import { ClaudeTranscript } from '../support/transcripts/claude';

function project({ install = true } = {}) {
  const repo = tempRepo({ 'a.js': 'one', 'b.js': 'one' });
  if (install) cairnJson(repo, ['hooks', 'install']);
  const work = (files, session = new ClaudeTranscript(process.env.HOME, repo.root)) => {
    session.prompt(`Change ${Object.keys(files).join(' and ')}`);
    for (const [name, content] of Object.entries(files)) session.write(name, content);
    repo.write(files);
    return session.answer('Done.');
  };
  const points = async () => logPoints(await repo.open());
  const made = async () =>
    (await points()).map(({ kind, manifest }) => [kind, manifest.git.commit, manifest.source?.session]);
  const hook = (name, script) => {
    repo.write({ [name]: script });
    chmodSync(repo.path(name), 0o755);
  };
  return { repo, work, points, made, hook };
}

describe('the Git hook', () => {
  it('makes a commit Point for each Session that changed a committed path, and for no other', async () => {
    const { repo, work, made, points } = project();
    const first = work({ 'a.js': 'two' });
    const second = work({ 'b.js': 'two' });
    repo.git('commit', '-m', 'Change a', 'a.js');
    const commit = repo.git('rev-parse', 'HEAD');
    assert.deepEqual(await made(), [['commit', commit, first.id]]);
    assert.equal((await points())[0].title, 'Change a');
    assert.match(repo.git('show', 'refs/points/heads/master:session.jsonl'), /Change a\.js/);
    const next = repo.commit();
    assert.deepEqual((await made())[0], ['commit', next, second.id]);
  });

  it("makes nothing for a person's own commit, also right after a Session's", async () => {
    const { repo, work, made } = project();
    repo.commit({ 'b.js': 'by hand' });
    assert.deepEqual(await made(), []);
    work({ 'a.js': 'two' });
    repo.commit();
    repo.commit({ 'a.js': 'by hand' });
    assert.equal((await made()).length, 1);
  });

  it('does not credit an edit that was refused', async () => {
    const { repo, work, made } = project();
    const session = work({});
    session.result(session.call('Write', { file_path: repo.path('a.js'), content: '' }), 'Refused', 'Error', true);
    repo.commit({ 'a.js': 'by hand' });
    assert.deepEqual(await made(), []);
  });

  it('does not credit an edit that was committed before the hook was there', async () => {
    const { repo, work, made } = project({ install: false });
    work({ 'a.js': 'two' });
    execFileSync('git', ['commit', '-qam', 'Earlier'], {
      cwd: repo.root,
      env: { ...process.env, GIT_COMMITTER_DATE: new Date(Date.now() + 5000).toISOString() },
    });
    cairnJson(repo, ['hooks', 'install']);
    repo.commit({ 'a.js': 'by hand' });
    assert.deepEqual(await made(), []);
  });

  it('credits the Session that ran the commit, and one whose events were saved already', async () => {
    const { repo, work, made } = project();
    const author = work({ 'a.js': 'two' });
    cairnJson(repo, ['stash']);
    const committer = new ClaudeTranscript(process.env.HOME, repo.root).prompt('Commit it');
    const env = { ...process.env, CLAUDE_CODE_SESSION_ID: committer.id };
    execFileSync('git', ['commit', '-qam', 'Change a'], { cwd: repo.root, env });
    const commit = repo.git('rev-parse', 'HEAD');
    assert.deepEqual((await made()).slice(0, 2), [
      ['commit', commit, committer.id],
      ['commit', commit, author.id],
    ]);
  });

  it('follows an amend, a rebase and a squash, and shows a dropped commit as unlinked', async () => {
    const { repo, work, points } = project();
    const links = async () => {
      const all = await points();
      const found = await commitLinks(await repo.open(), all);
      return all.filter(({ kind }) => kind === 'commit').map(({ id }) => found.get(id));
    };
    const head = () => ({ commit: repo.git('rev-parse', 'HEAD'), linked: true });
    repo.git('switch', '-c', 'topic');
    work({ 'a.js': 'two' });
    repo.commit();
    repo.git('commit', '--amend', '-m', 'Better words');
    assert.deepEqual(await links(), [head()]);

    repo.git('switch', 'main');
    repo.commit({ 'c.js': 'upstream' });
    repo.git('rebase', 'main', 'topic');
    assert.deepEqual(await links(), [head()]);

    work({ 'b.js': 'two' });
    repo.commit({}, 'fixup! Better words');
    repo.git('-c', 'sequence.editor=true', 'rebase', '-i', '--autosquash', 'main');
    const squashed = head();
    assert.deepEqual(await links(), [squashed, squashed]);

    repo.git('reset', '--hard', 'main');
    assert.deepEqual((await links())[0], { ...squashed, linked: false });
  });

  it('keeps a failure for status, and lets the commit through', () => {
    const { repo, work } = project();
    work({ 'a.js': 'two' });
    repo.write({ '.git/cairn/shared/forgotten.json': '{' });
    repo.commit();
    assert.match(
      cairn(repo, ['status']).stdout,
      /Last failure \(post-commit, just now\): .*forgotten\.json is damaged/,
    );
  });

  it('leaves a shared hooks folder alone unless asked, and says why', async () => {
    const { repo, work, made, hook } = project({ install: false });
    repo.write({ '.husky/_/h': 'sh -e "${0%/*/*}/${0##*/}" "$@"', '.husky/post-commit': 'echo ran > .git/theirs\n' });
    hook('.husky/_/post-commit', '#!/bin/sh\n. "${0%/*}/h"\n');
    repo.commit();
    repo.git('config', 'core.hooksPath', '.husky/_');
    assert.match(cairn(repo, ['hooks', 'install']).stderr, /Husky runs the hooks in/);
    assert.match(cairnJson(repo, ['status']).gitHook.problem, /--shared/);
    assert.equal(repo.git('status', '--porcelain'), '');

    cairnJson(repo, ['hooks', 'install', '--shared']);
    assert.ok(!repo.read('.husky/post-commit').includes(process.env.HOME));
    work({ 'a.js': 'two' });
    repo.commit();
    assert.equal((await made()).length, 1);
    assert.equal(repo.read('.git/theirs'), 'ran\n');
  });

  it('works with a minimal PATH, after an upgrade, and does no harm once Cairn is gone', async function () {
    skipOnWindows(this, 'it finds Git through sh, and empties the environment');
    const { repo, work, made } = project({ install: false });
    const install = (cwd) => {
      const folder = tempFolder('version 1');
      cpSync(dirname(CLI), folder, { recursive: true });
      execFileSync(process.execPath, [join(folder, 'cli.js'), 'hooks', 'install'], { cwd });
      return folder;
    };
    const git = realpathSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim());
    const commit = (content) => {
      work({ 'a.js': content });
      execFileSync(git, ['commit', '-qam', content], {
        cwd: repo.root,
        env: { HOME: process.env.HOME, PATH: '/nowhere' },
      });
    };
    rmSync(join(process.env.HOME, '.cairn'), { recursive: true, force: true });
    const old = install(repo.root);
    const hook = repo.read('.git/hooks/post-commit');
    commit('two');
    rmSync(old, { recursive: true });
    const upgraded = install(tempRepo().root);
    commit('three');
    assert.equal((await made()).length, 2);
    assert.equal(repo.read('.git/hooks/post-commit'), hook);

    rmSync(upgraded, { recursive: true });
    commit('four');
    assert.match(cairnJson(repo, ['status']).gitHook.problem, /leads nowhere/);
    rmSync(join(process.env.HOME, '.cairn'), { recursive: true });
    commit('five');
    assert.equal(repo.git('log', '-1', '--format=%s'), 'five');
  });

  const THEIRS = {
    'a shell script': '#!/bin/sh -eu\n{ echo "${0##*/} $1"; cat; } > .git/seen\nexit 0\n',
    'another language': `#!${process.execPath}
      const { name } = require('./beside.json'), fs = require('fs');
      fs.writeFileSync('.git/seen', require('path').basename(process.argv[1]) + name + process.argv[2] + '\\n' + fs.readFileSync(0));`,
  };
  for (const [kind, script] of Object.entries(THEIRS)) {
    it(`runs the user's own hook in ${kind} with the same input, and gives it back`, async function () {
      skipOnWindows(this, 'a #! line cannot name a path of Windows');
      const { repo, work, made, hook } = project({ install: false });
      hook('.git/hooks/post-rewrite', script);
      repo.write({ '.git/hooks/beside.json': '{"name": " "}' });
      const before = [readdirSync(repo.path('.git/hooks')), script];
      cairnJson(repo, ['hooks', 'install']);
      cairnJson(repo, ['hooks', 'install']);
      work({ 'a.js': 'two' });
      const first = repo.commit();
      repo.git('commit', '--amend', '-m', 'Again');
      assert.equal(repo.read('.git/seen'), `post-rewrite amend\n${first} ${repo.git('rev-parse', 'HEAD')}\n`);
      assert.deepEqual(
        (await made()).map(([kind]) => kind),
        ['link', 'commit'],
      );
      cairnJson(repo, ['hooks', 'uninstall']);
      assert.deepEqual([readdirSync(repo.path('.git/hooks')), repo.read('.git/hooks/post-rewrite')], before);
      assert.ok(!repo.exists('.git/hooks.before-cairn'));
    });
  }

  it('never writes through a link to a tracked hook, nor switches on a hook that was off', function () {
    skipOnWindows(this, 'a hook is never off for its mode');
    const { repo, hook } = project({ install: false });
    hook('scripts/after', '#!/bin/sh\necho ran > .git/seen\n');
    repo.write({ '.git/hooks/post-rewrite': '#!/bin/sh\necho ran > .git/off\n' });
    repo.commit();
    symlinkSync('../../scripts/after', repo.path('.git/hooks/post-commit'));
    cairnJson(repo, ['hooks', 'install']);
    repo.git('commit', '--amend', '-m', 'Again');
    assert.deepEqual(
      [repo.git('status', '--porcelain'), repo.exists('.git/seen'), repo.exists('.git/off')],
      ['', true, false],
    );
    cairnJson(repo, ['hooks', 'uninstall']);
    assert.equal(readlinkSync(repo.path('.git/hooks/post-commit')), '../../scripts/after');
  });
});
