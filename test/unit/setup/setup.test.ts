import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { recordFailure, recordSuccess } from '../../../core/recording/activity';
import { agentStatuses } from '../../../core/setup/connections';
import { skillPart } from '../../../core/setup/parts';
import { applySetup, planSetup } from '../../../core/setup/plan';
import { SETUP_AGENTS } from '../../../core/setup/settings';
import { tempFolder } from '../../support/environment';
import { tempRepo, TestRepo } from '../../support/repo';

const contents = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, encoding: 'utf8' })
      .filter((name) => !/^\.(git|cairn)\b/.test(name))
      .map((name) => [name, statSync(join(root, name)).isFile() ? readFileSync(join(root, name), 'latin1') : null]),
  );

describe('setting up agents', () => {
  const environment = { ...process.env };
  let home, installation;

  beforeEach(() => {
    home = new TestRepo(tempFolder("it's home"));
    process.env.HOME = process.env.USERPROFILE = home.root;
    const program = new TestRepo(tempFolder());
    program.write({ 'cli.js': 'console.log(...process.argv.slice(2), require("fs").readFileSync(0, "utf8"));' });
    installation = { node: process.execPath, cli: program.path('cli.js'), version: '1.0.0' };
  });

  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
    Object.assign(process.env, environment);
  });

  async function setUp(options = {}, repo = undefined) {
    const plan = await planSetup(await repo?.open(), {
      agents: SETUP_AGENTS,
      scope: repo ? 'repo' : 'user',
      ...options,
    });
    await applySetup(plan, installation);
    return plan;
  }

  for (const scope of ['user', 'repo']) {
    it(`twice gives the same bytes, and removal the original ones (${scope})`, async () => {
      const repo = scope === 'repo' ? tempRepo() : undefined;
      const place = repo ?? home;
      place.write({
        '.claude/settings.json':
          '\uFEFF{\r\n  // mine\r\n  "hooks": { "Stop": [{ "hooks": [{ "command": "say" }] }] }\r\n}',
        '.gemini/settings.json': '{"hooks": {}}',
        '.codex/config.toml': 'model = "x"  # mine\n',
      });
      mkdirSync(place.path('.agents'));
      const original = contents(place.root);
      assert.deepEqual((await setUp({}, repo)).skipped, []);
      assert.deepEqual((await setUp({}, repo)).files, []);
      for (const path of [home.root, place.root]) assert.ok(!JSON.stringify(contents(place.root)).includes(path));
      await setUp({ remove: true }, repo);
      assert.deepEqual(contents(place.root), original);
    });
  }

  it('leaves a malformed file alone, names it, and goes on with the others', async () => {
    home.write({ '.claude/settings.json': '{"a": ', '.gemini/settings.json': Buffer.from('\uFEFF{}', 'utf16le') });
    const { skipped } = await setUp();
    assert.deepEqual(
      skipped.map(({ path, code }) => [path, code]),
      ['.claude', '.gemini'].map((folder) => [home.path(`${folder}/settings.json`), 'malformed']),
    );
    assert.equal(home.read('.claude/settings.json'), '{"a": ');
    assert.ok(home.exists('.codex/hooks.json'));
  });

  it('writes nothing once a file has changed since the plan', async () => {
    const plan = await planSetup(undefined, { agents: SETUP_AGENTS });
    home.write({ '.gemini/settings.json': '{}' });
    await assert.rejects(applySetup(plan, installation), { code: 'stale-plan' });
    assert.deepEqual(readdirSync(home.root), ['.gemini']);
  });

  it('keeps the skill and MCP entry that a connected agent shares', async () => {
    const repo = tempRepo();
    await setUp({}, repo);
    await setUp({ agents: ['copilot', 'codex'], remove: true }, repo);
    assert.ok(repo.exists('.agents/skills/cairn/SKILL.md') && repo.exists('.mcp.json') && !repo.exists('.github'));
    await setUp({ remove: true }, repo);
    assert.deepEqual(contents(repo.root), {});
  });

  it("removes a teammate's set-up from a checkout with CRLF", async () => {
    const repo = tempRepo();
    await setUp({}, repo);
    const copy = tempRepo();
    const files = Object.entries(contents(repo.root)).filter(([, text]) => text !== null);
    copy.write(Object.fromEntries(files.map(([name]) => [name, repo.read(name).replaceAll('\n', '\r\n')])));
    assert.deepEqual((await setUp({}, copy)).files, []);
    await setUp({ remove: true }, copy);
    assert.deepEqual(contents(copy.root), {});
  });

  it("neither replaces nor removes a command that is somebody else's, or one that was edited", async () => {
    home.write({ '.claude/commands/checkpoint/list.md': 'theirs', '.claude/skills/savepoint/SKILL.md': 'theirs' });
    await setUp({ agents: ['claude'] });
    const edited = `${home.read('.claude/skills/cairn/SKILL.md')}Be brief.\n`;
    home.write({ '.claude/skills/cairn/SKILL.md': edited });
    const { skipped } = await setUp({ agents: ['claude'] });
    assert.deepEqual(
      skipped.map(({ code }) => code),
      ['edited', 'foreign', 'foreign'],
    );
    assert.ok(!home.exists('.claude/commands/savepoint.md'));
    await setUp({ remove: true });
    assert.equal(home.read('.claude/commands/checkpoint/list.md'), 'theirs');
    assert.equal(home.read('.claude/skills/cairn/SKILL.md'), edited);
  });

  it('updates the unedited skill of another version', async () => {
    await setUp({ agents: ['gemini'] });
    home.write({ '.agents/skills/cairn/SKILL.md': home.read('.gemini/commands/savepoint.toml') });
    await setUp({ agents: ['gemini'] });
    assert.equal(home.read('.agents/skills/cairn/SKILL.md'), skillPart('').add(null, {}));
    assert.match(parseToml(home.read('.gemini/commands/checkpoint/create.toml')).prompt, /\{\{args\}\}/);
  });

  it("finds the installed agents, and honours each one's home override", async () => {
    process.env.PATH = '';
    await assert.rejects(planSetup(undefined), { code: 'no-agents' });
    const moved = new TestRepo(tempFolder());
    moved.write({ 'a/x': '', 'b/x': '', 'c/.gemini/x': '', 'd/x': '' });
    const [a, b, c, d] = [...'abcd'].map((name) => moved.path(name));
    Object.assign(process.env, { CLAUDE_CONFIG_DIR: a, CODEX_HOME: b, GEMINI_CLI_HOME: c, COPILOT_HOME: d });
    await setUp({ agents: undefined });
    for (const name of ['a/.claude.json', 'b/hooks.json', 'c/.gemini/settings.json', 'd/hooks/cairn.json']) {
      assert.ok(moved.exists(name), name);
    }
    assert.deepEqual(readdirSync(home.root).sort(), ['.agents', '.cairn']);
  });

  it('says per agent where it is connected, what it last did, and what is amiss', async () => {
    const repo = tempRepo();
    const opened = await repo.open();
    await setUp({ agents: ['claude', 'copilot'] });
    await setUp({ agents: ['claude'] }, repo);
    await recordSuccess(opened, 'vscode');
    await recordFailure(opened, 'claude', 'stop', new Error('No room.'));
    const [claude, codex, , copilot] = await agentStatuses(opened);
    assert.deepEqual([claude.scopes, claude.problem, claude.failure.message], [['user', 'repo'], null, 'No room.']);
    assert.deepEqual([codex.connected, codex.recordedAt], [false, null]);
    assert.ok(copilot.recordedAt);
    repo.write({ '.claude/settings.json': repo.read('.claude/settings.json').replace('"Stop"', '"Off"') });
    assert.match((await agentStatuses(opened))[0].problem, /no hook for Stop/);
    rmSync(installation.cli);
    assert.match((await agentStatuses(opened))[0].problem, /launcher/);
  });

  (process.platform === 'win32' ? describe.skip : describe)('on a POSIX system', () => {
    it("writes through the user's link, and keeps the file's mode", async () => {
      home.write({ 'dotfiles/claude.json': '{}\n', '.claude/x': '' });
      chmodSync(home.path('dotfiles/claude.json'), 0o640);
      symlinkSync('../dotfiles/claude.json', home.path('.claude/settings.json'));
      await setUp();
      assert.match(home.read('dotfiles/claude.json'), /hook stop/);
      await setUp({ remove: true });
      assert.ok(lstatSync(home.path('.claude/settings.json')).isSymbolicLink());
      assert.equal(statSync(home.path('dotfiles/claude.json')).mode & 0o777, 0o640);
      assert.equal(home.read('dotfiles/claude.json'), '{}\n');
    });

    it('follows no link of a repository out of its worktree', async () => {
      const repo = tempRepo();
      home.write({ 'outside/mcp.json': '{}' });
      symlinkSync(home.path('outside'), repo.path('.claude'));
      symlinkSync(home.path('outside/mcp.json'), repo.path('.mcp.json'));
      symlinkSync(home.path('outside/absent'), repo.path('.gemini'));
      symlinkSync('.git', repo.path('.github'));
      const { skipped } = await setUp({}, repo);
      assert.deepEqual([...new Set(skipped.map(({ code }) => code))], ['outside-worktree', 'broken-link']);
      assert.deepEqual(contents(home.path('outside')), { 'mcp.json': '{}' });
      assert.ok(!repo.exists('.git/hooks/cairn.json') && repo.exists('.codex/hooks.json'));
    });

    it('installs commands that need no PATH, and hooks that exit 0 without the launcher', async () => {
      await setUp();
      const run = (command, args) => {
        const { status, stdout } = spawnSync(command, args, { env: { HOME: home.root, PATH: '/none' }, input: '{}' });
        return [status, String(stdout)];
      };
      const { command } = JSON.parse(home.read('.codex/hooks.json')).hooks.Stop[0].hooks[0];
      // Codex's approval, and removal, both depend on these very bytes.
      assert.equal(command, '[ ! -x "$HOME/.cairn/bin/cairn" ] || "$HOME/.cairn/bin/cairn" hook stop || true');
      assert.deepEqual(run('/bin/sh', ['-c', command]), [0, 'hook stop {}\n']);
      const server = JSON.parse(home.read('.claude.json')).mcpServers.cairn;
      assert.deepEqual(run(server.command, server.args), [0, 'mcp {}\n']);
      rmSync(home.path('.cairn'), { recursive: true });
      assert.deepEqual(run('/bin/sh', ['-c', command]), [0, '']);
    });
  });
});
