import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pluginFiles } from '../../scripts/plugins';
import { findProgram } from '../../scripts/programs';
import { installGitHooks } from '../../core/setup/git-hooks';
import { launcherFolder } from '../../core/setup/launcher';
import { tempFolder, useFreshHome } from '../support/environment';
import { awkwardHome, installEcho, PAYLOAD, written } from '../support/invocations';
import { tempRepo } from '../support/repo';
import { linux, windows } from '../support/systems';

const POSIX = ['sh', 'bash', 'zsh'];
const QUIET = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off', DOTNET_EnableDiagnostics: '0' };

/** The lines that each kind of shell is given, once each. PowerShell is slow to start, and so runs one event's. */
function linesFor(shell: string, system) {
  const { lines } = written(system);
  const isFor = ({ agent, key, hook }) =>
    shell === 'pwsh'
      ? hook === 'stop' && key !== 'bash' && !(agent === 'codex' && key === 'command')
      : system === linux
        ? ['command', 'bash'].includes(key)
        : agent === 'claude';
  const shared = written(linux, 'repo').lines.filter(({ agent }) => agent === 'claude');
  return new Map([...lines, ...shared].filter(isFor).map(({ line, hook }) => [line, hook]));
}

const pluginLine = (file: string, event: string) => JSON.parse(pluginFiles()[file]).hooks[event][0].hooks[0].command;

describe('what set-up writes, in every shell', () => {
  useFreshHome();
  const bin = tempFolder('bin');
  before(function () {
    if (process.platform === 'win32') this.skip(); // The `windows` suite runs there.
    writeFileSync(join(bin, 'powershell'), '#!/bin/sh\nexec pwsh "$@"', { mode: 0o755 });
  });

  function start([program, ...args]: string[], env = {}) {
    const { HOME, PATH, LANG } = process.env;
    const options = { env: { HOME, LANG, PATH: `${bin}:${PATH}`, ...QUIET, ...env }, input: PAYLOAD };
    const { error, status, stdout, stderr } = spawnSync(program, args, { ...options, encoding: 'utf8' });
    // Without Cairn, nothing reads the input.
    if (error?.code !== 'EPIPE') assert.ifError(error);
    return [status, stdout.trim(), stderr];
  }
  const run = (shell: string, line: string, env = {}) =>
    start([shell, ...(shell === 'pwsh' ? ['-NoProfile', '-Command'] : ['-c']), line], env);

  async function install() {
    await installEcho();
    // PowerShell on Linux starts any script with a `#!` line. The real batch file is run by the `windows` suite.
    copyFileSync(join(launcherFolder(), 'cairn'), join(launcherFolder(), 'cairn.cmd'));
  }

  const cases = [...POSIX.map((shell) => [shell, linux]), ['bash', windows()], ['pwsh', windows()]] as const;
  for (const [shell, system] of cases) {
    it(`${shell} as on ${system.platform}: a hook is silent without Cairn, and reaches it with its input`, async () => {
      const home = awkwardHome();
      // On Windows the shell's own home is a home drive, without the launcher.
      const env = system === linux ? {} : { HOME: tempFolder('drive'), USERPROFILE: home };
      const lines = linesFor(shell, system);
      assert.ok(lines.size >= 4);
      for (const line of lines.keys()) assert.deepEqual(run(shell, line, env), [0, '', ''], line);
      await install();
      for (const [line, hook] of lines)
        assert.deepEqual(run(shell, line, env), [0, `hook ${hook} ${PAYLOAD}`, ''], line);
    });
  }

  for (const shell of [...POSIX, 'pwsh']) {
    it(`${shell}: a plugin's hook says that Cairn is missing, then finds it on the PATH, then by the launcher`, async () => {
      const env = { USERPROFILE: awkwardHome(), HOME: tempFolder('drive'), PATH: tempFolder('path') };
      const line = pluginLine('plugins/claude/hooks/hooks.json', 'SessionStart');
      const fire = () =>
        start([findProgram(shell), shell === 'pwsh' ? '-Command' : '-c', line], { ...env, PATH: `${env.PATH}:/bin` });
      const [status, output, errors] = fire();
      assert.deepEqual([status, errors], [0, '']);
      assert.match(JSON.parse(output).systemMessage, /not installed/);
      for (const name of ['cairn', 'cairn.cmd'])
        writeFileSync(join(env.PATH, name), '#!/bin/sh\necho npm', { mode: 0o755 });
      assert.deepEqual(fire(), [0, 'npm', '']);
      await install();
      assert.deepEqual(fire(), [0, `plugin-hook claude start ${PAYLOAD}`, '']);
    });
  }

  it("starts each agent's MCP server, or fails without Cairn", async () => {
    awkwardHome();
    const { servers } = written(linux);
    assert.ok(servers.size >= 8);
    for (const [agent, words] of servers) assert.notEqual(start(words)[0], 0, agent);
    await install();
    for (const [agent, words] of servers) assert.deepEqual(start(words), [0, `mcp ${PAYLOAD}`, ''], agent);
  });

  it('finds the launcher from a Git hook whose HOME is a home drive', async () => {
    const [repo, home] = [tempRepo({}), awkwardHome()];
    await installGitHooks(await repo.open(), await installEcho('fs.mkdirSync(process.env.USERPROFILE + "/ran")'));
    start([repo.path('.git/hooks/post-commit')], { HOME: tempFolder('drive'), USERPROFILE: home });
    assert.ok(existsSync(join(home, 'ran')));
  });
});
