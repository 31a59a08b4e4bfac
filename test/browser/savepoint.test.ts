import assert from 'node:assert/strict';
import path from 'node:path';
import { cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { openWindow, openWorkbench } from '../support/editor/open';
import { tempFolder } from '../support/environment';
import { tempRepo, TestRepo } from '../support/repo';
import { ClaudeTranscript } from '../support/transcripts/claude';

const FILES = {
  'README.md': '# Shop\n',
  'src/cart.js': 'export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n',
  'src/tax.js': 'export const tax = (amount) => amount * 0.2;\n',
};

function shop() {
  const repo = new TestRepo(path.join(tempFolder(), 'shop'));
  tempRepo(FILES).git(
    'clone',
    '--quiet',
    '--config=user.name=Test',
    '--config=user.email=test@example.invalid',
    '.',
    repo.root,
  );
  return repo;
}

async function describeWork(workbench, goal) {
  await workbench.answer('Goal', goal);
  await workbench.answer('Current state', 'Cart totals are in whole cents; tax is not.');
  await workbench.answer('Next action', 'Round in src/tax.js, then run npm test.');
  await workbench.pick('They pass');
  await workbench.answer('Which command passed?', 'npm test');
  await workbench.activeTab('SAVEPOINT.md').waitFor();
}

describe('Create Savepoint', () => {
  it('saves the draft of a Session with one Enter', async () => {
    const repo = shop();
    const workbench = await openWorkbench(repo.root);
    new ClaudeTranscript(workbench.env.HOME, repo.root)
      .prompt('Round to whole cents')
      .bash('npm test')
      .answer('Cart totals are rounded. Next: round the tax.');
    await workbench.runCommand('Cairn: Create Savepoint');
    await workbench.page.getByText('Checks: as observed, npm test passed').waitFor();
    await workbench.screenshot('drafted-savepoint');
    await workbench.page.keyboard.press('Enter');
    await workbench.statusBarItem('Savepoint ready').waitFor();
    assert.match(repo.read('.savepoint/SAVEPOINT.md'), /Next action: round the tax\.[^]*goal, from the first request/);

    await workbench.runCommand('Cairn: Create Savepoint');
    await workbench.pick(/^Checks$/);
    await workbench.pick('One fails, as expected');
    await workbench.quickInputStep('Which command fails?');
  });

  it("asks about a terminal's command, and before replacing a file that is not Cairn's", async () => {
    const repo = shop();
    repo.write({ '.savepoint/SAVEPOINT.md': 'My own notes\n' });
    const workbench = await openWorkbench(repo.root, {
      settings: { 'terminal.integrated.defaultProfile.linux': 'bash' },
    });
    await workbench.runCommand('Cairn: Create Savepoint');
    await workbench.press(workbench.dialog('Replace the Savepoint?'), 'Cancel');
    assert.equal(repo.read('.savepoint/SAVEPOINT.md'), 'My own notes\n');

    await workbench.runCommand('Terminal: Create New Terminal');
    await workbench.pick('shop');
    // Shell integration draws this mark once it is ready.
    await workbench.page.locator('.terminal-command-decoration').first().waitFor();
    await workbench.page.keyboard.type(`node -e "fs.writeFileSync('started', ''); process.stdin.resume()"\n`);
    await workbench.treeRow('started').waitFor();
    await workbench.contextMenu(workbench.treeRow('README.md'), 'Create Savepoint');
    await workbench.press(workbench.dialog('process.stdin.resume'), 'Wait');
    await workbench.notification('Waiting for commands').waitFor();
    await workbench.page.locator('.terminal-wrapper.active .xterm').click({ position: { x: 100, y: 40 } });
    await workbench.page.keyboard.press('Control+c');
    await workbench.press(workbench.dialog('Replace the Savepoint?'), 'Replace');
    await describeWork(workbench, 'Round prices');
    await workbench.statusBarItem('Savepoint ready').waitFor();
  });

  it('asks about a running task and an unsaved editor, and keeps answers on Back', async () => {
    const repo = shop();
    const task = { label: 'Generate', type: 'process', command: process.execPath, problemMatcher: [] };
    const script = "fs.writeFileSync('started', ''); setInterval(() => fs.existsSync('stop') && process.exit(), 100)";
    repo.commit({
      '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks: [{ ...task, args: ['-e', script] }] }),
    });
    const workbench = await openWorkbench(repo.root);
    // The editor reads a new folder's tasks a little later, and does not add them to a list that is open.
    await eventually(async () => {
      await workbench.runCommand('Tasks: Run Task');
      await workbench.quickPickRow('Generate').click({ timeout: 4_000 });
    });
    await workbench.treeRow('started').waitFor();
    await workbench.openFile('src/tax.js');
    await workbench.appendLine('// Typed while the task runs.');

    await workbench.runCommand('Cairn: Create Savepoint');
    await workbench.press(workbench.dialog('src/tax.js'), 'Save and Continue');
    await workbench.press(workbench.dialog('Generate'), 'Wait');
    await workbench.notification('Waiting for commands').waitFor();
    repo.write({ stop: '' });
    await workbench.answer('Goal', 'A first thought');
    await workbench.quickInputStep('Current state');
    await workbench.quickInput.getByRole('button', { name: /Back/ }).click();
    assert.equal(await workbench.quickInput.getByPlaceholder('Goal').inputValue(), 'A first thought');
    await describeWork(workbench, 'Round prices');

    await workbench.statusBarItem('Savepoint ready').waitFor();
    assert.match(
      repo.git('show', `${repo.git('for-each-ref', '--format=%(objectname)', 'refs/checkpoints')}:src/tax.js`),
      /Typed while/,
    );
  });

  it('saves from the explorer, shows the Point under master, and says which file has drifted', async () => {
    const repo = shop();
    cairnJson(repo, ['checkpoint', 'create', 'Before rounding']);
    const workbench = await openWindow(repo.root);
    await workbench.expand(workbench.treeRow('src'));
    await workbench.contextMenu(workbench.treeRow('tax.js'), 'Create Savepoint');
    await workbench.quickInputStep('Goal');
    await workbench.screenshot('create-savepoint');
    await describeWork(workbench, 'Round to whole cents');
    await workbench.statusBarItem('Savepoint ready').waitFor();
    assert.match(repo.read('.savepoint/SAVEPOINT.md'), /Files to inspect first:\s+(- )?`src\/tax\.js`/);
    assert.equal(repo.git('status', '--short'), '');

    await workbench.showContainer('Cairn');
    await workbench.treeRow('Round to whole cents', 'Points').waitFor();
    await workbench.treeRows('Checkpoints').filter({ hasText: 'Round to whole cents' }).waitFor();
    const labels = await workbench.treeRows('Points').locator('.label-name').allInnerTexts();
    assert.deepEqual(labels, ['master', 'Round to whole cents']);

    await workbench.openFile('src/cart.js');
    await workbench.appendLine('export const cents = (amount) => Math.round(amount * 100);');
    await workbench.save();
    await workbench.statusBarItem('Savepoint drifted').waitFor();
    await workbench.runCommand('Cairn: Open Savepoint');
    await workbench.activeTab('SAVEPOINT.md').waitFor();
    await workbench.page.locator('.monaco-editor .squiggly-warning').first().waitFor();
    await workbench.page.keyboard.press('F8');
    await workbench.page.locator('.marker-widget').filter({ hasText: 'src/cart.js has drifted' }).waitFor();
    // The README shows this picture, so the Git extension must have caught up.
    await workbench.statusBarItem('main*').waitFor();
    await workbench.page.mouse.move(200, 300);
    await workbench.screenshot('savepoint');

    await workbench.statusBarItem('Savepoint drifted').click();
    await workbench.quickInputStep('Savepoint has drifted');
    await workbench.activeTab('cart.js (Savepoint ↔ Working Tree)').waitFor();
    await workbench.screenshot('load-savepoint');
    await workbench.page.keyboard.press('Escape');

    await workbench.page.keyboard.press('ControlOrMeta+Shift+m');
    await workbench.problem('src/cart.js').waitFor();
    await workbench.statusBarItem('Savepoint drifted').click();
    await workbench.pick('Restore the files as saved');
    await workbench.pick(/^Restore$/);
    await workbench.statusBarItem('Savepoint ready').waitFor();
    await workbench.problem('src/cart.js').waitFor({ state: 'hidden' });

    await workbench.treeRow('Round to whole cents', 'Points').click();
    await workbench.activeTab(/SAVEPOINT\.md \([0-9a-f]{8}\)/).waitFor();
    await workbench.editor.getByText('Round to whole cents').first().waitFor();
  });
});

describe('A blocked Savepoint', () => {
  const SAVEPOINT = '.savepoint/SAVEPOINT.md';

  async function openReady() {
    const repo = shop();
    const handoff = ['--goal', 'Round prices', '--current-state', 'Half done', '--next-action', 'Finish'];
    const checks = ['--project-status', 'not-run-justified', '--reason', 'Only prose', '--next-validation', 'npm test'];
    const files = ['--files-to-inspect-first', 'src/tax.js'];
    cairnJson(repo, ['save', ...handoff, ...checks, ...files, '--assert-no-active-commands']);
    const workbench = await openWorkbench(repo.root);
    await workbench.statusBarItem('Savepoint ready').waitFor();
    return { repo, workbench };
  }

  it('shows a typed blocker in the status bar and the report, before and after Refresh', async () => {
    const { repo, workbench } = await openReady();
    repo.write({ [SAVEPOINT]: repo.read(SAVEPOINT).replace('Blocker: none', 'Blocker: Wait for approval') });
    const item = workbench.statusBarItem('Savepoint blocked');
    // The label holds the tooltip.
    assert.match(await item.getAttribute('aria-label'), /Still open: Wait for approval/);
    await item.click();
    await workbench.quickPickRow('Still open: Wait for approval').waitFor();
    await workbench.pick('Refresh Savepoint');
    await workbench.notification('Saved, but not ready. Still open: Wait for approval').waitFor();
    await item.waitFor();
  });

  it('offers to follow or drop a renamed file', async () => {
    const { repo, workbench } = await openReady();
    repo.git('mv', 'src/tax.js', 'src/vat.js');
    await workbench.statusBarItem('Savepoint drifted').click();
    await workbench.quickPickRow('Drop the File').waitFor();
    await workbench.pick('Follow the Rename');
    await workbench.statusBarItem('Savepoint ready').waitFor();
    assert.match(repo.read(SAVEPOINT), /first:\n +- `src\/vat\.js`\n/);
  });
});
