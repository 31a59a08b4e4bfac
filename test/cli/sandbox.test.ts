import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { cairn, CLI } from '../support/cli';
import { tempFolder } from '../support/environment';
import { tempRepo } from '../support/repo';
import { skipBecause, skipOnWindows } from '../support/skip';
import { ClaudeTranscript } from '../support/transcripts/claude';

const isRoot = process.getuid?.() === 0;
const HANDOFF = ['--goal', 'Round totals', '--current-state', 'Half done', '--next-action', 'Run the tests'];

/** Ways to run a command for which `.git` is read-only: the words to put before it. */
const SANDBOXES = {
  // As Codex does it on Linux.
  'a read-only mount': [
    ...['unshare', isRoot ? '-m' : '-rm', 'sh', '-c'],
    ...['mount --bind .git .git && mount -o remount,bind,ro .git && exec "$@"', 'sh'],
  ],
  // Permissions bind root only once it gives up the right to override them.
  permissions: [
    ...(isRoot ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override'] : []),
    ...['sh', '-c', 'chmod -R a-w .git; "$@"; code=$?; chmod -R u+w .git; exit $code', 'sh'],
  ],
};

const READING: [string[], RegExp][] = [
  [['status'], /^Savepoint +drifted \(2 files\)(?![^]*Problems)/],
  [['validate', '.savepoint/SAVEPOINT.md'], /./],
  [['inspect', '.savepoint/SAVEPOINT.md'], /RESUME_READY/],
  [['log'], /savepoint/],
  [['show', 'master'], /Round totals/],
  [['search', 'first prompt'], /first prompt/],
  [['sessions'], /2 unsaved/],
  [['branch'], /master/],
  [['resume', '--peek'], /first prompt/],
  [['checkpoint', 'list'], /manual/],
  [['checkpoint', 'show', '1', '--patch'], /\+two/],
  [['checkpoint', 'diff', '1'], /-two\n\+three/],
  [['checkpoint', 'restore', '1', '--dry-run', '--staged'], /write +app\.ts\n +delete +new\.ts/],
  [['undo', '--dry-run'], /to be written/],
];

const WRITING: [string[], RegExp][] = [
  [['save', ...HANDOFF], /the `save` tool/],
  [['stash'], /the `stash` tool/],
  [['checkpoint', 'create'], /the `checkpoint_create` tool/],
  [['checkpoint', 'restore', '1', '--yes'], /the `checkpoint_restore` tool/],
  [['undo', '--yes'], /the `checkpoint_restore` tool .* `undo: true`/],
  [['branch', 'create', 'other'], /the `branch` tool/],
  [['branch', 'rename', 'try', 'other'], /the `branch` tool/],
  [['branch', 'delete', 'try'], /ask the user to run `cairn branch delete`/],
  [['checkpoint', 'delete', '1', '--yes'], /ask the user to run `cairn checkpoint delete`/],
  [['forget', 'master:1', '--yes'], /ask the user to run `cairn forget`/],
  [['hooks', 'install'], /ask the user to run `cairn hooks install`/],
  [['fetch'], /ask the user to run `cairn fetch`/],
];

/** Every file's content, by path. */
function contents(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return names.map((name) => [name, statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), 'hex')]);
}

for (const [name, [program, ...prefix]] of Object.entries(SANDBOXES)) {
  describe(`Where .git is read-only by ${name}`, () => {
    let repo, env;
    const sandboxed = (...words: string[]) =>
      spawnSync(program, [...prefix, ...words], { cwd: repo.root, env: { ...process.env, ...env }, encoding: 'utf8' });
    const run = (...args: string[]) => sandboxed(process.execPath, CLI, ...args);

    before(function () {
      skipOnWindows(this, 'it has neither mounts nor modes');
      repo = tempRepo({ 'app.ts': 'one\n' });
      env = { HOME: tempFolder() };
      if (sandboxed('sh', '-c', '! touch .git/probe').status !== 0)
        skipBecause(this, 'this sandbox cannot be made here');
      const outside = (...args: string[]) => assert.equal(cairn(repo, args, { env }).code, 0, args.join(' '));
      const transcript = new ClaudeTranscript(env.HOME, repo.root).turn('first prompt', 'done');
      const remote = tempFolder();
      execFileSync('git', ['init', '--quiet', '--bare', remote]);
      repo.git('remote', 'add', 'origin', remote);
      repo.write({ 'app.ts': 'two\n' });
      outside('checkpoint', 'create');
      repo.write({ 'app.ts': 'a mistake\n' });
      outside('checkpoint', 'restore', '1', '--yes');
      outside('run', '--', 'git', '--version');
      outside('save', ...HANDOFF, '--assert-no-active-commands');
      outside('branch', 'create', 'try');
      outside('push', '--yes');
      repo.git('push', '--quiet', 'origin', 'refs/points/heads/try:refs/points/heads/theirs');
      transcript.turn('second prompt', 'done');
      repo.write({ 'app.ts': 'three\n', 'new.ts': 'new\n' });
    });

    for (const [args, expected] of READING) {
      it(`cairn ${args.slice(0, 2).join(' ')} works`, () => {
        const { status, stdout, stderr } = run(...args);
        assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
        assert.match(stdout, expected);
      });
    }

    it('cairn load compares the files by content', () => {
      const { drift, comparedBy } = JSON.parse(run('load', '--json').stdout);
      assert.deepEqual([comparedBy, drift.map(({ path }) => path)], ['content', ['app.ts', 'new.ts']]);
    });

    it('cairn resume reads, and says how to record that', () => {
      const { status, stdout, stderr } = run('resume');
      assert.equal(status, 0);
      assert.match(stdout, /first prompt/);
      assert.match(stderr, /^Only reading[^]*the `resume` tool/);
    });

    it("cairn run passes on the command's result, and says that it was not recorded", () => {
      const { status, stdout, stderr } = run('run', '--', 'sh', '-c', 'echo ran; exit 3');
      assert.deepEqual([status, stdout], [3, 'ran\n']);
      assert.match(stderr, /not recorded.*not allowed to write/);
    });

    for (const [args, nextStep] of WRITING) {
      it(`cairn ${args.slice(0, 2).join(' ')} changes nothing, and names the cause and the next step`, () => {
        const before = contents(repo.root);
        const { status, stdout, stderr } = run('--json', ...args);
        assert.deepEqual([status, JSON.parse(stdout).error?.code], [1, 'read-only'], stderr);
        assert.match(stderr, /sandbox makes \.git read-only/);
        assert.match(stderr, nextStep);
        assert.deepEqual(contents(repo.root), before);
      });
    }
  });
}
