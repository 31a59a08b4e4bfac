import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { classifyPrompt } from '../../../core/agents/wording';
import { appendPoint } from '../../../core/points/store';
import { commandLine, isOnPath, prepareLaunch } from '../../../core/workflows/launch';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';

describe('starting an agent with a briefing', () => {
  async function launcher(files = {}) {
    const repo = tempRepo({ 'a.txt': 'one\n', ...files });
    const opened = await repo.open();
    await appendPoint(opened, { kind: 'stash', title: 'Round the total', git: {}, events: [] });
    return { repo, launch: () => prepareLaunch(opened, { points: ['master'], connected: false }) };
  }

  it('keeps the briefing out of Git where the Savepoint is tracked', async () => {
    const { repo, launch } = await launcher({ '.savepoint/.gitignore': '' });
    assert.ok(existsSync((await launch()).file));
    assert.equal(repo.git('status', '--porcelain', '-uall'), '');
  });

  it('opens with a prompt that a drafted Savepoint does not take for the goal', async () => {
    const { launch } = await launcher();
    assert.equal(classifyPrompt((await launch()).prompt), 'housekeeping');
  });

  it('deletes old briefings, and keeps one that an agent may still read', async () => {
    const { launch } = await launcher();
    const [old, recent] = [await launch(), await launch()];
    utimesSync(old.file, 0, 0);
    await launch();
    assert.deepEqual([existsSync(old.file), existsSync(recent.file)], [false, true]);
  });

  it('does not write through a link', async () => {
    const { repo, launch } = await launcher();
    const outside = tempFolder();
    mkdirSync(repo.path('.savepoint'));
    symlinkSync(outside, repo.path('.savepoint/briefings'), 'junction');
    await assert.rejects(launch(), { code: 'savepoint-folder-link' });
    assert.deepEqual(readdirSync(outside), []);
  });

  it('refuses a prompt that some shell or agent would interpret', () => {
    assert.equal(commandLine('gemini', 'Read a/b.md.'), 'gemini --prompt-interactive "Read a/b.md."');
    for (const prompt of ['--yolo', '/quit', 'a\n', ...[...'"$`%!\\^&@\u201d'].map((sign) => `a${sign}b`)]) {
      assert.throws(() => commandLine('claude', prompt), { code: 'unsafe-prompt' }, prompt);
    }
  });

  it('finds a program on the PATH, and takes no folder for one', async () => {
    const bin = tempFolder();
    mkdirSync(path.join(bin, 'codex'));
    writeFileSync(path.join(bin, process.platform === 'win32' ? 'claude.cmd' : 'claude'), '', { mode: 0o755 });
    assert.deepEqual([isOnPath('claude', bin), isOnPath('codex', bin)], [true, false]);
  });
});
