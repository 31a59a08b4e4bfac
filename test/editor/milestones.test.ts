import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../support/editor/eventually';
import { HookedClaude } from '../support/hooked';
import { accepting, activeTab, cli, repo, repository, startAfresh, textOf } from './workspace';

const { executeCommand } = vscode.commands;
const activeFile = () => vscode.workspace.asRelativePath(vscode.window.activeTextEditor.document.uri);

describe('milestones in the editor', () => {
  let claude;

  const blocked = (code) => ({
    repository,
    blocker: cli(repo, 'milestone', 'status').blockers.find((blocker) => blocker.code === code),
  });

  function milestoneOf(files) {
    claude.turn('Change the files', files);
    cli(repo, 'milestone', 'commit', '-m', 'Change the files');
    const [commit, parent] = repo.git('rev-parse', 'HEAD', 'HEAD~').split('\n');
    return { repository, milestone: { commit, parent, subject: 'Change the files' } };
  }

  beforeEach(async () => {
    await startAfresh();
    claude = new HookedClaude(repo);
    cli(repo, 'milestone', 'init', '--mode', 'remind');
  });

  it('goes to the line of a blocker, and to each of its places', async () => {
    claude.turn('Add notes', { 'a.txt': 'one\ntwo \n', 'né b.txt': 'one\ntwo\nthree \n' });
    const row = blocked('whitespace');
    const shown = () => [activeFile(), vscode.window.activeTextEditor.selection.active.line];
    await executeCommand('cairn.goToBlocker', row);
    await eventually(() => assert.deepEqual(shown(), ['a.txt', 1]));
    await executeCommand('cairn.goToBlocker', { ...row, place: row.blocker.places[1] });
    await eventually(() => assert.deepEqual(shown(), ['né b.txt', 2]));
  });

  it('goes from a denied path to the policy', async () => {
    repo.write({ '.codex-checkpoint.json': '{ "deny_paths": ["vendor/*"] }\n' });
    repo.git('add', '.');
    repo.git('commit', '-qm', 'Add a policy');
    claude.turn('Patch the library', { 'vendor/lib.txt': 'patched\n' });
    await executeCommand('cairn.goToBlocker', blocked('path-denied'));
    await eventually(() => assert.equal(activeFile(), '.codex-checkpoint.json'));
  });

  it('compares a turn that deleted a file with HEAD', async () => {
    const readme = repo.read('README.md');
    claude.turn('Drop the README', { 'README.md': null });
    await executeCommand('cairn.reviewTurn', { repository });
    const { original, modified } = await eventually(() => {
      assert.ok(activeTab().input instanceof vscode.TabInputTextDiff);
      return activeTab().input as vscode.TabInputTextDiff;
    });
    assert.deepEqual([await textOf(original), await textOf(modified)], [readme, '']);
  });

  it('shows a milestone of several files in one editor', async () => {
    const row = milestoneOf({ 'a.txt': 'one\n', 'b.txt': 'two\n' });
    await executeCommand('cairn.showMilestone', row);
    await eventually(() => assert.match(activeTab().label, new RegExp(`${row.milestone.commit.slice(0, 8)}.*2 files`)));
  });

  it('restores a file, but never over uncommitted changes', async () => {
    const row = milestoneOf({ 'a.txt': 'one\n' });
    repo.write({ 'a.txt': 'later\n' });
    await accepting('cairn.restoreFromMilestone', row);
    assert.equal(repo.read('a.txt'), 'later\n');
    repo.git('commit', '-qam', 'Change it again');
    await accepting('cairn.restoreFromMilestone', row);
    assert.equal(repo.read('a.txt'), 'one\n');
  });
});
