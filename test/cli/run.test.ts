import assert from 'node:assert/strict';
import { cairn, cairnJson } from '../support/cli';
import { tempRepo } from '../support/repo';

const standing = (repo) =>
  Object.fromEntries(
    cairnJson(repo, ['status']).evidence.map(({ command, exitCode, stale }) => [command, { exitCode, stale }]),
  );

describe('cairn run', () => {
  it('passes on the output and the exit code', () => {
    const script = 'console.log("out"); console.error("err"); process.exit(3)';
    assert.deepEqual(cairn(tempRepo({}), ['run', '--', 'node', '-e', script]), {
      code: 3,
      stdout: 'out\n',
      stderr: 'err\n',
    });
  });

  it('keeps one result a command, which an edit makes stale and taking it back makes good again', () => {
    const repo = tempRepo({ 'pass.js': '', 'fail.js': 'process.exit(1)' });
    cairn(repo, ['run', '--', 'node', 'fail.js']);
    cairn(repo, ['run', '--', 'node', 'pass.js']);
    const fresh = { 'node fail.js': { exitCode: 1, stale: false }, 'node pass.js': { exitCode: 0, stale: false } };
    assert.deepEqual(standing(repo), fresh);
    repo.write({ 'new.js': '' });
    assert.equal(standing(repo)['node pass.js'].stale, true);
    repo.write({ 'new.js': null });
    assert.deepEqual(standing(repo), fresh);
  });

  it('does not vouch for files that changed while the command ran', () => {
    const repo = tempRepo({ 'edit.js': 'require("fs").writeFileSync("a.txt", "")' });
    assert.match(cairn(repo, ['run', '--', 'node', 'edit.js']).stderr, /Files changed while/);
    assert.equal(standing(repo)['node edit.js'].stale, true);
  });

  it('leaves options after -- to the command, and standard output to --json', () => {
    const repo = tempRepo({ 'echo.js': 'console.log(process.argv[2])' });
    const { stdout, stderr } = cairn(repo, ['run', '--json', '--', 'node', 'echo.js', '--repo']);
    assert.equal(JSON.parse(stdout).exitCode, 0);
    assert.equal(stderr, '--repo\n');
  });

  it('records nothing for a command that does not exist', () => {
    const repo = tempRepo({});
    const { code, stderr } = cairn(repo, ['run', '--', 'no-such-program']);
    assert.equal(code, 1);
    assert.match(stderr, /no such command/);
    assert.deepEqual(standing(repo), {});
  });
});
