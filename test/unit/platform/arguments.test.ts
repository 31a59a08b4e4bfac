import assert from 'node:assert/strict';
import { asTyped, createProgram } from '../../../cli/program';
import { openRepo } from '../../../core/git/repo';
import { undashedPaths, withFolderHint } from '../../../core/platform/arguments';
import { shellExample } from '../../../core/platform/start';
import {
  hasProcessGroups,
  nameInSettings,
  onlyFromPath,
  signalToRaise,
  terminalPathMoments,
} from '../../../core/platform/system';
import { tempFolder } from '../../support/environment';
import { linux, windows } from '../../support/systems';

describe("what Windows' shells do to a command line", () => {
  const typed = async (line: string, system = windows()) =>
    asTyped(await createProgram(line.split(' ')), line.split(' '), system).join(' ');

  it('puts back the -- that PowerShell dropped', async () => {
    for (const line of [
      'run -- npm test --silent',
      'run -- node --version',
      'run --json -- npm test -- --watch',
      '--repo run bisect --good abc --fresh -- pytest -x',
      'bisect --good=abc -- pytest -x',
    ]) {
      assert.deepEqual([await typed(line.replace(' -- ', ' ')), await typed(line)], [line, line]);
    }
  });

  it('leaves alone a line that needs none', async () => {
    for (const line of ['run npm test --json', 'bisect make --good abc', 'run --help', 'note a -b'])
      assert.equal(await typed(line), line);
    assert.equal(await typed('run npm test --silent', linux), 'run npm test --silent');
  });

  it('tells paths from names without it', () => {
    const count = (words: string[], system = windows()) => undashedPaths(words, (path) => path !== 'fix/x', system);
    assert.deepEqual([count(['fix/x', 'src\\a.ts', 'lib']), count(['docs']), count(['a.ts'], linux)], [2, 0, 0]);
  });

  it('advises a shell that the system has', () => {
    assert.deepEqual([windows(), linux].map(shellExample), ['cmd /c "…"', "sh -c '…'"]);
  });

  it('says why there is no repository when cmd has left a network folder', async () => {
    const error = await openRepo(tempFolder()).catch((thrown) => thrown);
    const system = windows({ CAIRN_BATCH_WORDS: ':status', SYSTEMROOT: 'C:\\WINDOWS' });
    assert.match(withFolderHint(error, 'C:\\Windows', system).hint, /network folder/);
    assert.equal(withFolderHint(error, 'C:\\src', system), error);
  });

  it("keeps the editor's shell integration, which garbles a Windows path in Git Bash, from the PATH", () => {
    const moments = [windows(), linux].map((system) => terminalPathMoments(system).applyAtShellIntegration);
    assert.deepEqual(moments, [false, true]);
  });

  it('starts and ends processes as each system allows', () => {
    const facts = [windows(), { ...linux, platform: 'darwin' }, linux].map((system) => [
      nameInSettings(system),
      hasProcessGroups(system),
      signalToRaise('SIGHUP', system),
      onlyFromPath(system),
    ]);
    assert.deepEqual(facts, [
      ['windows', false, 'SIGTERM', { NoDefaultCurrentDirectoryInExePath: '1' }],
      ['osx', true, 'SIGHUP', {}],
      ['linux', true, 'SIGHUP', {}],
    ]);
  });
});
