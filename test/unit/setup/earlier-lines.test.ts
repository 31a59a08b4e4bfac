import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { gitHookStatus, installGitHooks, uninstallGitHooks } from '../../../core/setup/git-hooks';
import { hooksPartOf, mcpPart, tomlMcpPart } from '../../../core/setup/parts';
import { CONNECTABLE } from '../../../core/setup/settings';
import { useFreshHome } from '../../support/environment';
import { installEcho } from '../../support/invocations';
import { tempRepo } from '../../support/repo';
import { linux, windows } from '../../support/systems';

// What 0.1.0 wrote.
const SH = '[ ! -x "$HOME/.cairn/bin/cairn" ] || "$HOME/.cairn/bin/cairn" hook stop || true';
const POWERSHELL =
  'if (Test-Path ~/.cairn/bin/cairn.cmd) { & (Convert-Path ~/.cairn/bin/cairn.cmd) hook stop }; exit 0';
const PROGRAM = `powershell -NoProfile -Command "${POWERSHELL}"`;
const SERVER = {
  command: 'powershell',
  args: ['-NoProfile', '-Command', '& (Convert-Path ~/.cairn/bin/cairn.cmd) mcp'],
};

const THEIRS = { hooks: [{ command: 'say done' }] };
const HOME_DRIVE = windows({ HomeDrive: 'H:', HomePath: '\\' });
const hooksOf = (agent: string, system, scope = 'user') =>
  hooksPartOf(CONNECTABLE.find(({ name }) => name === agent).setup, { scope, root: '.' }, system);

describe('what the released version installed', () => {
  useFreshHome();

  for (const [agent, event, handler] of [
    ['claude', 'Stop', { command: SH }],
    ['codex', 'Stop', { command: SH, commandWindows: PROGRAM }],
    ['gemini', 'AfterAgent', { command: POWERSHELL }],
    ['copilot', 'agentStop', { bash: SH, powershell: POWERSHELL }],
  ] as const) {
    const ours = { ...handler, timeout: 5 };
    const text = JSON.stringify({ hooks: { [event]: [agent === 'copilot' ? ours : { hooks: [ours] }, THEIRS] } });

    it(`is mended in its place on Windows, and removed exactly: ${agent}`, () => {
      const part = hooksOf(agent, HOME_DRIVE);
      assert.equal(part.inspect(text).broken, true);
      assert.equal(hooksOf(agent, windows({ HOME: 'c:/users/ADA' })).inspect(text).broken, false);
      const mended = part.add(text, {});
      const [first, ...rest] = JSON.parse(mended).hooks[event];
      assert.match(JSON.stringify(first), /USERPROFILE.*"timeout":5/);
      assert.deepEqual([rest, part.inspect(mended).broken, part.add(mended, {})], [[THEIRS], false, mended]);
      for (const each of [text, mended])
        assert.deepEqual(JSON.parse(part.remove(each, {})).hooks, { [event]: [THEIRS] });
    });

    it(`keeps its approval on Linux, if it runs there: ${agent}`, () => {
      const [before, after] = [text, hooksOf(agent, linux).add(text, {})].map((each) => JSON.parse(each).hooks[event]);
      assert.equal(JSON.stringify(before) === JSON.stringify(after), agent !== 'gemini');
    });
  }

  it("has one form in a repository's settings, whichever system writes them", () => {
    for (const agent of ['claude', 'codex', 'gemini', 'copilot'])
      assert.equal(hooksOf(agent, linux, 'repo').add(null, {}), hooksOf(agent, windows(), 'repo').add(null, {}));
  });

  it('has its MCP entry mended on Windows alone, with what the user added', () => {
    const json = JSON.stringify({ mcpServers: { cairn: { ...SERVER, trust: true } } });
    const args = SERVER.args.map((arg) => `"${arg}"`).join(', ');
    const toml = `[mcp_servers.cairn]\r\ncommand = "powershell"\r\nargs = [${args}]\r\ntrust = true\r\n`;
    for (const [text, partOn] of [
      [json, (system) => mcpPart('', {}, system)],
      [toml, (system) => tomlMcpPart('', system)],
    ] as const) {
      const mended = partOn(windows()).add(text, {});
      assert.match(mended, /cmd\.exe[^]*trust/);
      assert.equal(partOn(linux).add(text, {}), text);
      for (const each of [text, mended]) assert.equal(partOn(windows()).remove(each, {}), null);
    }
  });

  it("has its lines taken out of the user's Git hook exactly, mended or not", async () => {
    const repo = tempRepo({});
    const [opened, installation, hook] = [await repo.open(), await installEcho(), '.git/hooks/post-commit'];
    const block = [
      '# Cairn: begin. `cairn hooks uninstall` takes these lines out.',
      '[ ! -x "${HOME-}/.cairn/bin/cairn" ] || "$HOME/.cairn/bin/cairn" hooks run post-commit >/dev/null 2>&1 </dev/null || :',
      '# Cairn: end.',
    ].join('\n');
    for (const isMended of [false, true]) {
      writeFileSync(repo.path(hook), `#!/bin/sh\n${block}\necho theirs`, { mode: 0o755 });
      if (isMended) await installGitHooks(opened, installation);
      assert.equal(repo.read(hook).match(/hooks run/g).length, 1);
      await uninstallGitHooks(opened);
      assert.equal(repo.read(hook), '#!/bin/sh\necho theirs');
    }
  });

  it('is named as the reason why commits are not recorded with a home drive', async () => {
    const repo = tempRepo({});
    const [opened, installation] = [await repo.open(), await installEcho()];
    await installGitHooks(opened, installation);
    const earlier = '#!/bin/sh\n# Cairn: begin.\n"$HOME/.cairn/bin/cairn" hooks run post-commit\n# Cairn: end.\n';
    writeFileSync(repo.path('.git/hooks/post-commit'), earlier);
    assert.equal((await gitHookStatus(opened, windows())).problem, null);
    assert.match((await gitHookStatus(opened, HOME_DRIVE)).problem, /home drive/);
    await installGitHooks(opened, installation);
    assert.equal((await gitHookStatus(opened, HOME_DRIVE)).problem, null);
  });
});
