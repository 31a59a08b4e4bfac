import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { findPrograms, searchFolders } from '../../core/platform/programs';
import { shellQuote } from '../../core/platform/shell';
import { filesAt } from '../../scripts/project';
import { cairn, cairnJson, CLI } from '../support/cli';
import { tempFolder } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { tempRepo } from '../support/repo';

const onPosix = process.platform === 'win32' ? it.skip : it;

describe('the stop hook', () => {
  onPosix('starts at most 6 Git processes for an ordinary turn', () => {
    const repo = tempRepo({ 'a.js': 'one\n' });
    const agent = new HookedClaude(repo);
    agent.turn('Round the totals to whole cents', { 'a.js': 'two\n' });
    agent.prompt('Round the tax in the same way');
    agent.edit({ 'a.js': 'three\n', 'b.js': 'new\n' });
    agent.transcript.answer('Done.');

    const folder = tempFolder();
    const [log, git] = [join(folder, 'log'), findPrograms('git', searchFolders())[0]];
    const wrapper = `#!/bin/sh\necho "$*" >> ${shellQuote(log)}\nexec ${shellQuote(git)} "$@"\n`;
    writeFileSync(join(folder, 'git'), wrapper, { mode: 0o755 });
    const input = JSON.stringify(agent.payload('stop', { last_assistant_message: 'Done.' }));
    cairn(repo, ['hook', 'stop'], { input, env: { PATH: folder + delimiter + process.env.PATH } });

    const started = readFileSync(log, 'utf8')
      .replace(/-c \S+ /g, '')
      .trim()
      .split('\n');
    assert.ok(started.length <= 6, started.join('\n'));
    assert.match(repo.git('log', '-1', '--format=%s', `refs/points/sessions/claude/${agent.id}`), /Round the tax/);
  });
});

describe('the code cache', () => {
  function project() {
    const [repo, home] = [tempRepo({ 'a.js': 'one\n' }), tempFolder()];
    const options = { env: { HOME: home, USERPROFILE: home } };
    const folder = join(home, '.cairn', 'compiled');
    const create = (cli = CLI) => {
      const { status, stdout, stderr } = spawnSync(process.execPath, [cli, 'checkpoint', 'create'], {
        cwd: repo.root,
        env: { ...process.env, ...options.env },
        encoding: 'utf8',
      });
      assert.deepEqual([status, stderr], [0, '']);
      return stdout;
    };
    const run = (...args: string[]) => cairnJson(repo, args, options);
    return { home, folder, create, run, stamps: () => filesAt(folder).map((file) => statSync(file).mtimeMs) };
  }

  it('is kept only between set-up and uninstall, and stops being written', () => {
    const { home, create, run, stamps } = project();
    create();
    assert.deepEqual(readdirSync(home), []);
    run('hooks', 'install');
    for (let count = 0; count < 3; count++) create();
    const settled = stamps();
    assert.notDeepEqual(settled, []);
    create();
    assert.deepEqual(stamps(), settled);
    run('uninstall', '--yes');
    assert.deepEqual(readdirSync(home), []);
  });

  it('is passed over when it is damaged or cannot be written', () => {
    const { folder, create, run } = project();
    run('hooks', 'install');
    create();
    for (const file of filesAt(folder)) {
      const bytes = readFileSync(file);
      writeFileSync(file, bytes.fill(0xff, (bytes.length * 0.4) >> 0, (bytes.length * 0.5) >> 0));
    }
    assert.match(create(), /^Created Checkpoint 2/);
    rmSync(folder, { recursive: true });
    writeFileSync(folder, '');
    assert.match(create(), /^Created Checkpoint 3/);
  });

  it('gives way to an upgrade whose files have the same names and lengths', () => {
    const { create, run } = project();
    const copy = tempFolder();
    cpSync(dirname(CLI), copy, { recursive: true });
    run('hooks', 'install');
    create(join(copy, 'cli.js'));
    for (const file of filesAt(join(copy, 'chunks/cli')))
      writeFileSync(file, readFileSync(file, 'utf8').replace('Created Checkpoint', 'CREATED Checkpoint'));
    assert.match(create(join(copy, 'cli.js')), /^CREATED/);
  });

  onPosix('is not used where another user could write', () => {
    const { folder, create, run, stamps } = project();
    run('hooks', 'install');
    create();
    const before = stamps();
    for (const open of [folder, dirname(folder)]) {
      chmodSync(open, 0o777);
      create();
      assert.deepEqual(stamps(), before);
      chmodSync(open, 0o700);
    }
  });
});
