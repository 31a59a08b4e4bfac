import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { refOf, withSessionLock } from '../../core/recording/standing';
import { stateFile } from '../../core/state/store';
import { cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { closeEditor, openWindow, restartEditor } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { tempFolder, useFreshHome } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { CART, projectWithPast, standInAgent } from '../support/past';
import { tempRepo, TestRepo } from '../support/repo';
import { ClaudeTranscript } from '../support/transcripts/claude';

(process.platform === 'win32' ? describe.skip : describe)('the first day, in the editor', () => {
  useFreshHome();
  after(closeEditor);

  let workbench: Workbench, repo: TestRepo, codex: ReturnType<typeof standInAgent>;
  const home = () => new TestRepo(process.env.HOME);
  const row = (label) => workbench.treeRow(label, 'Points');
  const reader = () => workbench.webview.locator('.reader');
  const refs = () => repo.git('for-each-ref', '--format=%(refname)').split('\n');

  /** An editor of its own, since these tests change the home folder. */
  async function open(prepare = () => {}) {
    repo = new TestRepo(join(tempFolder(), 'shop'));
    cpSync(tempRepo().root, repo.root, { recursive: true });
    projectWithPast(home().root, repo);
    prepare();
    codex = standInAgent('codex');
    // No real agent can be reached from this PATH.
    const git = execFileSync('git', ['--exec-path'], { encoding: 'utf8' }).trim();
    const tools = new TestRepo(tempFolder('bin'));
    symlinkSync('/bin/cat', tools.path('cat'));
    const system = process.platform === 'darwin' ? 'osx' : 'linux';
    await restartEditor({ HOME: home().root });
    workbench = await openWindow(repo.root, {
      settings: {
        'git.enabled': false,
        'window.title': '${rootName}',
        [`terminal.integrated.env.${system}`]: { PATH: [codex.folder.root, tools.root, git].join(':') },
        [`terminal.integrated.profiles.${system}`]: { plain: { path: '/bin/sh' } },
        [`terminal.integrated.defaultProfile.${system}`]: 'plain',
      },
    });
    await workbench.showViews('Points', 'Agents');
  }

  async function connect() {
    await workbench.runCommand('Cairn: Connect Agents');
    await workbench.answer('Choose what Cairn should record');
    await workbench.pick('For Me');
  }

  it('goes from set-up to another agent, with no stash, branch name or id typed', async () => {
    await open();
    await connect();
    await workbench.pick('Apply');
    await workbench.quickPickRow('Import 3 past Sessions').waitFor();
    await workbench.screenshot('first-day-offers');
    await workbench.answer('Choose what else');
    const welcome = workbench.dialog(/are connected for you[^]*Imported 4 turns from 3 Sessions[^]*Try next/);
    await welcome.waitFor();
    await workbench.screenshot('first-day-welcome');
    assert.equal(repo.git('config', 'cairn.followGitBranch'), 'true');
    assert.ok(repo.exists('.git/hooks/post-commit'));

    await workbench.press(welcome, 'Search Points…');
    await workbench.quickInputStep('Search Points');
    await workbench.page.keyboard.insertText('discount code');
    await workbench.pick('Let customers enter a discount code');
    await reader().getByText('Codes apply before rounding.').waitFor();
    await reader().getByLabel('Files written').getByText('cart.js').waitFor();
    assert.doesNotMatch(await reader().innerText(), /pruned/);
    await workbench.screenshot('first-day-search');

    await workbench.runCommand('View: Close All Editors');
    await workbench.openFile('src/money.js');
    await workbench.contextMenu(workbench.editor.getByText('Math').first(), 'Why Is This Line Here?');
    await reader().getByRole('heading', { name: "Use banker's rounding for money" }).waitFor();
    await reader().getByText('Halves now round to the even cent.').waitFor();
    await workbench.screenshot('first-day-why');

    const agent = new HookedClaude(repo);
    agent.fire('start', { source: 'startup' });
    agent.turn('Add refunds', { 'src/refund.js': 'export const refund = () => {};\n' });
    agent.turn('Never refund shipping', { 'src/cart.js': `${CART}// Shipping is not refunded.\n` });
    agent.turn('Now test partial refunds', { 'refund.test.js': 'test();\n' }, 'Two cases are still to be written.');
    agent.fire('end');
    await workbench.runCommand('View: Close All Editors');
    await workbench.runCommand('Cairn: Show Graph');
    await row('Now test partial refunds').click();
    await reader().getByText('Two cases are still to be written.').waitFor();

    await workbench.press(row('Work on main'), 'Continue in…');
    await workbench.quickPickRow('Codex').waitFor();
    await workbench.screenshot('first-day-continue');
    await workbench.pick('Codex');
    await eventually(() =>
      assert.match(codex.folder.read('briefing'), /Two cases are still to be written[^]*Never refund shipping/),
    );
    assert.match(codex.folder.read('prompt'), /^Resume earlier work\. Cairn has given you a briefing/);
  });

  it('offers again when the agents are connected, takes a no, and finds and mends what was not recorded', async () => {
    await open(() => {
      cairnJson(repo, ['setup', '--apply']);
      // As when the settings came from another machine.
      rmSync(home().path('.cairn'), { recursive: true });
    });
    await connect();
    await workbench.quickPickRow('Hooks that are in the settings already').waitFor();
    await workbench.pick('Apply');
    await workbench.quickInputStep('Choose what else');
    await workbench.page.keyboard.press('Escape');
    await workbench.press(workbench.dialog('are connected for you'), /^Close$/);
    assert.ok(!repo.exists('.git/hooks/post-commit'));

    await connect();
    await workbench.pick('Follow the Git branch');
    await workbench.pick('Import 3 past Sessions');
    await workbench.press(workbench.quickInput, 'OK');
    await workbench.press(workbench.dialog(/already connected[^]*The Git hook is installed/), /^Close$/);
    assert.doesNotMatch(repo.read('.git/config'), /cairn/);
    assert.deepEqual(refs(), ['refs/heads/main']);

    const missed = new ClaudeTranscript(home().root, repo.root);
    missed.turn('No hook ran', 'Done.');
    const turn = { at: new Date().toISOString(), agent: 'codex', id: 's', folder: '/work', files: ['notes.txt'] };
    await stateFile(await repo.open(), 'unrecorded').write(turn);
    await workbench.treeRow('Not recorded', 'Agents').filter({ hasText: 'notes.txt' }).waitFor();
    await workbench.press(workbench.view('Agents'), 'Check Recording');
    await workbench.quickPickRow(/Claude Code Session \w+ grew .* nothing was recorded/).waitFor();
    await workbench.quickPickRow('The launcher starts Cairn.').waitFor();
    await workbench.screenshot('first-day-check');
    // While a hook holds the newest Session, the import cannot end.
    await withSessionLock(await repo.open(), refOf({ agent: 'claude', id: missed.id }), async () => {
      await workbench.pick(/^Import Past Sessions$/);
      await workbench.press(workbench.notification('Importing Sessions: 3 of 4'), 'Cancel');
      await workbench.notification('The import was stopped').waitFor();
    });
    await workbench.press(workbench.notification('The import was stopped'), 'Import Past Sessions');
    await workbench.notification(/Imported \d turns? from/).waitFor();
    assert.equal(cairnJson(repo, ['log', '--all']).length, 5);
    await row('Work on main').waitFor();
    await workbench.runCommand('Cairn: Check Recording');
    await workbench.quickInputStep('No problem was found');
  });

  it('uninstalls after a preview, and writes nothing back until agents are connected again', async () => {
    await open(() => {
      for (const command of [['setup', '--apply'], ['hooks', 'install'], ['import']]) cairnJson(repo, command);
    });
    await row('Work on main').waitFor();
    await workbench.runCommand('Cairn: Uninstall…');
    await workbench.pick('Delete the History Too');
    await workbench.quickPickRow("This repository's 4 Points").waitFor();
    await workbench.quickPickRow('~/.cairn, with the launcher').waitFor();
    await workbench.screenshot('first-day-uninstall');
    await workbench.pick(/^Uninstall$/);
    const question = workbench.dialog("Delete Cairn's history of shop?");
    await question.waitFor();
    assert.ok(home().exists('.cairn/bin/cairn'));
    await workbench.press(question, 'Delete');
    await workbench.notification('No repository records anything now').waitFor();
    await workbench.view('Points').getByText('Cairn was uninstalled').waitFor();
    await workbench.screenshot('first-day-uninstalled');

    // Listing the Sessions would leave a cache, and starting would write the launcher.
    await Promise.all([workbench.page.waitForEvent('load'), workbench.runCommand('Developer: Reload Window')]);
    await workbench.view('Points').getByText('Cairn was uninstalled').waitFor();
    await workbench.runCommand('Cairn: Save Session');
    await workbench.notification('does nothing in this workspace').waitFor();
    assert.deepEqual([refs(), repo.exists('.git/cairn'), home().exists('.cairn')], [['refs/heads/main'], false, false]);

    await workbench.press(workbench.view('Points'), 'Connect Agents');
    await workbench.quickInputStep('Choose what Cairn should record');
    assert.ok(home().exists('.cairn/bin/cairn'));
  });
});
