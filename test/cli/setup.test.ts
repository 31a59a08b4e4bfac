import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SLASH_COMMANDS } from '../../core/setup/slash-commands';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { tempRepo, TestRepo } from '../support/repo';

function newHome() {
  const home = new TestRepo(tempFolder('home'));
  return { home, options: { env: { HOME: home.root, USERPROFILE: home.root } } };
}

describe('cairn setup', () => {
  it('previews outside a repository, without writing or showing a key', () => {
    const { home, options } = newHome();
    const key = `ghp_${'a1B2c3'.repeat(6)}`;
    home.write({ '.claude.json': `{\n  "token": "${key}"\n}\n` });
    const { code, stdout } = cairn(home, ['setup', '--agent', 'claude', '--agent', 'codex'], options);
    assert.equal(code, 0);
    assert.match(stdout, /change ~.\.claude\.json[^]*\+ {2}"mcpServers"[^]*Codex: .*approve[^]*Add --apply/);
    assert.ok(!(stdout + cairn(home, ['setup', '--agent', 'claude', '--json'], options).stdout).includes(key));
    assert.deepEqual(readdirSync(home.root), ['.claude.json']);
  });

  it('connects an agent, which status then shows', () => {
    const { options } = newHome();
    const repo = tempRepo({ 'a.txt': 'one' });
    assert.match(cairn(repo, ['status'], options).stdout, /Gemini CLI: not connected/);
    cairnJson(repo, ['setup', '--agent', 'gemini', '--scope', 'repo', '--apply'], options);
    assert.match(repo.read('.agents/skills/cairn/SKILL.md'), /^name: cairn$/m);
    assert.match(cairn(repo, ['status'], options).stdout, /Gemini CLI: connected \(repo\), nothing recorded yet/);
    cairnJson(repo, ['setup', '--scope', 'repo', '--remove', '--apply'], options);
    assert.ok(cairnJson(repo, ['status'], options).agents.every(({ connected }) => !connected));
  });

  it('exits 1 and names a malformed file', () => {
    const { home, options } = newHome();
    home.write({ '.codex/config.toml': 'model = ' });
    const { code, stderr } = cairn(home, ['setup', '--agent', 'codex', '--apply'], options);
    assert.equal(code, 1);
    assert.match(stderr, /config\.toml was left alone\. It is not valid TOML \(line 1\)/);
    assert.ok(home.exists('.codex/hooks.json'));
  });

  it('teaches agents a save that is ready the first time', () => {
    const skill = readFileSync(join(__dirname, '../../skills/cairn/SKILL.md'), 'utf8');
    for (const text of [skill, SLASH_COMMANDS.savepoint.prompt('')]) {
      const options = /`cairn save.*/.exec(text)[0].match(/--[a-z-]+/g);
      const args = options.flatMap((option) => (option.startsWith('--assert') ? option : [option, 'Round the total']));
      const repo = tempRepo({ 'a.txt': 'one' });
      cairn(repo, ['run', '--', 'git', 'diff', '--check']);
      assert.equal(cairnJson(repo, ['save', ...args]).resumeReady, true);
    }
  });

  it('teaches agents only commands and options that exist', () => {
    const skill = readFileSync(join(__dirname, '../../skills/cairn/SKILL.md'), 'utf8');
    const text = [skill, ...Object.values(SLASH_COMMANDS).map(({ prompt }) => prompt(''))].join('\n');
    const uses = new Set(text.match(/(?<=`cairn )[^`]+/g));
    assert.ok(uses.size > 10);
    for (const use of uses) {
      const name = /^[a-z][a-z-]*( [a-z]+)?/.exec(use)[0];
      const { stdout } = cairn(tempFolder(), [...name.split(' '), '--help']);
      for (const word of [`Usage: cairn ${name}`, ...(use.match(/--[a-z-]+/g) ?? [])])
        assert.ok(stdout.includes(word), use);
    }
  });
});
