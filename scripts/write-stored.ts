// Writes test/stored/<version>/: a repository with every kind of thing that this version stores.
// Run it once for a release that stores something new: `node scripts/run.js write-stored`.
import '../test/support/isolate';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import manifest from '../package.json';
import { cairnJson } from '../test/support/cli';
import { tempFolder } from '../test/support/environment';
import { HookedClaude, HookedCopilot } from '../test/support/hooked';
import { tempRepo } from '../test/support/repo';
import { observe, STORED } from '../test/support/stored';
import { build, Failure } from './project';

function tellStory() {
  const repo = tempRepo({ 'cart.js': 'let total = 0;\n', 'test.js': '', '.gitignore': 'out/\n' });
  const run = (...args: string[]) => cairnJson(repo, args);
  const remote = tempFolder('remote');
  repo.git('init', '--quiet', '--bare', remote);
  repo.git('remote', 'add', 'origin', remote);
  run('hooks', 'install');
  run('milestone', 'init', '--mode', 'remind');

  const claude = new HookedClaude(repo);
  claude.turn('Round the total', { 'cart.js': 'let total = 0;\ntotal = Math.round(total);\n' }, 'Rounded once.');
  run('milestone', 'commit', '-m', 'Round the total');
  repo.git('commit', '--amend', '--no-edit', '--date=2026-01-01T00:00:00Z');
  const turn = claude.turn('Add the tax', { 'tax.js': 'export const rate = 0.2;\r\n' }, 'The rate is 25%.');
  run('stash');
  run('note', `${turn}:4`, 'The rate is 20%.');
  run('push', '--yes');

  const teammate = repo.clone();
  teammate.git('remote', 'set-url', 'origin', remote);
  cairnJson(teammate, ['fetch']);
  new HookedCopilot(teammate).turn('Write the notes', { 'notes.md': 'Totals round once.\n' });
  cairnJson(teammate, ['stash']);
  cairnJson(teammate, ['push', '--with-files', '--yes']);

  const aside = new HookedCopilot(repo);
  aside.turn('An aside, to be forgotten');
  run('stash', '--branch', 'try/aside');
  run('forget', `${run('log', 'try/aside').at(-1).id}:1`, '--yes');

  repo.write({ 'cart.js': 'staged\n', 'soon.js': 'soon\n' });
  repo.git('add', 'cart.js');
  repo.git('add', '--intent-to-add', 'soon.js');
  repo.write({ 'cart.js': 'working\n', 'big.bin': Buffer.alloc(21 * 1024 * 1024) });
  symlinkSync('cart.js', repo.path('link'));
  run('checkpoint', 'create', 'Half staged');
  repo.write({ 'big.bin': null });
  run('checkpoint', 'restore', 'latest', '--staged', '--yes');

  claude.turn('Check the total');
  run('run', '--', 'node', 'test.js');
  run('save', '--session', claude.id, '--next-action', 'Round the refunds', '--assert-no-active-commands');
  run('fetch', '--join');
  run('save', '--session', claude.id, '--next-action', 'Round the refunds', '--assert-no-active-commands');
  run('push', '--with-files', '--yes');
  run('resume', 'try/aside');
  return repo;
}

export function writeStored() {
  const folder = path.join(STORED, manifest.version);
  if (existsSync(folder)) throw new Failure(`${folder} exists. What a release stored is never written again.`);
  build(['cli']);
  const repo = tellStory();
  rmSync(repo.path('.git/cairn/index'), { recursive: true });
  const files = ['.git/cairn', '.savepoint']
    .flatMap((top) =>
      readdirSync(repo.path(top), { recursive: true, encoding: 'utf8' }).map((name) => `${top}/${name}`),
    )
    .filter((name) => statSync(repo.path(name)).isFile());
  const state = {
    settings: repo
      .git('config', '--local', '--get-regexp', '^cairn\\.')
      .split('\n')
      .map((line) => line.split(' ')),
    files: Object.fromEntries(files.map((name) => [name, readFileSync(repo.path(name), 'utf8')])),
  };
  const expected = observe(repo);
  mkdirSync(folder, { recursive: true });
  repo.git('bundle', 'create', path.join(folder, 'refs.bundle'), '--all');
  writeFileSync(path.join(folder, 'state.json'), `${JSON.stringify(state, null, 2)}\n`);
  writeFileSync(path.join(folder, 'expected.json'), `${JSON.stringify(expected, null, 2)}\n`);
}
