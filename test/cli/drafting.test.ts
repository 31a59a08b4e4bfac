import assert from 'node:assert/strict';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { tempRepo } from '../support/repo';
import { SAVEPOINT } from '../support/savepoint';

const WHOLE = ['--goal=Round totals', '--current-state=Half done', '--next-action=Round the tax'];

function worked() {
  const repo = tempRepo({ 'cart.js': 'one\n' });
  const agent = new HookedClaude(repo);
  agent.prompt('Add a discount');
  agent.edit({ 'cart.js': 'two\n' });
  agent.fire('compact');
  agent.transcript.bash('npm test');
  agent.stop('The discount is in. Next: round the tax');
  return { repo, agent };
}

describe('a handoff from the Session', () => {
  it('is ready from a bare save, with the test that the stop hook saw', () => {
    const { repo } = worked();
    assert.match(cairn(repo, ['status']).stdout, /passed: npm test/);
    const { code, stdout } = cairn(repo, ['save']);
    assert.match(stdout, /Drafted the goal[^]*passed \(observed\)\nRESUME_READY: yes/);
    assert.match(repo.read(SAVEPOINT), /Add a discount[^]*round the tax[^]*cart\.js/);
    assert.deepEqual([code, cairn(repo, ['load']).code], [0, 0]);
  });

  it("needs no word on running commands when the calling Session's transcript shows none", () => {
    const { repo, agent } = worked();
    const env = { CLAUDE_CODE_SESSION_ID: agent.id };
    const isAsked = (args, options = {}) => cairn(repo, ['save', ...args], options).stdout.includes('active-commands');
    repo.write({ '.savepoint/in.json': '{"goal": "A", "current_state": "B", "next_action": "C"}' });
    assert.deepEqual(
      [isAsked(WHOLE, { env }), isAsked(WHOLE), isAsked(['--input=.savepoint/in.json'], { env })],
      [false, true, true],
    );
    agent.transcript.call('Bash', { command: 'npm run watch & cairn save' });
    assert.match(cairn(repo, ['save', ...WHOLE], { env }).stdout, /npm run watch.* may still be running/);
  });

  it('says which line of a transcript it could not read', () => {
    const repo = tempRepo({
      'chat.jsonl': '{"role":"user","content":"Round totals"}\n{"role":\n{"role":"assistant","content":"Done"}\n',
    });
    const { code, stdout, stderr } = cairn(repo, ['text', '--session-file', 'chat.jsonl']);
    assert.deepEqual([code, /Goal: Round totals/.test(stdout)], [0, true]);
    assert.match(stderr, /Skipped 1 unreadable record[^]*line 2/);
    assert.match(cairn(repo, ['text', ...WHOLE, '--session-file', 'gone.jsonl']).stderr, /gone\.jsonl/);
  });

  it('is printed by text, which takes the flags of save, and whole needs no repository', () => {
    const { repo } = worked();
    assert.match(cairnJson(repo, ['text', '--next-action=Ship it']).text, /Add a discount[^]*Next action: Ship it/);
    assert.ok(!repo.exists('.savepoint'));
    for (const place of [tempRepo({}), tempFolder()])
      assert.match(cairnJson(place, ['text', ...WHOLE]).text, /Goal: Round totals/);
  });
});
