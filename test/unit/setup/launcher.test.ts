import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { launcherFolder, launcherScripts, updateLauncher } from '../../../core/setup/launcher';
import { tempFolder } from '../../support/environment';
import { windows } from '../../support/systems';

function installation(version) {
  const cli = join(tempFolder("it's $here"), 'cli.js');
  writeFileSync(cli, `console.log('${version}', ...process.argv.slice(2))`);
  return { node: process.execPath, cli, version };
}

function launch(...args) {
  const { status, stdout } = spawnSync(join(launcherFolder(), 'cairn'), args, {
    encoding: 'utf8',
    env: { PATH: '/nowhere' },
  });
  return [status, stdout.trim()];
}

describe('the launcher', () => {
  beforeEach(() => rmSync(dirname(launcherFolder()), { recursive: true, force: true }));

  it('starts the newest copy that is still there, and without any fails only for a person', async () => {
    const [older, newer] = [installation('0.9.0'), installation('0.10.0')];
    await updateLauncher(newer, { agents: true });
    await updateLauncher(older);
    assert.deepEqual(launch('a b'), [0, '0.10.0 a b']);
    rmSync(newer.cli);
    assert.deepEqual(launch('hook', 'stop'), [0, '0.9.0 hook stop']);
    rmSync(older.cli);
    assert.deepEqual(
      [launch('hook', 'stop'), launch('status')],
      [
        [0, ''],
        [1, ''],
      ],
    );
  });

  it('passes no event on until the user has run set-up, or installed the Git hook', async () => {
    const copy = installation('1.0.0');
    await updateLauncher(copy);
    assert.deepEqual(launch('hooks', 'run'), [0, '']);
    await updateLauncher(copy, { commits: true });
    assert.deepEqual(
      [launch('hook', 'stop'), launch('hooks', 'run')],
      [
        [0, ''],
        [0, '1.0.0 hooks run'],
      ],
    );
    await updateLauncher(copy, { agents: true });
    assert.deepEqual(launch('hook', 'stop'), [0, '1.0.0 hook stop']);
  });

  it("prefers a Node that is new enough to the editor's, for as long as it is there", async function () {
    if (process.platform === 'win32') this.skip();
    const program = (name, script) => {
      const file = join(tempFolder(), name);
      writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      return file;
    };
    const [old, real] = ['18.20.0', '22.1.0'].map((version) => program('node', `echo "${version} $0"`));
    const { PATH } = process.env;
    process.env.PATH = [old, real].map(dirname).join(':');
    await updateLauncher({ ...installation('1.0.0'), node: program('code', 'echo editor') }).finally(
      () => (process.env.PATH = PATH),
    );
    assert.deepEqual(launch(), [0, `22.1.0 ${real}`]);
    rmSync(real);
    assert.deepEqual(launch(), [0, 'editor']);
  });

  it('quotes Windows paths for both of its shells', () => {
    const copy = { node: 'C:\\Program Files\\Code.exe', cli: 'C:\\100%\\cli.js', version: '1.0.0' };
    const scripts = launcherScripts({ installations: [copy], agents: true }, windows());
    assert.match(scripts.cairn, /^node='C:\/Program Files\/Code\.exe'$/m);
    assert.ok(scripts['cairn.cmd'].includes('=C:\\100%%\\cli.js"\r\n'));
  });

  it('gets a path with accents past the code page of cmd', () => {
    const batch = (cli) =>
      launcherScripts(
        { installations: [{ node: 'C:\\node.exe', cli, version: '1.0.0' }], agents: true },
        windows({}, 'C:\\Users\\Café'),
      )['cairn.cmd'];
    const atHome = batch('c:\\Users\\Café\\.vscode\\cli.js');
    assert.ok(atHome.includes('=%USERPROFILE%\\.vscode\\cli.js"'));
    assert.doesNotMatch(atHome, /é|chcp/);
    assert.match(batch('D:\\Café\\cli.js'), /chcp\.com" 65001 <nul[^]*=D:\\Café\\cli\.js"/);
  });
});
