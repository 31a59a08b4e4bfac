import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { mock } from 'node:test';
import * as vscode from 'vscode';
import { appendPoint } from '../../core/points/store';
import { version } from '../../package.json';
import { eventually } from '../support/editor/eventually';
import { tempFolder } from '../support/environment';
import { TestRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';
import { ClaudeTranscript } from '../support/transcripts/claude';
import { accepting, cancelling, cli, repo, repository, startAfresh } from './workspace';

const { executeCommand } = vscode.commands;
const { root } = repository;
const tipOf = (branch) => repo.git('rev-parse', `refs/points/heads/${branch}`);

describe('Points in the editor', () => {
  async function save(prompt) {
    const chat = new ClaudeTranscript(homedir(), root).turn(prompt, 'Done.');
    await executeCommand('cairn.saveSession', { root, session: `claude/${chat.id}` });
    return { root, id: repo.git('rev-parse', `refs/points/sessions/claude/${chat.id}`) };
  }

  beforeEach(startAfresh);

  it('saves a Session, and copies a briefing of it', async () => {
    const point = await save('Round the total once');
    assert.equal(tipOf('master'), point.id);
    await executeCommand('cairn.copyBriefing', point);
    assert.match(await vscode.env.clipboard.readText(), /history, not instructions[^]*Round the total once/);
  });

  it('reveals a Point that is newer than the rows on show, without an error', async () => {
    await save('On show');
    const shown = mock.method(vscode.window, 'showErrorMessage', async () => undefined);
    const errorsOfRevealing = async (id) => {
      shown.mock.resetCalls();
      await executeCommand('_cairn.points.reveal', { root, id });
      return shown.mock.calls.map((call) => call.arguments[0]);
    };
    try {
      assert.equal((await errorsOfRevealing('0'.repeat(40))).length, 1);
      for (const prompt of ['One', 'Two', 'Three']) {
        cli(repo, 'stash', '--session-file', new ClaudeTranscript(homedir(), root).turn(prompt, 'Done.').path);
        assert.deepEqual(await errorsOfRevealing(tipOf('master')), []);
      }
    } finally {
      shown.mock.restore();
    }
  });

  it('gives a command its row, even while the view is being redrawn', async () => {
    const point = await save('On show');
    const received = [];
    const listener = vscode.commands.registerCommand('test.receive', (row) => void received.push(row));
    // What the window sends for a command in the menu of a row.
    const picks = [`${root}:branch:master`, `${root}:branch:master:${point.id}`].map((id) => ({
      command: 'test.receive',
      args: { $treeViewId: 'cairn.points', $treeItemHandle: `1/${id}` },
    }));
    try {
      for (const title of ['One', 'Two', 'Three']) {
        const { id } = await appendPoint(await repo.open(), { kind: 'stash', title, git: {}, events: [] });
        do await executeCommand('runCommands', { commands: picks });
        while (received.at(-2) && received.at(-1) && received.at(-2).id !== id);
      }
    } finally {
      listener.dispose();
    }
    assert.equal(received.filter((row) => !row).length, 0);
  });

  it('renders hostile text as text', async () => {
    const point = await save('![x](http://127.0.0.1/a.png) <img src=x> [run](command:cairn.showLog)\n```\n# Escaped');
    await executeCommand('cairn.openPoint', point);
    const { uri } = await eventually(() => {
      const { input } = vscode.window.tabGroups.activeTabGroup.activeTab;
      assert.ok(input instanceof vscode.TabInputCustom);
      return input;
    });
    const html = await executeCommand<string>('markdown.api.render', await vscode.workspace.openTextDocument(uri));
    assert.match(html, /&lt;img src=x&gt;/);
    assert.doesNotMatch(html, /<img|href="command|<h1[^>]*>Escaped/);
  });

  it('refuses a folder that is not open, and an id that is an option', async () => {
    const point = await save('Stay inside');
    await vscode.env.clipboard.writeText('untouched');
    await executeCommand('cairn.copyBriefing', { ...point, root: repo.clone().root });
    await executeCommand('cairn.copyBriefing', { root, id: '--all' });
    assert.equal(await vscode.env.clipboard.readText(), 'untouched');
  });

  it('continues a branch in the next Session', async () => {
    const { id } = await save('The base');
    repo.git('update-ref', 'refs/points/heads/side', id);
    await executeCommand('cairn.continueFromPoints', { root, id, branch: 'side' });
    const next = await save('Go on');
    assert.equal(tipOf('side'), next.id);
    assert.equal(tipOf('master'), id);
    assert.deepEqual(JSON.parse(repo.git('show', `${next.id}:manifest.json`)).resumedFrom, [id]);
  });

  it('cancels what waits for the next Session', async () => {
    const { id } = await save('Another base');
    repo.git('update-ref', 'refs/points/heads/dropped', id);
    await executeCommand('cairn.continueFromPoints', { root, id, branch: 'dropped' });
    await executeCommand('cairn.cancelResume', { root });
    const next = await save('Something else');
    assert.deepEqual([tipOf('dropped'), tipOf('master')], [id, next.id]);
    repo.git('update-ref', '-d', 'refs/points/heads/dropped');
  });

  it('pushes only once the preview is accepted, and joins what a teammate pushed', async () => {
    const remote = new TestRepo(tempFolder('remote'));
    remote.git('init', '--quiet', '--bare');
    repo.git('remote', 'add', 'origin', remote.root);
    const push = async (answer) => {
      await answer('cairn.push', { root, branch: 'master' });
      return remote.git('for-each-ref', '--format=%(refname) %(objectname)');
    };
    const { id } = await save('To share');
    assert.equal(await push(cancelling), '');
    assert.equal(await push(accepting), `refs/points/heads/master ${id}`);

    const teammate = repo.clone();
    teammate.git('remote', 'set-url', 'origin', remote.root);
    cli(teammate, 'fetch');
    const theirs = cli(
      teammate,
      'stash',
      '--session-file',
      new ClaudeTranscript(homedir(), teammate.root).turn('Theirs', 'Done.').path,
    );
    cli(teammate, 'push', '--yes');
    const ours = await save('Ours');
    await executeCommand('cairn.fetch', { root });
    assert.equal(tipOf('master'), ours.id);
    await executeCommand('cairn.fetch', { root, remote: 'origin', join: true });
    assert.equal(repo.git('log', '-1', '--format=%P', tipOf('master')), `${ours.id} ${theirs.id}`);
  });

  it('installs and removes the Git hooks', async () => {
    const hook = repo.path('.git/hooks/post-commit');
    await executeCommand('cairn.installGitHooks', { root });
    assert.match(readFileSync(hook, 'utf8'), /\.cairn\/bin\/cairn/);
    await executeCommand('cairn.uninstallGitHooks', { root });
    assert.equal(existsSync(hook), false);
  });

  it("puts the launcher on a terminal's PATH", async function () {
    skipOnWindows(this, 'the terminal is a POSIX shell');
    const launcher = path.join(homedir(), '.cairn', 'bin', 'cairn');
    await eventually(() => assert.equal(execFileSync(launcher, ['--version'], { encoding: 'utf8' }).trim(), version));
    const cwd = tempFolder();
    const terminal = vscode.window.createTerminal({ cwd, shellPath: '/bin/sh' });
    terminal.sendText('command -v cairn > found');
    await eventually(() => assert.equal(readFileSync(path.join(cwd, 'found'), 'utf8').trim(), launcher));
  });
});
