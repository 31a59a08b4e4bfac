import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from '../../scripts/project';
import { tempFolder } from '../support/environment';
import { TestRepo } from '../support/repo';
import { describeOnUnix, DEVELOPER, node, standIn } from './support/stand-in';

type StandIn = ReturnType<typeof standIn>;

const terminal = (app: StandIn) => ({ ...process.env, ...DEVELOPER, DISPLAY: ':7', CAIRN_EDITOR: app.executable });

const npmRun = (app: StandIn, ...args: string[]) => node(['scripts/run.js', ...args], terminal(app));

/** The window had a profile and a HOME of its own, both now gone, and of the developer's things only the display. */
function assertThrowaway({ options, env, settings }) {
  const profile = options['user-data-dir'];
  assert.equal(path.dirname(options['extensions-dir']), profile);
  assert.equal(path.dirname(env.HOME), profile);
  assert.equal(existsSync(profile), false);
  assert.deepEqual(
    Object.keys(DEVELOPER).filter((name) => name in env),
    [],
  );
  assert.deepEqual([env.DISPLAY, env.XAUTHORITY], [':7', path.join(process.env.HOME, '.Xauthority')]);
  assert.deepEqual([options['disable-telemetry'], options['disable-updates']], [true, true]);
  assert.deepEqual([settings['telemetry.telemetryLevel'], settings['update.mode']], ['off', 'none']);
}

describeOnUnix('the editor suite in desktop VS Code', () => {
  /** Runs these test files in the application's extension host. */
  async function runInHost(app: StandIn, files: Record<string, string>, mochaArgs: string[] = []) {
    const folder = new TestRepo(tempFolder());
    folder.write(files);
    const editor = { kind: 'desktop', executable: app.executable };
    const args = JSON.stringify([editor, Object.keys(files).map((name) => folder.path(name)), mochaArgs]);
    const script = `require('./scripts/project').runScript(async () => {
      const tally = await require('./test/support/editor/host-run').runInExtensionHost(...${args});
      console.log(JSON.stringify(tally));
    })`;
    const { code, stdout, stderr } = await node(['--eval', script], terminal(app));
    return { tally: code === 0 ? JSON.parse(stdout.trim().split('\n').at(-1)) : undefined, stdout, stderr };
  }
  const PASSES = "it('adds up', () => {});";
  const FAILS = "it('rounds', () => { throw new Error('Off by a cent'); });";

  it('opens a trusted window and one in Restricted Mode, each on a new repository and profile', async () => {
    const app = standIn();
    const { tally } = await runInHost(app, { 'a.test.ts': PASSES, 'b.restricted.test.ts': PASSES });
    assert.deepEqual(tally, { passed: 2, failed: 0, skipped: 0 });
    const [trusted, restricted, ...others] = app.starts();
    assert.deepEqual(others, []);
    for (const window of [trusted, restricted]) {
      assertThrowaway(window);
      assert.equal(window.options.extensionDevelopmentPath, ROOT);
      assert.deepEqual(window.files, ['.git', 'README.md']);
    }
    assert.notEqual(trusted.env.HOME, restricted.env.HOME);
    const trust = ({ options, settings }) => [
      options['disable-workspace-trust'],
      settings['security.workspace.trust.enabled'],
    ];
    assert.deepEqual(trust(trusted), [true, false]);
    assert.deepEqual(trust(restricted), [undefined, true]);
  });

  it('counts and shows the failures of both windows', async () => {
    const files = { 'a.test.ts': `${PASSES} ${FAILS} it('waits');`, 'b.restricted.test.ts': FAILS };
    const { tally, stdout } = await runInHost(standIn(), files);
    assert.deepEqual(tally, { passed: 1, failed: 2, skipped: 1 });
    assert.equal(stdout.match(/Error: Off by a cent/g).length, 2);
  });

  it('hands --grep to the extension host', async () => {
    const { tally } = await runInHost(standIn(), { 'a.test.ts': PASSES + FAILS }, ['--grep', 'adds up']);
    assert.deepEqual(tally, { passed: 1, failed: 0, skipped: 0 });
  });

  for (const name of ['a.test.ts', 'a.restricted.test.ts']) {
    it(`fails when the executable cannot be started for ${name}`, async () => {
      const app = standIn();
      rmSync(app.executable);
      const { tally, stdout, stderr } = await runInHost(app, { [name]: PASSES });
      assert.equal(tally, undefined);
      assert.match(stdout + stderr, /ENOENT/);
    });
  }

  for (const windowExit of [0, 133]) {
    it(`fails npm test when the window exits ${windowExit} with no result`, async () => {
      const { code, stdout } = await npmRun(standIn({ windowExit }), 'test', 'editor');
      assert.equal(code, 1);
      assert.match(stdout, /stopped before they reported a result.\n0 passed, 1 failed, 0 skipped\n$/);
    });
  }
});

describeOnUnix('npm start in desktop VS Code', () => {
  it('installs the packed extension in a throwaway profile, and opens the demo there, trusted', async () => {
    const app = standIn();
    const { code, stderr } = await npmRun(app, 'start');
    assert.equal(code, 0, stderr);
    const [install, window] = app.starts();
    assert.deepEqual([install.role, window.role], ['commandLine', 'window']);
    assert.ok(install.packed.includes('extension/dist/extension.js'));
    assert.equal(install.options['extensions-dir'], window.options['extensions-dir']);
    assertThrowaway(window);
    assert.ok(window.files.includes('.savepoint'));
    assert.equal(window.settings['security.workspace.trust.enabled'], false);
    assert.equal(existsSync(window.folders[0]), false);
  });

  it("opens a chosen folder with the user's HOME and agents, asks for trust, and exits as the editor did", async () => {
    const [app, folder] = [standIn({ windowExit: 3 }), tempFolder('my project')];
    assert.equal((await npmRun(app, 'start', folder)).code, 3);
    const { folders, env, settings, options } = app.starts().at(-1);
    assert.deepEqual(folders, [folder]);
    assert.deepEqual([env.HOME, env.CLAUDE_CONFIG_DIR], [process.env.HOME, DEVELOPER.CLAUDE_CONFIG_DIR]);
    assert.deepEqual([env.ELECTRON_RUN_AS_NODE, env.VSCODE_IPC_HOOK_CLI], [undefined, undefined]);
    assert.equal(settings['security.workspace.trust.enabled'], true);
    assert.deepEqual([existsSync(folder), existsSync(options['user-data-dir'])], [true, false]);
  });

  it('opens no window when the editor refuses the extension, and gives its reason', async () => {
    const app = standIn({ refusesInstall: true });
    const { code, stderr } = await npmRun(app, 'start');
    assert.equal(code, 1);
    assert.match(stderr, /did not install .*\nNot compatible with this version/);
    assert.deepEqual(
      app.starts().map(({ role }) => role),
      ['commandLine'],
    );
  });
});
