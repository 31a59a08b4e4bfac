import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPrograms } from '../../core/platform/programs';
import { shellQuote } from '../../core/platform/shell';
import { CLI, startCairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { httpRemote } from '../support/http-remote';
import { tempRepo, type TestRepo } from '../support/repo';
import { skipBecause, skipOnWindows } from '../support/skip';
import { MASTER, refsOf, say, writeScript } from '../support/team';

/** A repository with one Point, whose `origin` wants a password. */
async function behindPassword(options = {}) {
  const server = await httpRemote(options);
  const ours = tempRepo();
  ours.git('remote', 'add', 'origin', server.url);
  return { ...server, ours, tip: await say(ours, 'one', 'First') };
}

const run = (repo: TestRepo, args: string[], env = {}) => startCairn(repo, args, { env }).done;

const askpass = (user: string, password: string) => ({
  GIT_ASKPASS: writeScript(
    tempFolder(),
    'askpass',
    `case "$1" in Username*) echo ${user};; *) echo ${password};; esac`,
  ),
});

/** The password is in nothing that was shown, in no object, and in none of Cairn's own files. */
function assertUnseen(password: string, shown: unknown, ours: TestRepo, remote: TestRepo) {
  const objects = [ours, remote].map((repo) => repo.git('cat-file', '--batch-all-objects', '--batch'));
  const state = readdirSync(ours.path('.git'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.parentPath.startsWith(ours.path('.git/cairn')))
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  assert.ok(![JSON.stringify(shown), ...objects, ...state].join('\n').includes(password));
}

describe('A remote over HTTP that wants a password', () => {
  before(function () {
    skipOnWindows(this, 'it needs a POSIX shell and signals');
  });

  it('takes a push by askpass, and serves a fetch by a credential helper', async () => {
    const { ours, remote, url, user, password, tip } = await behindPassword();
    const pushed = await run(ours, ['push', '--yes'], askpass(user, password));
    assert.equal(pushed.code, 0, pushed.stderr);
    assert.equal(remote.git('rev-parse', MASTER), tip);
    assertUnseen(password, pushed, ours, remote);

    const theirs = tempRepo();
    theirs.git('remote', 'add', 'origin', url);
    const helper = writeScript(tempFolder(), 'helper', `echo username=${user}; echo password=${password}`);
    theirs.git('config', 'credential.helper', helper);
    const fetched = await run(theirs, ['fetch']);
    assert.equal(theirs.git('rev-parse', MASTER), tip, fetched.stderr);
    assertUnseen(password, fetched, theirs, remote);
  });

  it('shows its URL without the password that is in it', async () => {
    const { ours, remote, url, user, password } = await behindPassword();
    ours.git('remote', 'set-url', 'origin', url.replace('//', `//${user}:${password}@`));
    const result = await run(ours, ['push', '--yes', '--json']);
    const { urls, pushed } = JSON.parse(result.stdout);
    assert.deepEqual({ urls, pushed }, { urls: [url], pushed: true });
    assertUnseen(password, result, ours, remote);
  });

  for (const closed of [true, false]) {
    it(`says that there is none or a wrong one, where ${closed ? 'reading' : 'only pushing'} needs it`, async () => {
      const { ours, remote, user } = await behindPassword({ closed });
      const wrong = randomUUID();
      const results = [await run(ours, ['push', '--yes']), await run(ours, ['push', '--yes'], askpass(user, wrong))];
      assert.match(results[0].stderr, /wants a password.*credential helper/);
      assert.match(results[1].stderr, /refused the user name or password/);
      for (const { code, stderr } of results) assert.deepEqual([code, stderr.includes('--no-verify')], [1, false]);
      assert.deepEqual(refsOf(remote), []);
      assertUnseen(wrong, results, ours, remote);
    });
  }

  it('asks for it at a terminal, without an echo', async function () {
    if (process.platform !== 'linux' || findPrograms('script').length === 0)
      skipBecause(this, "it needs util-linux's script");
    const { ours, remote, user, password, tip } = await behindPassword();
    const command = [process.execPath, CLI, 'push'].map((word) => shellQuote(word)).join(' ');
    const terminal = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], { cwd: ours.root });
    const answers = { Username: user, Password: password, 'Push?': 'y' };
    let [screen, answered] = ['', 0];
    terminal.stdout.on('data', (chunk) => {
      screen += chunk;
      const [question] = /(Username|Password)(?= for '.*': )|Push\?/.exec(screen.slice(answered)) ?? [];
      if (question === undefined) return;
      answered = screen.length;
      terminal.stdin.write(`${answers[question]}\n`);
    });
    const [code] = await once(terminal, 'close');
    assert.equal(code, 0, screen);
    assert.match(screen, /Password for[^]*Push\?[^]*Pushed master/);
    assert.equal(remote.git('rev-parse', MASTER), tip);
    assertUnseen(password, screen, ours, remote);
  });
});
