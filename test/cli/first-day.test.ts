import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { updateLauncher } from '../../core/setup/launcher';
import { cairn, cairnAtTerminal, cairnJson, CLI } from '../support/cli';
import { tempFolder, useFreshHome } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { CART, projectWithPast, standInAgent } from '../support/past';
import { tempRepo, TestRepo } from '../support/repo';
import { skipBecause } from '../support/skip';
import { ClaudeTranscript } from '../support/transcripts/claude';

const home = () => new TestRepo(process.env.HOME);
const contentsOf = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .map((entry) => ({ entry, path: join(entry.parentPath, entry.name) }))
    .map(({ entry, path }) => [path, entry.isFile() && readFileSync(path, 'utf8')])
    .sort();
const refsOf = (repo) => repo.git('for-each-ref', '--format=%(refname)').split('\n');

function check(repo) {
  const { code, stdout } = cairn(repo, ['status', '--check', '--json']);
  const { problems } = JSON.parse(stdout);
  assert.equal(code, problems.length > 0 ? 1 : 0);
  return problems.map((problem) => `${problem.code}: ${problem.message} ${problem.hint}`).join('\n');
}

describe('the first day, at a terminal', () => {
  useFreshHome();
  before(function () {
    if (process.platform !== 'linux') skipBecause(this, "it needs util-linux's script");
  });

  it('goes from set-up to another agent, with no stash, branch name or id typed', () => {
    const { repo } = projectWithPast();
    const codex = standInAgent('codex');
    const { code, screen } = cairnAtTerminal(repo, ['setup'], ['y', 'y', 'y', 'y'], codex);
    assert.equal(code, 0, screen);
    assert.match(
      screen,
      /Connecting Claude Code, Codex, and Gemini CLI[^]*Connect\?[^]*Git hook[^]*Follow the Git branch[^]*3 past Sessions[^]*Imported 4 turns from 3 Sessions[^]*Try next:[^]*cairn search[^]*cairn resume --in codex/,
    );
    assert.equal(repo.git('config', 'cairn.followGitBranch'), 'true');

    assert.match(cairn(repo, ['search', 'discount code']).stdout, /Let customers enter a discount code/);
    assert.match(cairn(repo, ['why', 'src/money.js:2']).stdout, /Written by Codex[^]*banker's rounding/);

    repo.git('switch', '-qc', 'refunds');
    const agent = new HookedClaude(repo);
    assert.equal(agent.fire('start', { source: 'startup' }), undefined);
    agent.turn('Add refunds', { 'src/refund.js': 'export const refund = () => {};\n' });
    agent.turn('Never refund shipping', { 'src/cart.js': `${CART}// Shipping is not refunded.\n` });
    agent.turn('Now test partial refunds', { 'refund.test.js': 'test();\n' }, 'Two cases are still to be written.');
    agent.fire('end');
    assert.equal(check(repo), '');

    const told = new HookedClaude(repo).fire('start', { source: 'startup' }).hookSpecificOutput.additionalContext;
    assert.match(told, /^\[cairn\] This Git branch has earlier work.*`cairn resume`[^\n]*$/);

    assert.equal(cairn(repo, ['resume', '--in', 'codex'], codex).code, 0);
    assert.match(codex.folder.read('prompt'), /^Resume earlier work\. Cairn has given you a briefing/);
    assert.match(codex.folder.read('briefing'), /Two cases are still to be written[^]*Never refund shipping/);
    assert.doesNotMatch(codex.folder.read('briefing'), /banker/);
    assert.match(
      new HookedClaude(repo).fire('start', { source: 'startup' }).hookSpecificOutput.additionalContext,
      /Never refund shipping/,
    );
    assert.deepEqual(readdirSync(repo.path('.savepoint/briefings')), ['.gitignore']);
  });

  it('changes nothing on a no, and takes each offer by itself', () => {
    const { repo } = projectWithPast();
    const before = contentsOf(home().root);
    for (const answers of [['n'], [''], []]) assert.equal(cairnAtTerminal(repo, ['setup'], answers).code, 1);
    assert.deepEqual(contentsOf(home().root), before);

    assert.equal(cairnAtTerminal(repo, ['setup'], ['y', 'n', 'n', 'y']).code, 0);
    assert.deepEqual(
      [repo.exists('.git/hooks/post-commit'), repo.read('.git/config').includes('cairn')],
      [false, false],
    );
    const again = cairnAtTerminal(repo, ['setup'], ['y', 'n']).screen;
    assert.doesNotMatch(again, /Connect\?|Import/);
    assert.ok(repo.exists('.git/hooks/post-commit'));
  });

  it('asks before hooks that are there already begin to record', () => {
    const repo = tempRepo({ 'a.js': '' });
    const setup = ['setup', '--scope', 'repo', '--agent', 'claude'];
    cairnJson(repo, [...setup, '--apply']);
    rmSync(home().path('.cairn'), { recursive: true });
    const { code, screen } = cairnAtTerminal(repo, setup, ['n']);
    assert.deepEqual([code, screen.includes('Connect?'), home().exists('.cairn')], [1, true, false]);
  });

  it('asks nothing with --apply, and only connects', () => {
    const { repo } = projectWithPast();
    assert.doesNotMatch(cairnAtTerminal(repo, ['setup', '--apply'], []).screen, /\[y\/N\]/);
    assert.deepEqual(refsOf(repo), ['refs/heads/main']);
  });
});

describe('cairn resume --in', () => {
  useFreshHome();

  it("hands on a Session that no hook recorded, and ends with the agent's exit code", () => {
    const repo = tempRepo({ 'a.js': '' });
    new ClaudeTranscript(home().root, repo.root).turn('Split the parser', 'The lexer is out.');
    const gemini = standInAgent('gemini', 3);
    assert.equal(cairn(repo, ['resume', '--in', 'gemini'], gemini).code, 3);
    assert.match(gemini.folder.read('prompt'), /^\S+\nResume earlier work\. For the briefing, read \.savepoint/);
    assert.match(gemini.folder.read('briefing'), /The lexer is out/);
  });

  it('leaves nothing waiting when the agent is missing, or there is no work', () => {
    const repo = tempRepo({ 'a.js': '' });
    assert.match(
      cairn(repo, ['resume', '--in', 'codex'], standInAgent('codex')).stderr,
      /nothing to continue[^]*cairn import/,
    );
    new HookedClaude(repo).turn('Split the parser');
    const { code, stderr } = cairn(repo, ['resume', '--in', 'copilot']);
    assert.deepEqual([code, /no "copilot" on the PATH[^]*npm install/.test(stderr)], [1, true]);
    assert.equal(cairnJson(repo, ['status']).nextSession, null);
  });
});

describe('cairn status --check', () => {
  useFreshHome();

  function connected() {
    const { repo } = projectWithPast();
    cairnJson(repo, ['setup', '--apply', '--agent', 'claude', 'codex']);
    cairnJson(repo, ['hooks', 'install']);
    assert.equal(check(repo), '');
    return repo;
  }

  it('says when nothing is connected', () => {
    assert.match(check(tempRepo()), /^not-connected: .*`cairn setup`/);
  });

  it('finds each broken link, and its fix mends it', () => {
    const repo = connected();
    chmodSync(home().path('.cairn/bin/cairn'), 0o644);
    assert.match(check(repo), /^launcher: .*`cairn setup`\.$/);
    cairnJson(repo, ['setup', '--apply', '--agent', 'claude']);

    home().write({ '.codex/hooks.json': null });
    assert.match(check(repo), /^agent-hooks: Codex does not record.*`cairn setup --agent codex --apply`\.$/);
    cairnJson(repo, ['setup', '--agent', 'codex', '--apply']);

    repo.write({ '.git/hooks/post-commit': '#!/bin/sh\n' });
    assert.match(check(repo), /^git-hook: .*removed or replaced.*`cairn hooks install`\.$/);
    cairnJson(repo, ['hooks', 'install']);

    new ClaudeTranscript(home().root, repo.root).turn('No hook ran', 'Done.');
    assert.match(check(repo), /^not-recorded: Claude Code Session \w+ grew .*restart it.*`cairn import`\.$/);
    cairnJson(repo, ['import']);

    repo.write({ '.git/cairn/spans.json': '{' });
    assert.match(check(repo), /^damaged-state: .*spans\.json.*Delete it/);
    repo.write({ '.git/cairn/spans.json': null });
    assert.equal(check(repo), '');

    const settings = JSON.parse(home().read('.claude/settings.json'));
    home().write({ '.claude/settings.json': JSON.stringify({ ...settings, disableAllHooks: true }) });
    assert.match(
      cairn(repo, ['status', '--check']).stdout,
      /PROBLEM +Claude Code does not record.*\n +Take "disableAllHooks" out/,
    );
  });

  it('takes no turn from before set-up for a missed one, although its Session is opened again', () => {
    const repo = connected();
    const old = Object.assign(new ClaudeTranscript(home().root, repo.root), { daysAgo: 5 }).turn('Long ago', 'Done.');
    Object.assign(old, { daysAgo: 0 }).prompt('<command-name>/exit</command-name>');
    assert.equal(check(repo), '');
  });

  it('takes neither a turn under way nor a deliberate removal for a problem', () => {
    const repo = connected();
    const agent = new HookedClaude(repo);
    agent.prompt('Still going');
    agent.edit({ 'b.js': '' });
    cairnJson(repo, ['setup', '--remove', '--apply', '--agent', 'codex']);
    cairnJson(repo, ['hooks', 'uninstall']);
    assert.equal(check(repo), '');
  });
});

describe('cairn uninstall', () => {
  useFreshHome();

  it('previews, then leaves the home folder as it was, and no repository recording', async () => {
    const { repo } = projectWithPast();
    const [other, shared] = [
      tempRepo({ 'a.js': '' }),
      tempRepo({ 'a.js': '' }, { config: { 'core.hooksPath': 'hooks' } }),
    ];
    const sessions = [other, shared].map((each) =>
      new ClaudeTranscript(home().root, each.root).prompt('Edit').write('a.js', 'a'),
    );
    const before = contentsOf(home().root);
    cairnJson(repo, ['setup', '--apply']);
    cairnJson(repo, ['setup', '--apply', '--scope', 'repo']);
    for (const each of [repo, other, shared]) cairnJson(each, ['hooks', 'install', '--shared']);
    cairnJson(repo, ['import']);

    const [connected, plan] = [contentsOf(home().root), cairnJson(repo, ['uninstall', '--dry-run'])];
    assert.equal(cairn(repo, ['uninstall']).code, 1);
    assert.deepEqual(contentsOf(home().root), connected);
    assert.deepEqual(cairnJson(repo, ['uninstall', '--yes']), plan);
    assert.deepEqual(contentsOf(home().root), before);
    assert.match(plan.kept.join('\n'), /hooks\/post-commit, which may be shared[^]*4 Points/);
    assert.deepEqual([repo.git('status', '--porcelain'), readdirSync(other.path('.git/hooks'))], ['', []]);
    assert.equal(cairnJson(repo, ['log', '--all']).length, 4);

    // As an editor that still has the extension does when it starts.
    await updateLauncher({ node: process.execPath, cli: CLI, version: '0.1.0' });
    shared.commit({ 'a.js': 'a' });
    const payload = { session_id: sessions[1].id, transcript_path: sessions[1].path, cwd: shared.root };
    // It may exit before its input is written, so only its status counts.
    const hook = spawnSync(home().path('.cairn/bin/cairn'), ['hook', 'stop'], { input: JSON.stringify(payload) });
    assert.equal(hook.status, 0);
    assert.deepEqual(refsOf(shared), ['refs/heads/main']);
  });

  it("takes a submodule's hook out, and is not stopped by a repository that Git cannot open", () => {
    const [repo, broken] = [tempRepo({ 'a.js': '' }), tempRepo({ 'a.js': '' })];
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', broken.root, 'lib');
    for (const each of [new TestRepo(repo.path('lib')), broken]) cairnJson(each, ['hooks', 'install']);
    broken.write({ '.git/config': '[core' });
    const { code, stdout, stderr } = cairn(broken, ['uninstall', '--yes']);
    assert.equal(code, 0, stderr);
    assert.match(stdout, /Kept:\n.*which cannot be opened/);
    assert.deepEqual([repo.exists('.git/modules/lib/hooks/post-commit'), home().exists('.cairn')], [false, false]);
  });

  it("with --delete-history removes every worktree's traces, and none of the user's work", () => {
    const repo = tempRepo({ 'a.js': 'one\n' });
    const linked = new TestRepo(join(tempFolder(), 'linked'));
    repo.git('worktree', 'add', '-q', linked.root);
    cairnJson(repo, ['setup', '--apply', '--agent', 'claude', '--follow-git-branch']);
    for (const each of [repo, linked]) {
      new HookedClaude(each).turn('Change it', { 'a.js': 'two\n' });
      cairn(each, ['save', '--next-action', 'Test it']);
      assert.ok(each.exists('.savepoint/SAVEPOINT.md'));
    }
    repo.git('pack-refs', '--all');
    cairnJson(linked, ['uninstall', '--delete-history', '--yes']);
    assert.deepEqual(refsOf(repo), ['refs/heads/linked', 'refs/heads/main']);
    assert.deepEqual(
      contentsOf(repo.path('.git')).filter(([path]) => /\.git.*cairn/.test(path)),
      [],
    );
    assert.doesNotMatch(repo.read('.git/config'), /cairn/);
    for (const each of [repo, linked])
      assert.deepEqual([each.exists('.savepoint'), each.read('a.js')], [false, 'two\n']);
    assert.deepEqual(cairnJson(repo, ['uninstall', '--delete-history']), { removed: [], kept: [] });
  });
});
