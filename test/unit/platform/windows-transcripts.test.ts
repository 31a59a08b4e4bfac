import assert from 'node:assert/strict';
import { secretFilesIn } from '../../../core/agents/shell-files';
import { findTests, folderAfter } from '../../../core/evidence/test-command';
import { transcriptRuns } from '../../../core/evidence/transcript';
import { whyLine } from '../../../core/history/blame';
import { isNetworkPath } from '../../../core/platform/paths';
import { effectOf } from '../../../core/recording/commands';
import { stash } from '../../../core/recording/stash';
import { pathFinder } from '../../../core/recording/whereabouts';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { ClaudeTranscript } from '../../support/transcripts/claude';

const { raw } = String;
const APP = raw`C:\src\app`;

describe('a transcript from Windows', () => {
  it('names the same files in each way that Windows has to spell them', async () => {
    const repo = await tempRepo().open();
    const inside = [raw`c:\SRC\app\web\a.js`, 'C:/src/app/web/a.js', raw`.\web\a.js`, raw`\\?\C:\src\app\web\a.js`];
    inside.push(...['/c', '/c:', '/cygdrive/c', '/mnt/c'].map((drive) => `${drive}/src/app/web/a.js`));
    for (const cwd of [APP, raw`\\?\C:\src\app`, 'c:/src/app']) {
      const find = pathFinder(repo, { agent: 'claude', id: 'one', path: '', title: '', updatedAt: '', cwd });
      for (const path of inside) assert.equal(find(path), 'web/a.js', `${path} from ${cwd}`);
      for (const path of [raw`D:\src\app\a.js`, '/d/src/app/a.js', raw`..\a.js`]) assert.equal(find(path), undefined);
    }
    assert.equal(isNetworkPath(raw`\\?\C:\src`, 'win32'), false);
    assert.equal(isNetworkPath(raw`\\?\UNC\host\share`, 'win32'), true);
  });

  for (const [cwd, file] of [
    ['/home/dev/app', '/home/dev/app/web/a.js'],
    [APP, raw`C:\src\app\web\a.js`],
    [APP, '/c/src/app/web/a.js'],
  ]) {
    it(`is blamed for the lines that it wrote to ${file}`, async () => {
      const repo = tempRepo({ 'README.md': '' });
      const content = 'export const total = price * count;\r\n';
      const transcript = new ClaudeTranscript(tempFolder(), cwd).prompt('Add the total');
      transcript.tool('Write', { file_path: file, content }, `Created ${file}.`).answer('Done.');
      repo.write({ 'web/a.js': content });
      await stash(await repo.open(), { sessionFile: transcript.path });
      const origin = await whyLine(await repo.open(), { file: repo.path('web/a.js'), line: 1 });
      assert.match(JSON.stringify(origin ?? null), /Add the total/);
    });
  }

  for (const line of [
    'cd /c/src/app/web && npm test',
    raw`cd /d C:\src\app\web && npm test > NUL`,
    raw`cd C:\src\app\web\ && npm test`,
    raw`cd "C:\src\app\web\"; npm test *> $null`,
    raw`Set-Location -LiteralPath 'C:\src\app\web'; npm test`,
    raw`Push-Location .\web; & npm test`,
    "cd web; $env:CI = 'true' && npm `\r\n test",
    'powershell.exe -NoProfile -ExecutionPolicy Bypass -Command "cd web; npm test"',
    'cd web && cmd /d /c npm test',
  ]) {
    it(`proves as much as \`cd web && npm test\` with ${JSON.stringify(line)}`, () => {
      assert.deepEqual(
        findTests(line).map(({ entered, ...test }) => ({ ...test, folder: folderAfter(APP, entered) })),
        [{ command: 'npm test', provesPass: true, provesFailure: true, folder: raw`C:\src\app\web` }],
      );
    });
  }

  it('knows a test by a path with backslashes, and guesses no folder', () => {
    for (const line of [raw`python tests\test_cart.py`, raw`.\ci\verify.ps1`])
      assert.equal(findTests(line, ['ci/verify*']).length, 1, line);
    assert.equal(folderAfter(APP, ['%PROJECT%']), undefined);
    assert.deepEqual(findTests('pwsh -WorkingDirectory other -c "npm test"'), []);
  });

  it('keeps a result past cmdlets that only read, and in the folder that the shell stayed in', async () => {
    const repo = await tempRepo({ 'web/a.js': '' }).open();
    const at = Date.now() + 5000;
    const results = async (last: string) => {
      const actions = ['Set-Location -Path web', 'npm test', last].flatMap((command) =>
        [true, false].map((isCall) => ({ isCall, command, at, workdir: undefined, exitCode: isCall ? undefined : 0 })),
      );
      return (await transcriptRuns(repo, { cwd: repo.root, keepsCwd: true }, actions)).map(({ folder }) => folder);
    };
    assert.deepEqual(await results('Get-Content a.js | Select-Object -First 5'), ['web']);
    assert.deepEqual(await results('Get-Content a.js | Set-Content b.js'), []);
  });

  it('tells commands that read from those that write', () => {
    const effects = {
      'Get-ChildItem -Recurse | Select-String total 2>$null': 'reads',
      'dir src > nul': 'reads',
      "$env:GIT_PAGER='cat'; Set-Location web; git pull": 'brings',
      'Get-Content a.js > b.js': 'writes',
      'Get-ChildItem | ForEach-Object { Remove-Item $_ }': 'writes',
      '$out = build': 'writes',
    };
    for (const [command, effect] of Object.entries(effects)) {
      const tool = { name: 'PowerShell', command };
      assert.equal(effectOf({ id: '', role: 'assistant', type: 'tool_call', text: '', tool }), effect, command);
    }
  });

  it('sees a file of secrets being printed or written', () => {
    assert.deepEqual(secretFilesIn('cmd /c "type .env"').printed, ['.env']);
    assert.deepEqual(secretFilesIn('Write-Output "A=plum" > .env').written, ['.env']);
  });
});
