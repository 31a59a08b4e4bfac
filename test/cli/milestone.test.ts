import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { cairn, cairnJson, startCairn } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { HookedClaude, HookedCopilot } from '../support/hooked';
import { connect, disconnectAll } from '../support/mcp';
import { smartRepo, turn, writeScript } from '../support/milestones';
import { tempRepo, type TestRepo } from '../support/repo';

const COMMIT = ['milestone', 'commit', '-m', 'Count to two'];
const inShellOf = ({ id }: HookedClaude) => ({ env: { CLAUDE_CODE_SESSION_ID: id } });
const commitPoints = (repo: TestRepo) => cairnJson(repo, ['log', '--all']).filter(({ kind }) => kind === 'commit');
const underWay = (repo: TestRepo) => JSON.parse(repo.read('.git/cairn/spans.json')).at(-1).to === undefined;

describe('cairn milestone', () => {
  afterEach(disconnectAll);

  it('asks once in smart mode, and the commit gets one Point beside the Git hook', () => {
    const repo = tempRepo({ 'app.txt': 'one\n' });
    cairnJson(repo, ['milestone', 'init', '--mode', 'smart']);
    cairnJson(repo, ['hooks', 'install']);
    const agent = new HookedClaude(repo);
    agent.prompt('Count on');
    agent.edit({ 'app.txt': 'two\n' });
    const { decision, reason, ...rest } = agent.stop();
    assert.deepEqual([decision, reason.startsWith('[cairn]'), rest], ['block', true, {}]);
    assert.equal(agent.fire('stop'), undefined);
    assert.ok(underWay(repo));
    assert.match(cairn(repo, ['status']).stdout, /Milestone +smart mode, ready \(1 file\)/);
    cairnJson(repo, COMMIT, inShellOf(agent));
    assert.equal(agent.stop('Committed.', { stop_hook_active: true }), undefined);
    assert.ok(!underWay(repo));
    assert.equal(commitPoints(repo).length, 1);
    assert.match(cairn(repo, ['milestone', 'list']).stdout, /^\w{8} .*Count to two\n$/);
  });

  it('stays silent when a gate would refuse, and a commit then says why', async () => {
    const repo = smartRepo();
    const agent = await turn(repo, { 'a.json': '{\n' });
    assert.equal(agent.stop(), undefined);
    const { code, stderr } = cairn(repo, COMMIT, inShellOf(agent));
    assert.equal(code, 1);
    assert.match(stderr, /invalid-json: .*\n +a\.json:2/);
  });

  it('answers an unknown Session with an option that it has', () => {
    const { code, stderr } = cairn(smartRepo(), ['milestone', 'status', '--session', 'nope']);
    assert.match(stderr, /no Session "nope"[^]*Name one with --session\.\n$/);
    assert.equal(code, 1);
  });

  it("nests the decision for VS Code's Stop event", () => {
    const agent = new HookedCopilot(smartRepo());
    agent.prompt('Count on');
    agent.repo.write({ 'app.txt': 'two\n' });
    const { reason, hookSpecificOutput } = agent.stop('Done.', { hook_event_name: 'Stop' });
    assert.deepEqual(hookSpecificOutput, { hookEventName: 'Stop', decision: 'block', reason });
  });

  it('tells the user in remind mode, and lets only them commit', async () => {
    const repo = smartRepo({}, { 'cairn.milestoneMode': 'remind' });
    const agent = await turn(repo);
    assert.deepEqual(Object.keys(agent.stop()), ['systemMessage']);
    for (const options of [inShellOf(agent), { env: { GEMINI_CLI: '1' } }])
      assert.match(cairn(repo, COMMIT, options).stderr, /an agent cannot commit/);
    assert.match(await (await connect(repo.root)).fail('milestone_commit', { message: 'Two' }), /needs-person/);
    assert.deepEqual(cairnJson(repo, COMMIT).paths, ['app.txt']);
  });

  it('commits through MCP, with a Point although no Git hook is installed', async () => {
    const repo = smartRepo();
    await turn(repo);
    assert.match(await (await connect(repo.root)).call('milestone_commit', { message: 'Two' }), /Committed milestone/);
    assert.equal(commitPoints(repo).length, 1);
  });

  it('leaves the index matching HEAD when Cairn is killed during a hook', async () => {
    const repo = smartRepo();
    writeScript(repo, '.git/hooks/pre-commit', 'while [ ! -s .git/pid ]; do sleep 0.1; done; kill -9 $(cat .git/pid)');
    writeScript(repo, '.git/hooks/post-commit', 'touch .git/done');
    await turn(repo);
    const { child, done } = startCairn(repo, COMMIT);
    repo.write({ '.git/pid': String(child.pid) });
    assert.equal((await done).code, null);
    await eventually(() => assert.ok(repo.exists('.git/done')));
    assert.deepEqual([repo.git('status', '--porcelain'), repo.git('show', 'HEAD:app.txt')], ['', 'two']);
  });

  it('mends the index and its own lock with the next command when Git is killed too', async () => {
    const repo = smartRepo();
    const kill = '[ "$1" != committed ] || kill -9 $(cat .git/pid) $(cat .git/git-pid)';
    writeScript(repo, '.git/hooks/pre-commit', 'ps -o ppid= -p $PPID >.git/git-pid');
    writeScript(repo, '.git/hooks/reference-transaction', kill);
    await turn(repo);
    const { child, done } = startCairn(repo, COMMIT);
    repo.write({ '.git/pid': String(child.pid) });
    await done;
    assert.equal(repo.git('status', '--porcelain'), 'MM app.txt');
    repo.write({ '.git/index.lock': `cairn ${readdirSync(repo.path('.git/cairn/commits'))[0]}\n` });
    cairnJson(repo, ['milestone', 'status']);
    assert.deepEqual([repo.git('status', '--porcelain'), repo.exists('.git/index.lock')], ['', false]);
  });
});
