import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder, useFreshHome } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { tempRepo, TestRepo } from '../support/repo';

const BEFORE = 'const limitOfRequests = 10;\n';
const AFTER = 'const limitOfRequests = 250;\n';

const turnsOf = (repo) =>
  cairnJson(repo, ['log', '--all'])
    .reverse()
    .map(({ title, files }) => [title, ...files]);
const sessionsOf = (repo) => cairnJson(repo, ['sessions']).map(({ id }) => id);

/** A plain folder with the repositories `api` and `web` in it. */
function projects() {
  const parent = new TestRepo(tempFolder('projects'));
  const [api, web] = ['api', 'web'].map((name) => {
    renameSync(tempRepo({ 'a.js': BEFORE, 'b.js': BEFORE }).root, parent.path(name));
    return new TestRepo(parent.path(name));
  });
  return { parent, api, web };
}

function edit(agent: HookedClaude, path: string) {
  agent.repo.write({ [path]: AFTER });
  agent.transcript.edit(path, '10', '250');
}

describe('a turn outside the folder where its agent began', () => {
  useFreshHome();

  it('is recorded in each repository of a plain folder that it changed, and in no other', () => {
    const { parent, api, web } = projects();
    const agent = new HookedClaude(parent);
    agent.prompt('Raise the limit of the API');
    agent.edit({ 'api/a.js': AFTER });
    agent.stop();
    assert.equal(web.git('for-each-ref', 'refs/points'), '');
    agent.prompt('Raise both');
    edit(agent, 'api/b.js');
    edit(agent, 'web/b.js');
    agent.stop();
    assert.deepEqual(turnsOf(api), [
      ['Raise the limit of the API', 'a.js'],
      ['Raise both', 'b.js'],
    ]);
    assert.deepEqual(turnsOf(web), [['Raise both', 'b.js']]);
    assert.deepEqual(cairnJson(web, ['search', 'limit of the API']), []);
    assert.deepEqual(sessionsOf(web), [agent.id]);
    cairnJson(api, ['revert', cairnJson(api, ['why', 'a.js:1']).point, '--yes']);
    assert.deepEqual([api.read('a.js'), api.read('b.js')], [BEFORE, AFTER]);
  });

  it("brings no other repository's turns along once that folder is renamed", () => {
    const { parent } = projects();
    const agent = new HookedClaude(parent);
    for (const path of ['api/a.js', 'web/b.js']) {
      agent.prompt(`Raise the limit in ${path}`);
      edit(agent, path);
      agent.stop();
    }
    const moved = new TestRepo(tempFolder()).path('work');
    renameSync(parent.root, moved);
    const api = new TestRepo(`${moved}/api`);
    cairnJson(api, ['import']);
    assert.deepEqual(turnsOf(api), [['Raise the limit in api/a.js', 'a.js']]);
  });

  it('says in status what no repository could record', () => {
    const { parent, api } = projects();
    const agent = new HookedClaude(parent);
    agent.prompt('Which is older?');
    agent.stop();
    assert.match(
      cairn(api, ['status']).stdout,
      /Not recorded +A turn of Claude Code in .* changed no repository's files/,
    );
    agent.prompt('Write that down');
    edit(agent, 'notes.md');
    agent.stop();
    assert.match(
      cairn(api, ['status']).stdout,
      /Not recorded +Claude Code changed files that are in no repository.*notes\.md/,
    );
    assert.deepEqual(turnsOf(api), []);
  });

  it("is recorded in a sibling too, where a revert takes back nothing of a person's", () => {
    const { api, web } = projects();
    const agent = new HookedClaude(api);
    agent.turn('A secret plan for the API', { 'a.js': AFTER });
    web.write({ 'b.js': `${BEFORE}// Mine.\n`, 'c.js': 'mine\n' });
    agent.prompt('Match it in the web app');
    edit(agent, '../web/a.js');
    web.write({ 'b.js': `${AFTER}// Mine.\n` });
    agent.transcript.edit('../web/b.js', BEFORE, AFTER);
    agent.stop();
    assert.deepEqual(
      turnsOf(api).map(([title]) => title),
      ['A secret plan for the API', 'Match it in the web app'],
    );
    assert.deepEqual(turnsOf(web), [['Match it in the web app', 'a.js', 'b.js']]);
    assert.deepEqual(cairnJson(web, ['search', 'secret plan']), []);
    const whyOf = (place) => cairnJson(web, ['why', place]);
    assert.deepEqual(
      ['b.js:1', 'b.js:2'].map((place) => whyOf(place).prompt),
      ['Match it in the web app', null],
    );
    cairnJson(web, ['revert', whyOf('a.js:1').point, '--yes']);
    assert.deepEqual([web.read('a.js'), web.read('b.js')], [BEFORE, `${BEFORE}// Mine.\n`]);
  });

  it('follows a shell command into a sibling, and leaves alone one that was only read', () => {
    const { api, web } = projects();
    const agent = new HookedClaude(api);
    agent.prompt('Look at the web app');
    web.write({ 'b.js': 'a person types\n' });
    agent.transcript.bash('cat ../web/a.js | head');
    agent.stop();
    assert.equal(web.exists('.git/cairn'), false);
    agent.prompt('Change it');
    web.write({ 'a.js': AFTER });
    agent.transcript.bash("cd ../web && sed -i 's/10/250/' a.js");
    agent.stop();
    assert.deepEqual(turnsOf(web), [['Change it', 'a.js']]);
  });

  it('goes along into a worktree that the turn makes, with its files and its commits', () => {
    const { parent, api } = projects();
    cairnJson(api, ['hooks', 'install']);
    const agent = new HookedClaude(api);
    agent.prompt('Try it in a worktree');
    api.git('worktree', 'add', '-q', '-b', 'try', '../try');
    const linked = new TestRepo(parent.path('try'));
    agent.transcript.bash('git worktree add -b try ../try');
    agent.transcript.cwd = linked.root;
    linked.write({ 'a.js': AFTER });
    agent.transcript.bash('./apply-changes');
    agent.stop();
    assert.deepEqual(turnsOf(linked), [['Try it in a worktree', 'a.js']]);
    assert.deepEqual(sessionsOf(linked), [agent.id]);
    assert.equal(cairnJson(linked, ['why', 'a.js:1']).prompt, 'Try it in a worktree');
    linked.commit({}, 'Raise the limit');
    assert.deepEqual(
      cairnJson(linked, ['log', '--all']).map(({ kind, gitBranch }) => [kind, gitBranch]),
      [
        ['commit', 'try'],
        ['turn', 'try'],
      ],
    );
    assert.doesNotMatch(cairn(api, ['checkpoint', 'restore', 'latest', '--dry-run']).stdout, /under way/);
  });

  it('goes on as before when the folder is renamed', () => {
    const { parent, api } = projects();
    cairnJson(api, ['hooks', 'install']);
    const [agent, other] = [new HookedClaude(api), new HookedClaude(api)];
    other.prompt('Before the rename');
    edit(other, 'b.js');
    other.stop();
    agent.transcript.turn('Never recorded', 'Done.');
    renameSync(api.root, parent.path('server'));
    const server = new TestRepo(parent.path('server'));
    assert.deepEqual(sessionsOf(server).sort(), [agent.id, other.id].sort());

    Object.assign(agent, { repo: server }).transcript.cwd = server.root;
    agent.turn('After the rename', { 'a.js': AFTER });
    server.commit({}, 'Raise the limits');
    const commits = cairnJson(server, ['log', '--all']).filter(({ kind }) => kind === 'commit');
    assert.deepEqual(commits.map(({ session }) => session).sort(), [agent.id, other.id].sort());
    agent.transcript.turn('Stash this', 'Done.');
    assert.equal(cairnJson(server, ['stash']).events, 2);
  });
});
