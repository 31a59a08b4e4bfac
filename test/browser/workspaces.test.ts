import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { eventually } from '../support/editor/eventually';
import { closeEditor, openWorkbench, restartEditor } from '../support/editor/open';
import { tempFolder } from '../support/environment';
import { tempRepo } from '../support/repo';
import { save } from '../support/savepoint';

describe('a window with several folders', () => {
  it('shows each repository once, follows the active file, and lets go of a folder that is removed', async () => {
    const site = tempRepo({ 'pages/home.txt': 'one\n', 'styles/dark.txt': 'one\n' });
    const api = tempRepo({ 'routes.txt': 'one\n' });
    await save(site, { goal: 'Site goal' });
    await save(api, { goal: 'API goal' });
    api.write({ 'routes.txt': 'two\n' });
    const [siteName, apiName] = [site, api].map(({ root }) => path.basename(root));
    const file = path.join(tempFolder(), 'shop.code-workspace');
    const list = (...folders) => writeFileSync(file, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
    list(tempFolder('notes'), site.path('pages'), site.path('styles'), api.root);

    const workbench = await openWorkbench(file);
    const shows = (labels) =>
      eventually(async () =>
        assert.deepEqual(await workbench.treeRows('Points').locator('.label-name').allInnerTexts(), labels),
      );
    await workbench.openFile('routes.txt');
    await workbench.statusBarItem(`Savepoint drifted (${apiName})`).waitFor();
    await workbench.openFile('home.txt');
    await workbench.statusBarItem(`Savepoint ready (${siteName})`).waitFor();
    await workbench.showContainer('Cairn');
    await shows([siteName, 'master', 'Site goal', apiName, 'master', 'API goal']);
    await workbench.screenshot('several-folders');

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

describe('a window without Git', () => {
  // VSCODE_CLI keeps the editor from taking the PATH of a login shell.
  before(() => restartEditor({ PATH: tempFolder('bin'), VSCODE_CLI: '1' }));
  after(closeEditor);

  it('says so in the view, and when a command is run', async () => {
    const workbench = await openWorkbench(tempRepo({ 'a.txt': 'one\n' }).root);
    await workbench.showContainer('Cairn');
    await workbench.page.getByText('Cairn needs Git 2.30 or newer on the PATH').waitFor();
    await workbench.runCommand('Cairn: Create Savepoint');
    await workbench.notification('Git was not found').waitFor();
    await workbench.screenshot('no-git');
  });
});
