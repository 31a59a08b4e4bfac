import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pluginPreamble } from '../../core/agents/plugin';
import { commandOfLine } from '../../core/history/bisect/typed';
import { requireWholeLine } from '../../core/platform/arguments';
import { findNode } from '../../core/platform/node';
import { fromPath, startProgram } from '../../core/platform/start';
import { thisSystem } from '../../core/platform/system';
import { launcherFolder, launcherScripts, updateLauncher } from '../../core/setup/launcher';
import { tempFolder, useFreshHome } from '../support/environment';
import { awkwardHome, installEcho, PAYLOAD, written } from '../support/invocations';

const SHOW_ARGUMENTS = 'console.log(JSON.stringify(process.argv.slice(2))); process.exitCode = 3';

function start([program, ...args]: string[], options = {}) {
  const { error, status, stdout } = spawnSync(program, args, { input: PAYLOAD, encoding: 'utf8', ...options });
  assert.ifError(error);
  return [status, stdout.trim()];
}

const inCmd = (line: string, options = {}) => start([line], { shell: true, ...options });
const launch = (words: string, options = {}) => inCmd(`"${join(launcherFolder(), 'cairn.cmd')}" ${words}`, options);

describe("a user's command on Windows", () => {
  const cwd = tempFolder('my project');
  writeFileSync(join(cwd, 'show.js'), SHOW_ARGUMENTS);
  writeFileSync(join(cwd, 'tool.cmd'), `@"${process.execPath}" show.js %*\r\n`);

  async function run(words: string[]) {
    const child = startProgram(words, { cwd, stdio: ['ignore', 'pipe', 'ignore'] });
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    return [code, JSON.parse(output)];
  }

  it('may be a script, as npm is', async () => {
    assert.deepEqual(await run(['.\\tool', 'test', 'a b', '--x=1']), [3, ['test', 'a b', '--x=1']]);
  });

  it("is not an agent's namesake that came with a clone", async () => {
    const [bin, { PATH }] = [tempFolder('my bin'), process.env];
    writeFileSync(join(bin, 'tool.cmd'), '@echo ["installed"]\r\n');
    process.env.PATH = `${bin};${PATH}`;
    try {
      assert.deepEqual(await run(['tool', 'a b']), [3, ['a b']]);
      assert.deepEqual(await run(fromPath(['tool', 'a b'])), [0, ['installed']]);
    } finally {
      process.env.PATH = PATH;
    }
    assert.throws(() => fromPath(['tool']), { code: 'cannot-run' });
  });

  it('may be a line with quotes', async () => {
    assert.deepEqual(await run(commandOfLine(`cd . && "${process.execPath}" show.js "a b"`)), [3, ['a b']]);
  });

  it('keeps a line break for a program, and is refused one that a script would lose', async () => {
    assert.deepEqual(await run([process.execPath, 'show.js', 'a\nb']), [3, ['a\nb']]);
    for (const name of ['tool', 'tool.cmd', '.\\tool'])
      await assert.rejects(run([name, 'a\nb']), { code: 'cannot-run' });
  });
});

describe('the launcher on Windows', () => {
  useFreshHome();
  beforeEach(() => void awkwardHome());

  it('passes on arguments and the exit code, and without Cairn fails only for a person', async () => {
    const { cli } = await installEcho(SHOW_ARGUMENTS);
    assert.deepEqual(launch('note "a & b" 商店'), [3, '["note","a & b","商店"]']);
    rmSync(cli);
    assert.deepEqual([launch('hook stop'), launch('status')[0]], [[0, ''], 1]);
  });

  it('ends well when set-up rewrites it meanwhile', async () => {
    const cli = join(process.env.USERPROFILE, 'cli.js');
    const installations = [{ node: process.execPath, cli, version: '1.0.0' }];
    const after = launcherScripts({ installations, agents: true }, thisSystem())['cairn.cmd'];
    const rewrite = [join(launcherFolder(), 'cairn.cmd'), after].map((each) => JSON.stringify(each));
    writeFileSync(cli, `require('fs').writeFileSync(${rewrite.join()}); console.log('once'); process.exitCode = 7`);
    await updateLauncher(installations[0]);
    assert.deepEqual(launch('setup'), [7, 'once']);
  });

  it('lets Cairn tell a line that was cut from a whole one', async () => {
    await installEcho('console.log(JSON.stringify(process.env))');
    const check = (words: string) => () => requireWholeLine({ ...thisSystem(), env: JSON.parse(launch(words)[1]) });
    assert.doesNotThrow(check('note "a \\" b"'));
    // Wine's cmd does not cut a line, so it is given what Windows' would leave.
    assert.throws(check('note "first'), /line break/);
  });

  it("prefers a real Node to the editor's, and looks on the PATH once its own is gone", async () => {
    const installation = await installEcho('console.log("node")');
    const editor = join(process.env.USERPROFILE, 'Code.exe');
    writeFileSync(editor, '');
    assert.ok(await findNode([dirname(process.execPath)]));
    await updateLauncher({ ...installation, node: editor });
    assert.deepEqual(launch('status'), [0, 'node']);
    await updateLauncher({ ...installation, node: 'C:\\gone\\node.exe' });
    assert.deepEqual(launch('status'), [0, 'node']);
  });

  it("is reached by Codex's hooks under cmd, which are silent without it", async () => {
    const lines = written(thisSystem()).lines.filter(({ key }) => key === 'commandWindows');
    assert.ok(lines.length > 0);
    for (const { line } of lines) assert.deepEqual(inCmd(line), [0, ''], line);
    await installEcho();
    for (const { line, hook } of lines) assert.deepEqual(inCmd(line), [0, `hook ${hook} ${PAYLOAD}`], line);
  });

  it('is reached by every MCP entry, without PATHEXT', async () => {
    const entries = new Map([...written(thisSystem()).servers.values()].map((words) => [words.join(), words]));
    const { PATH, SystemRoot, USERPROFILE } = process.env;
    const options = { env: { PATH, SystemRoot, USERPROFILE } };
    assert.ok(entries.size > 0);
    for (const words of entries.values()) assert.notEqual(start(words, options)[0], 0);
    await installEcho();
    for (const words of entries.values()) assert.deepEqual(start(words, options), [0, `mcp ${PAYLOAD}`]);
  });

  it("is reached by an agent's plugin, in the way that Node does not warn of", async () => {
    const plugin = join(tempFolder(), 'plugin.mjs');
    const use = "console.log(JSON.stringify([cairn('stop', {}), hookProcess('stop', {})?.args]));";
    writeFileSync(plugin, pluginPreamble('pi') + use);
    assert.deepEqual(start([process.execPath, plugin]), [0, '[{},null]']);
    await installEcho('console.log(JSON.stringify([process.argv[3], JSON.parse(fs.readFileSync(0)).agent]))');
    assert.deepEqual(start([process.execPath, plugin]), [0, '[["stop","pi"],[]]']);
    assert.match(readFileSync(join(launcherFolder(), 'cairn'), 'utf8'), /^cli='[A-Z]:\/[^\n]*山田\/cli\.js'$/m);
  });
});
