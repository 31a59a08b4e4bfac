import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { openRepo } from '../../core/git/repo';
import { CairnError } from '../../core/platform/errors';
import { recordFailure, recordSuccess } from '../../core/recording/activity';
import { cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { openWorkbench } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { tempFolder } from '../support/environment';
import { ClaudeTranscript } from '../support/transcripts/claude';
import { ownDemo } from './fixtures';

const HOSTILE = 'Fix "it"; touch PWNED $(touch PWNED) `touch PWNED`';
const OWN_SETTINGS = '{\n  "model": "opus"\n}\n';

/** Notes its arguments and, as Claude Code does, runs the start hooks of the repository's settings. */
const standIn = (record) => `#!${process.execPath}
const fs = require('node:fs');
const { hooks } = JSON.parse(fs.readFileSync('.claude/settings.json', 'utf8'));
const id = crypto.randomUUID();
const input = JSON.stringify({
  hook_event_name: 'SessionStart', source: 'startup', session_id: id, cwd: process.cwd(),
  transcript_path: process.env.HOME + '/.claude/projects/shop/' + id + '.jsonl',
});
const context = (hooks?.SessionStart ?? []).flatMap((group) => group.hooks)
  .map(({ command }) => require('node:child_process').execSync(command, { input })).join('');
fs.writeFileSync(${JSON.stringify(record)}, JSON.stringify({ args: process.argv.slice(2), context }));
`;

(process.platform === 'win32' ? describe.skip : describe)('agents in the editor', () => {
  let shop, record, settings;
  let workbench: Workbench;
  const agent = (name) => workbench.treeRow(name, 'Agents');
  const briefingOf = ({ args }) => path.join(shop.root, /\.savepoint\/briefings\/\w+\.md/.exec(args[0])[0]);

  async function startClaude() {
    rmSync(record, { force: true });
    await workbench.quickInputStep('Choose the agent');
    await workbench.screenshot('resume-in');
    await workbench.pick('Claude Code');
    return eventually(() => JSON.parse(readFileSync(record, 'utf8')));
  }

  async function open() {
    shop = await ownDemo();
    settings = path.join(shop.root, '.claude', 'settings.json');
    mkdirSync(path.dirname(settings), { recursive: true });
    writeFileSync(settings, OWN_SETTINGS);
    const bin = tempFolder('bin');
    record = path.join(bin, 'started.json');
    writeFileSync(path.join(bin, 'claude'), standIn(record), { mode: 0o755 });
    // No real agent can be reached from this PATH.
    const env = { PATH: [bin, execFileSync('git', ['--exec-path'], { encoding: 'utf8' }).trim()].join(':') };
    const system = process.platform === 'darwin' ? 'osx' : 'linux';
    workbench = await openWorkbench(shop.root, {
      settings: {
        [`terminal.integrated.env.${system}`]: env,
        [`terminal.integrated.profiles.${system}`]: { plain: { path: '/bin/sh' } },
        [`terminal.integrated.defaultProfile.${system}`]: 'plain',
      },
    });
    new ClaudeTranscript(workbench.env.HOME, shop.root).turn(HOSTILE, 'Fixed.');
    cairnJson(shop.root, ['stash'], { env: workbench.env });
  }

  async function openConnected() {
    await open();
    cairnJson(shop.root, ['setup', '--agent', 'claude', '--scope', 'repo', '--apply'], { env: workbench.env });
  }

  it('starts an agent that is not connected with a briefing file, and types nothing from a Point', async () => {
    await open();
    await workbench.showViews('Points');
    await workbench.contextMenu(workbench.treeRow('master', 'Points'), 'Resume in…');
    const started = await startClaude();
    assert.equal(started.args.length, 1);
    assert.doesNotMatch(started.args[0], /PWNED/);
    assert.ok(readFileSync(briefingOf(started), 'utf8').includes('touch PWNED'));
    assert.ok(!existsSync(path.join(shop.root, 'PWNED')));
    assert.doesNotMatch(shop.git('status', '--porcelain', '-uall'), /briefings/);
    await workbench.runCommand('Terminal: Kill All Terminals');
    await eventually(() => assert.ok(!existsSync(briefingOf(started))));
  });

  it('says that an agent is not installed', async () => {
    await open();
    await workbench.showViews('Points');
    await workbench.contextMenu(workbench.treeRow('master', 'Points'), 'Resume in…');
    await workbench.pick('Codex');
    const dialog = workbench.dialog(/Codex does not seem to be installed[^]*@openai\/codex/);
    await workbench.press(dialog, 'Cancel');
  });

  it('connects the installed agents and the Git hook, after a preview', async () => {
    await open();
    await workbench.showViews('Agents');
    await workbench.runCommand('Cairn: Connect Agents');
    await workbench.quickInputStep('Choose what Cairn should record');
    await workbench.screenshot('connect-choose');
    await workbench.answer('Choose what Cairn should record');
    await workbench.pick('For This Repository');
    await workbench.quickPickRow('Apply').waitFor();
    await workbench.page.locator('.multiDiffEntry').getByText('SessionStart').first().waitFor();
    await workbench.screenshot('connect-preview');
    assert.equal(readFileSync(settings, 'utf8'), OWN_SETTINGS);
    await workbench.pick('Apply');
    await workbench.quickPickRow('Add a Git hook').waitFor();
    await workbench.answer('Choose what else');
    const dialog = workbench.dialog(/connected for this repository[^]*Left to you/);
    await dialog.waitFor();
    await workbench.screenshot('connect-steps');
    await workbench.press(dialog, /^Close$/);
    await agent('Claude Code')
      .filter({ hasText: /Recorded \d/ })
      .waitFor();
    await agent('Git hook').filter({ hasText: 'Nothing recorded yet' }).waitFor();
    await workbench.activeTab('Connect Agents').waitFor({ state: 'hidden' });
  });

  it("hands a connected agent the Savepoint's briefing through its start hook", async () => {
    await openConnected();
    shop.write({ 'later.txt': 'Drift, for the refresh to end.\n' });
    await workbench.statusBarItem('Savepoint drifted').waitFor();
    await workbench.runCommand('Cairn: Refresh Savepoint');
    await workbench.statusBarItem(/Savepoint (ready|blocked)/).waitFor();
    await workbench.runCommand('Cairn: Load Savepoint');
    await workbench.pick('Resume in…');
    const started = await startClaude();
    assert.match(started.context, /checked against the files now/);
    assert.match(started.args[0], /Cairn has given you a briefing/);
    assert.match(readFileSync(briefingOf(started), 'utf8'), /^# Handoff/);
  });

  it("shows a hook's failure while the view is hidden, until it records again", async () => {
    await openConnected();
    await workbench.showViews('Agents');
    const repo = await openRepo(shop.root);
    const badge = workbench.page.locator('.activitybar').getByRole('tab', { name: /Not recording.*Claude Code/ });
    await workbench.showContainer('Explorer');
    await recordFailure(repo, 'claude', 'stop', new CairnError('disk-full', 'The disk is full.'));
    await badge.waitFor();
    await workbench.showContainer('Cairn');
    await agent('The disk is full.').waitFor();
    await workbench.screenshot('agents-failure');
    await recordSuccess(repo, 'claude');
    await agent('Claude Code')
      .filter({ hasText: /Recorded \d/ })
      .waitFor();
    await badge.waitFor({ state: 'hidden' });
  });

  it('disconnects one agent from its row, and leaves its settings as they were', async () => {
    await openConnected();
    await workbench.showViews('Agents');
    await workbench.press(agent('Claude Code'), 'Disconnect Agents');
    await workbench.pick('Apply');
    await agent('Claude Code').filter({ hasText: 'Not connected' }).waitFor();
    assert.equal(readFileSync(settings, 'utf8'), OWN_SETTINGS);
  });
});
