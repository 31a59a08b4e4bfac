import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import lockfile from '../../../package-lock.json';
import manifest from '../../../package.json';
import { tempFolder } from '../../support/environment';
import { TestRepo, type Files } from '../../support/repo';
import { ROOT } from '../../../scripts/project';

describe('the first-run install', () => {
  const SCRIPT = 'scripts/run.js';

  /** A project with one local dependency, so that `npm ci` needs no registry. */
  function project() {
    const root = tempFolder();
    cpSync(path.join(ROOT, SCRIPT), path.join(root, SCRIPT));
    mkdirSync(path.join(root, 'part'));
    writeFileSync(path.join(root, 'part/package.json'), '{ "name": "part", "version": "1.0.0" }');
    writeFileSync(path.join(root, 'package.json'), '{ "devDependencies": { "part": "file:part" } }');
    const env = { ...process.env, npm_config_offline: 'true', npm_config_update_notifier: 'false' };
    spawnSync('npm install --package-lock-only --no-audit', { cwd: root, shell: true, env });
    const installs = () => {
      const { status, stderr } = spawnSync(process.execPath, [SCRIPT], { cwd: root, encoding: 'utf8', env });
      assert.equal(status, 0, stderr);
      return stderr.includes('Installing dependencies');
    };
    return { root, installs };
  }

  it('runs on a fresh clone, and again only when the lockfile is newer', () => {
    const { root, installs } = project();
    assert.equal(installs(), true);
    assert.ok(existsSync(path.join(root, 'node_modules/part')));
    assert.equal(installs(), false);
    utimesSync(path.join(root, 'node_modules/.package-lock.json'), 1, 1);
    assert.equal(installs(), true);
  });

  it("leaves alone a node_modules that is a link to another checkout's", () => {
    const { root, installs } = project();
    symlinkSync(tempFolder(), path.join(root, 'node_modules'), 'junction');
    assert.equal(installs(), false);
  });
});

describe("the dependencies' install scripts", () => {
  it('are all denied, so that an install from a git URL downloads and compiles nothing on the side', () => {
    const withScripts = Object.entries(lockfile.packages).filter(([, entry]) => 'hasInstallScript' in entry);
    const denied = withScripts.map(([folder]) => [folder.split('node_modules/').at(-1), false]);
    assert.deepEqual(manifest.allowScripts, Object.fromEntries(denied));
  });
});

describe('the build', () => {
  /** Writes each bundle that it is asked for from one source, and keeps the names. */
  const WEBPACK = `const fs = require('node:fs');
    const names = process.argv[3].replace('only=', '');
    fs.writeFileSync('asked', names);
    if (fs.readFileSync('core/a.ts', 'utf8') === 'broken') process.exit(1);
    for (const name of names.split(',')) fs.cpSync('core/a.ts', 'dist/' + name + '.js');`;

  it('makes a bundle again only when a source or the bundle itself has changed, or the last try failed', async () => {
    const project = new TestRepo(tempFolder());
    project.write({ 'core/a.ts': 'one', 'node_modules/webpack/bin/webpack.js': WEBPACK });
    for (const file of ['scripts/project.ts', 'scripts/readme.ts']) cpSync(path.join(ROOT, file), project.path(file));
    const { build } = await import(project.path('scripts/project.ts'));
    const builtAfter = (files: Files) => {
      project.write({ ...files, asked: '' });
      build(['cli', 'worker']);
      return project.read('asked');
    };
    assert.equal(builtAfter({}), 'cli,worker');
    assert.equal(builtAfter({ 'docs/a.md': 'no source' }), '');
    assert.equal(builtAfter({ 'core/a.ts': 'two' }), 'cli,worker');
    assert.equal(builtAfter({ 'package.json': '{}' }), 'cli,worker');
    assert.equal(builtAfter({ 'dist/cli.js': 'from a watch build' }), 'cli');
    assert.equal(builtAfter({ 'dist/worker.js': null }), 'worker');
    assert.throws(() => builtAfter({ 'core/a.ts': 'broken' }), /The build failed/);
    assert.throws(() => builtAfter({}), /The build failed/);
  });
});

describe('npm start without an editor', () => {
  function start(variables) {
    const args = ['scripts/run.js', 'start'];
    const env = { HOME: tempFolder(), PATH: tempFolder(), ...variables };
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8', env });
    assert.equal(status, 1, stderr);
    return stderr;
  }

  it('says what to install', () => {
    const stderr = start({ CAIRN_EDITOR: 'code-server', CAIRN_CODE_SERVER_VERSION: '0.0.0' });
    assert.match(stderr, /Install micromamba, mamba or conda/);
  });

  it('says what CAIRN_EDITOR can be', () => {
    assert.match(
      start({ CAIRN_EDITOR: 'codeserver' }),
      /"codeserver", which is not an editor.\nSet it to `code-server`/,
    );
  });
});
