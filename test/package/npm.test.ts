import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../../scripts/project';
import { tempFolder } from '../support/environment';

const WINDOWS = process.platform === 'win32';

function run(cwd, program, ...args) {
  // On Windows npm and the commands that it installs are .cmd files, which only a shell can start.
  const shell = WINDOWS && program !== 'git';
  const words = shell ? args.map((arg) => `"${arg}"`) : args;
  const { status, stdout, stderr, error } = spawnSync(program, words, { cwd, shell, encoding: 'utf8' });
  assert.equal(status, 0, `${program} ${args.join(' ')}\n${error ?? stdout + stderr}`);
  return stdout;
}

const npm = (cwd, ...args) => run(cwd, 'npm', ...args, '--prefer-offline', '--no-audit', '--no-fund');

const globalCommand = (prefix) => path.join(prefix, WINDOWS ? 'cairn.cmd' : 'bin/cairn');

function commitAll(folder) {
  run(folder, 'git', 'init', '--quiet');
  run(folder, 'git', 'add', '--all');
  run(folder, 'git', '-c', 'user.name=Cairn tests', '-c', 'user.email=tests@cairn.invalid', 'commit', '-qm', 'Start');
}

/** A repository that holds the checkout as it is now, committed or not. */
function publishCheckout() {
  const folder = tempFolder();
  const files = run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((file) => file && existsSync(path.join(ROOT, file)))) {
    cpSync(path.join(ROOT, file), path.join(folder, file));
  }
  commitAll(folder);
  return `git+${pathToFileURL(folder)}`;
}

function assertSaves(cairn) {
  const project = tempFolder();
  writeFileSync(path.join(project, 'app.js'), 'one\n');
  commitAll(project);
  writeFileSync(path.join(project, 'app.js'), 'two\n');

  run(project, cairn, 'run', '--', 'node', '--check', 'app.js');
  const answers = ['--goal', 'Count to three', '--current-state', 'Reached two', '--next-action', 'Write three'];
  run(project, cairn, 'save', ...answers, '--assert-no-active-commands');

  assert.match(readFileSync(path.join(project, '.savepoint/SAVEPOINT.md'), 'utf8'), /^- Goal: Count to three$/m);
  assert.equal(JSON.parse(run(project, cairn, 'load', '--json')).resumeReady, true);
}

describe('the npm package', () => {
  describe('from npm pack', () => {
    let packed, tarball;
    before(() => {
      const folder = tempFolder();
      [packed] = JSON.parse(npm(ROOT, 'pack', '--json', '--foreground-scripts=false', '--pack-destination', folder));
      tarball = path.join(folder, packed.filename);
    });

    it('holds the command line, and no source, test or editor bundle', () => {
      const needed =
        /^(package\.json|LICENSE|(README|CHANGELOG)\.md|(skills|docs|media\/screenshots)\/.+|dist\/sqlite\/sqlite3\.(mjs|wasm)|dist\/(cli|chunks\/cli\/\w+)\.js(\.LICENSES\.txt)?)$/;
      assert.deepEqual(
        packed.files.map((file) => file.path).filter((file) => !needed.test(file)),
        [],
      );
    });

    it('holds all that its README shows and links to', () => {
      const named = readFileSync(path.join(ROOT, 'README.md'), 'utf8').match(/(?<=\]\()(?!https:)[^)#]+/g);
      assert.deepEqual(
        named.filter((name) => !packed.files.some((file) => file.path === name)),
        [],
      );
    });

    it('holds SQLite', () => {
      assert.equal(packed.files.filter((file) => file.path.startsWith('dist/sqlite/')).length, 2);
    });

    it('installs globally with no other package, and saves', () => {
      const prefix = tempFolder();
      // With an empty cache and no network, any dependency would fail the install.
      npm(prefix, 'install', '--global', '--prefix', prefix, '--offline', '--cache', tempFolder(), tarball);
      assertSaves(globalCommand(prefix));
    });
  });

  describe('from a git URL', () => {
    let url;
    before(() => {
      url = publishCheckout();
    });

    it('builds itself as a dependency, and saves', () => {
      const project = tempFolder();
      writeFileSync(path.join(project, 'package.json'), '{ "private": true }');
      npm(project, 'install', url);
      assertSaves(path.join(project, 'node_modules/.bin', WINDOWS ? 'cairn.cmd' : 'cairn'));
    });

    it('installs globally with --install-links, and saves', () => {
      const prefix = tempFolder();
      npm(prefix, 'install', '--global', '--install-links', '--prefix', prefix, url);
      assertSaves(globalCommand(prefix));
    });

    it('refuses a global install that would leave a broken command, and names the flag', () => {
      const prefix = tempFolder();
      assert.throws(() => npm(prefix, 'install', '--global', '--prefix', prefix, url), /again with --install-links/);
    });
  });
});
