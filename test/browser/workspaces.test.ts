import assert from 'node:assert/strict';
import path from 'node:path';
import { eventually } from '../support/editor/eventually';
import { closeEditor, openWindow, openWorkbench, restartEditor } from '../support/editor/open';
import { tempFolder } from '../support/environment';
import { tempRepo } from '../support/repo';
import { save } from '../support/savepoint';
import { ownDemo } from './fixtures';

describe('a window with several folders', () => {
  it('shows each repository once, follows the active file, and lets go of a folder that is removed', async () => {
    const site = tempRepo({ 'pages/home.txt': 'one\n', 'styles/dark.txt': 'one\n' });
    const api = tempRepo({ 'routes.txt': 'one\n' });
    await save(site, { goal: 'Site goal' });
    await save(api, { goal: 'API goal' });
    api.write({ 'routes.txt': 'two\n' });
    const [siteName, apiName] = [site, api].map(({ root }) => path.basename(root));
    const workbench = await openWorkbench([site.path('pages'), site.path('styles'), api.root]);
    const shows = (labels) =>
      eventually(async () =>
        assert.deepEqual(await workbench.treeRows('Points').locator('.label-name').allInnerTexts(), labels),
      );
    await workbench.openFile('routes.txt');
    await workbench.statusBarItem(`Savepoint drifted (${apiName})`).waitFor();
    await workbench.openFile('home.txt');
    await workbench.statusBarItem(`Savepoint ready (${siteName})`).waitFor();
    await workbench.showViews('Points');
    await shows([siteName, 'master', 'Site goal', apiName, 'master', 'API goal']);
    await workbench.screenshot('several-folders');

    await workbench.runCommand('Cairn: Create Checkpoint');
    await workbench.quickInputStep(`Create Checkpoint (${siteName})`);
    await workbench.page.keyboard.press('Escape');
    await workbench.runCommand('View: Close All Editors');
    await workbench.page.locator('.editor-group-container.empty').waitFor();
    await workbench.runCommand('Cairn: Create Checkpoint');
    await workbench.pick(apiName);
    await workbench.answer('Create Checkpoint', 'Only the API');
    const subjects = (repo) => repo.git('for-each-ref', '--format=%(subject)', 'refs/checkpoints');
    await eventually(() => assert.match(subjects(api), /Only the API/));
    assert.doesNotMatch(subjects(site), /Only the API/);

    await workbench.runCommand('Workspaces: Remove Folder from Workspace...');
    await workbench.pick(apiName);
    await shows(['master', 'Site goal']);
  });
});

describe("a window with the editor's own chat", () => {
  it('gives it the prompt and the briefing, and starts the MCP server', async () => {
    const workbench = await openWindow((await ownDemo()).root, { settings: { 'chat.disableAIFeatures': false } });
    await workbench.runCommand('Cairn: Resume Savepoint in…');
    await workbench.pick('VS Code chat');
    const input = workbench.page.locator('.interactive-input-part');
    await input.getByText(/Resume\searlier\swork/).waitFor();
    await input
      .getByRole('button', { name: /[0-9a-f]{8}\.md/ })
      .first()
      .waitFor();
    await workbench.screenshot('resume-chat');

    // Starting shows the server's log too, but shows another if the editor has not yet made that one.
    for (const action of ['Start Server', 'Show Output']) {
      await workbench.runCommand('MCP: List Servers');
      await workbench.pick('Cairn');
      await workbench.pick(action);
      await workbench.page.locator('.panel .output-view').waitFor();
    }
    await workbench.page.getByText(/Discovered\s\d+\stools/).waitFor();
  });
});

describe('a window in Restricted Mode', () => {
  it('starts the views when the workspace is trusted', async () => {
    const repo = tempRepo({ 'a.txt': 'one\n' });
    await save(repo, { goal: 'Wait for trust' });
    const workbench = await openWindow(repo.root, { trusted: false });
    await workbench.showContainer('Cairn');
    await workbench.press(workbench.page.locator('.sidebar'), 'Manage Workspace Trust');
    await workbench.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await workbench.treeRow('Wait for trust', 'Points').waitFor();
    await workbench.statusBarItem('Savepoint ready').waitFor();
  });
});

describe('a window without Git', () => {
  // VSCODE_CLI keeps the editor from taking the PATH of a login shell.
  before(() => restartEditor({ PATH: tempFolder('bin'), VSCODE_CLI: '1' }));
  after(closeEditor);

  it('says so in the view, and when a command is run', async () => {
    const workbench = await openWindow(tempRepo({ 'a.txt': 'one\n' }).root);
    await workbench.showContainer('Cairn');
    await workbench.page.getByText('Cairn needs Git 2.30 or newer on the PATH').waitFor();
    await workbench.runCommand('Cairn: Create Savepoint');
    await workbench.notification('Git was not found').waitFor();
    await workbench.screenshot('no-git');
  });
});
