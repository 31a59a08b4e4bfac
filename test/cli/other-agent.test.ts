import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cairnJson } from '../support/cli';
import { tempFolder, useFreshHome } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { tempRepo, TestRepo } from '../support/repo';
import { skipOnWindows } from '../support/skip';

describe("the manual's example of any other agent", () => {
  useFreshHome();

  it('is briefed, and has its turn recorded with its lines, model and tokens', function () {
    skipOnWindows(this, 'the example starts Cairn without a shell, which a .cmd file needs');
    const [repo, outside] = [tempRepo({ 'a.js': '' }), new TestRepo(tempFolder())];
    const page = readFileSync(join(__dirname, '../../docs/other-agents.md'), 'utf8');
    outside.write({ 'scribe.mjs': /```js\n([^]*?)```/.exec(page)[1] });
    cairnJson(repo, ['setup', '--agent', 'claude', '--apply']);
    new HookedClaude(repo).turn('Plan the greeting');
    cairnJson(repo, ['resume', '--latest']);

    const env = { ...process.env, PATH: join(process.env.HOME, '.cairn/bin') + delimiter + process.env.PATH };
    const args = [outside.path('scribe.mjs'), outside.path('chat.jsonl'), 'Add a greeting'];
    assert.match(execFileSync(process.execPath, args, { cwd: repo.root, env, encoding: 'utf8' }), /Plan the greeting/);
    const [{ title, agent, files, usage }] = cairnJson(repo, ['log', '--latest']);
    assert.deepEqual([title, agent, files], ['Add a greeting', 'scribe', ['greeting.js']]);
    assert.deepEqual(usage, [{ model: 'small-1', input: 120, output: 30, cacheRead: 0, cacheWrite: 0 }]);
    assert.equal(cairnJson(repo, ['why', 'greeting.js:1']).prompt, 'Add a greeting');
    assert.ok(cairnJson(repo, ['sessions']).some(({ id, unsavedEvents }) => id === 'first' && unsavedEvents === 0));
  });
});
