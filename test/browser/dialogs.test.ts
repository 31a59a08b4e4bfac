import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { cairn, cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { openWindow, openWorkbench } from '../support/editor/open';
import { tempFolder } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { tempRepo, TestRepo } from '../support/repo';
import { ClaudeTranscript } from '../support/transcripts/claude';

const SAVEPOINT = '.savepoint/SAVEPOINT.md';

describe('a plain folder that holds repositories', () => {
  it("acts on the active file's and names it, knows them after a reload, and gives the tour", async () => {
    const parent = tempFolder('projects');
    const [api, web, deep] = ['api', 'web', 'tools/lint'].map((name) => {
      const repo = new TestRepo(path.join(parent, name));
      tempRepo({ [`${path.basename(name)}.txt`]: 'one\n' }).git('clone', '--quiet', '.', repo.root);
      return repo;
    });
    const workbench = await openWindow(parent, { settings: { 'git.enabled': false } });
    async function saveFrom(name: string) {
      await workbench.openFile(`${name}.txt`);
      await workbench.statusBarItem(/Savepoint \w+ \(/).waitFor({ state: 'hidden' });
      await workbench.runCommand('Cairn: Create Savepoint');
      await workbench.answer(`Create Savepoint (${name})`, `Finish ${name}`);
      await workbench.answer('Current state', 'Half done');
      await workbench.answer('Next action', 'Do the rest');
      await workbench.pick('Unknown');
      await workbench.activeTab('SAVEPOINT.md').waitFor();
      await workbench.statusBarItem(`Savepoint blocked (${name})`).waitFor();
    }
    await saveFrom('api');
    await saveFrom('web');
    assert.match(api.read(SAVEPOINT), /Goal: Finish api/);
    assert.match(web.read(SAVEPOINT), /Goal: Finish web/);

    await workbench.openFile('lint.txt');
    await workbench.runCommand('Cairn: Create Checkpoint');
    await workbench.answer('Create Checkpoint (lint)', 'Further down');
    await eventually(() => assert.match(deep.git('for-each-ref', '--format=%(subject)'), /Further down/));
    await workbench.runCommand('View: Close All Editors');
    await workbench.activeTab('lint.txt').waitFor({ state: 'hidden' });

    cairnJson(api, ['setup', '--agent', 'claude', '--scope', 'repo', '--apply'], { env: workbench.env });
    await workbench.page.reload();
    await workbench.showContainer('Cairn');
    for (const row of ['api', 'Finish api', 'web', 'Finish web', 'lint'])
      await workbench.treeRow(row, 'Points').waitFor();

    await workbench.runCommand('Cairn: Take the Tour');
    await workbench.activeTab('Walkthrough: Cairn').waitFor();
    const tick = (step: string) => workbench.page.locator(`.getting-started-step[data-step-id$="#${step}"] .complete`);
    await tick('connect').waitFor();
    assert.equal(await tick('share').count(), 0);
    assert.equal(await workbench.page.locator('.editor-group-container').count(), 1);
    await workbench.screenshot('several-repositories');
  });
});

describe('the dialogs for going back', () => {
  it('review a restore as Source Control would, and name both Git branches', async () => {
    const repo = tempRepo({ 'a.txt': 'one\n', 'logo.png': Buffer.from([0x89, 0, 1, 0, 0, 2]) });
    cairnJson(repo, ['checkpoint', 'create', 'Working']);
    repo.git('switch', '--quiet', '--create', 'feature');
    repo.commit({ 'a.txt': 'two\n', 'logo.png': Buffer.from([0x89, 0, 3, 0, 0, 4]), 'new.txt': 'new\n' });
    const workbench = await openWorkbench(repo.root);
    await workbench.runCommand('Cairn: Restore Checkpoint…');
    await workbench.pick('#1');
    await workbench.quickPickRow('These files are from main, and you are on feature').waitFor();
    await workbench.screenshot('restore-other-branch');

    await workbench.pick('Review the Changes');
    await workbench.activeTab('3 files').waitFor();
    const file = (name) => workbench.page.locator('.multiDiffEntry').filter({ hasText: name, visible: true });
    await file('logo.png')
      .getByText(/Checkpoint\s1:\snot\sshown/)
      .waitFor();
    const marks = ['a.txt', 'logo.png', 'new.txt'].map((name) => file(name).locator('.header .status').textContent());
    assert.deepEqual(await Promise.all(marks), ['', '', 'D']);
    await workbench.screenshot('restore-review');
    const [list, line] = [workbench.quickInput, file('a.txt').getByText('one')].map((each) => each.boundingBox());
    assert.ok((await list).y + (await list).height < (await line).y + (await line).height, 'The list covers the diff.');

    await workbench.page.keyboard.press('Escape');
    assert.equal(repo.read('a.txt'), 'two\n');
  });

  it('name a turn by its title, and check a branch and a folder while they are typed', async () => {
    const repo = tempRepo({ 'a.txt': 'one\n' });
    const point = new HookedClaude(repo).turn('Add the notes', { 'notes.txt': 'notes\n' });
    cairnJson(repo, ['branch', 'create', 'try/cache', point]);
    const side = new TestRepo(path.join(tempFolder(), 'side'));
    repo.git('worktree', 'add', '--quiet', '--detach', side.root);
    rmSync(side.root, { recursive: true });
    repo.write({ 'notes.txt': 'edited\n' });
    const workbench = await openWorkbench(repo.root);

    await workbench.runCommand('Cairn: Revert Turn…');
    await workbench.pick('Add the notes');
    await workbench.press(workbench.dialog('Reverting "Add the notes" conflicts'), /^Close$/);
    repo.write({ 'notes.txt': 'notes\n' });
    cairnJson(repo, ['revert', point, '--yes']);
    await workbench.runCommand('Cairn: Undo Last Restore…');
    await workbench.quickInputStep('before reverting "Add the notes"');
    await workbench.pick('notes.txt');
    await workbench.pick('Back to the List');
    await workbench.quickPickRow('notes.txt').waitFor();
    await workbench.screenshot('undo-title');
    await workbench.page.keyboard.press('Escape');

    await workbench.runCommand('Cairn: Resume in New Worktree…');
    await workbench.pick('Add the notes');
    await workbench.pick('New Branch…');
    await workbench.answer('Name the Point branch', 'try');
    await workbench.quickInputStep('Git cannot keep "try" beside it');
    await workbench.answer('Resume in New Worktree', 'other');
    await workbench.answer('Name a new or empty folder', side.root);
    await workbench.notification('Made the worktree side').waitFor();
    assert.equal(side.read('notes.txt'), 'notes\n');
  });
});

describe('a blocked milestone', () => {
  it("shows its advice, takes the agent's fix with the work, and mentions a failure that was not repeated", async () => {
    const repo = tempRepo({ 'a.txt': 'one\n' }, { config: { 'cairn.milestoneMode': 'remind' } });
    const claude = new HookedClaude(repo);
    claude.turn('Add the notes', { 'a.txt': 'two\n', 'new.txt': 'one \ntwo \n' });
    const workbench = await openWorkbench(repo.root);
    const row = (label) => workbench.treeRow(label, 'Milestones');
    await workbench.showViews('Milestones');
    await row('new.txt:2').waitFor();
    await row('Mend the whitespace on these lines.').click();
    await workbench.notification("Git's whitespace check fails. Mend the whitespace").waitFor();
    await workbench.screenshot('milestone-advice');

    claude.turn('Fix the whitespace', { 'new.txt': 'one\ntwo\n' });
    await row('Ready to commit').waitFor();
    await row('a.txt').waitFor();
    assert.equal(cairn(repo, ['run', '--', 'git', 'diff', '--quiet']).code, 1);
    repo.write({ 'unrelated.txt': 'three\n' });
    await workbench.press(row('Last test run failed'), 'Commit Milestone');
    await workbench.quickInputStep('failed, and was not repeated');
    await workbench.screenshot('milestone-unrepeated');
    await workbench.answer('Commit Milestone: 3 files', 'Add the notes');
    await row('Nothing to commit').waitFor();
    assert.equal(repo.git('status', '--short'), '');
  });
});

describe('the draft of a Savepoint', () => {
  it("shows a new Session's request beside the old goal, and titles the Point with it", async () => {
    const repo = tempRepo({ 'a.txt': 'one\n' });
    const workbench = await openWorkbench(repo.root);
    const session = () => new ClaudeTranscript(workbench.env.HOME, repo.root);
    const cli = (...args: string[]) => cairn(repo, args, { env: workbench.env });
    session().turn('Round to whole cents', 'Totals are rounded. Next: round the tax.');
    cli('save');
    const next = session().turn('Translate the checkout page', 'The form is in French. Next: translate the errors.');
    assert.equal(cli('resume', '--session', next.id).code, 0);

    await workbench.runCommand('Cairn: Create Savepoint');
    await workbench.quickPickRow('Goal').getByText('Round to whole cents').waitFor();
    await workbench.quickPickRow('Latest request').getByText('Translate the checkout page').waitFor();
    await workbench.screenshot('draft-latest-request');
    await workbench.pick('Save');
    await workbench.activeTab('SAVEPOINT.md').waitFor();
    assert.equal(repo.git('log', '-1', '--format=%s', 'refs/points/heads/master'), 'Translate the checkout page');

    await workbench.runCommand('Cairn: Create Savepoint');
    await workbench.pick('Latest request');
    await workbench.quickInputStep('Goal');
    assert.equal(await workbench.quickInput.getByPlaceholder('Goal').inputValue(), 'Translate the checkout page');
  });
});
