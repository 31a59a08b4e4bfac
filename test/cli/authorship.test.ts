import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { cairn, cairnJson } from '../support/cli';
import { HookedClaude } from '../support/hooked';
import { connect, disconnectAll } from '../support/mcp';
import { tempRepo } from '../support/repo';
import { fakeToken } from '../support/secrets';

const fn = (name: string, indent = '  ') =>
  `function ${name}(cart) {\n${indent}return cart.${name}InCents * quantity;\n}\n`;
const START = { 'a.js': fn('start'), 'b.js': fn('other') };

const filesOf = (repo, point) =>
  JSON.parse(repo.git('show', `${point}:manifest.json`)).changes.files.map(({ path }) => path);
const tipOf = ({ repo, id }) => repo.git('rev-parse', `refs/points/sessions/claude/${id}`);
/** A letter for each line, by the place of its turn among `points`. */
const blameOf = (repo, points: string[], ...args: string[]) =>
  cairnJson(repo, ['blame', ...args])
    .map(({ point }) => (point === null ? '-' : ('ABC'[points.indexOf(point)] ?? '?')))
    .join('');
const commitsOf = (repo) =>
  cairnJson(repo, ['log', '--all'])
    .filter(({ kind }) => kind === 'commit')
    .map(({ title }) => title)
    .reverse();

function append(agent: HookedClaude, path: string, text: string) {
  const before = agent.repo.read(path);
  agent.repo.write({ [path]: before + text });
  agent.transcript.edit(path, before, before + text);
}

describe("a turn's own changes", () => {
  it('leave out what it pulled or checked out, so that a revert keeps that', () => {
    const mate = tempRepo(START);
    const repo = mate.clone();
    mate.commit({ 'mate.js': fn('mate'), 'a.js': fn('first') + fn('start') });
    mate.git('switch', '-qc', 'side');
    mate.commit({ 'side.js': fn('side') });
    const agent = new HookedClaude(repo);
    agent.prompt('Catch up, and add the discount');
    agent.run('git pull && git checkout origin/side -- side.js && ./generate', () => {
      repo.git('pull', '-q');
      repo.git('checkout', 'origin/side', '--', 'side.js');
      repo.write({ 'd.js': fn('discount'), 'a.js': repo.read('a.js') + fn('last') });
    });
    agent.stop();
    const turn = tipOf(agent);
    assert.deepEqual(filesOf(repo, turn), ['a.js', 'd.js']);
    assert.deepEqual(
      ['a.js', 'mate.js', 'side.js'].map((path) => blameOf(repo, [turn], path)),
      ['------AAA', '---', '---'],
    );
    cairnJson(repo, ['revert', turn, '--yes']);
    assert.deepEqual(
      [repo.read('a.js'), repo.exists('d.js'), repo.exists('mate.js')],
      [fn('first') + fn('start'), false, true],
    );
  });

  it('leave out what a rebase brought into a file that it had committed', () => {
    const mate = tempRepo(START);
    const repo = mate.clone();
    mate.commit({ 'a.js': fn('first') + fn('start') });
    const agent = new HookedClaude(repo);
    agent.prompt('Add the tax, and push it');
    append(agent, 'a.js', fn('tax'));
    agent.run('git commit -am Tax && git pull --rebase', () => {
      repo.git('commit', '-qam', 'Tax');
      repo.git('pull', '-q', '--rebase');
    });
    agent.stop();
    assert.equal(blameOf(repo, [tipOf(agent)], 'a.js'), '------AAA');
    cairnJson(repo, ['revert', tipOf(agent), '--yes']);
    assert.equal(repo.read('a.js'), fn('first') + fn('start'));
  });

  it("leave out a person's edits, in another file and in the same", async () => {
    const repo = tempRepo(START);
    const agent = new HookedClaude(repo);
    agent.prompt('Add the tax');
    agent.run('sed -n 1,80p a.js && npm test -- data.json', () => undefined);
    await sleep(250);
    append(agent, 'a.js', fn('tax'));
    repo.write({ 'a.js': fn('mine') + repo.read('a.js'), 'b.js': fn('edited') });
    agent.stop();
    assert.deepEqual([filesOf(repo, tipOf(agent)), blameOf(repo, [tipOf(agent)], 'a.js')], [['a.js'], '------AAA']);
    cairnJson(repo, ['revert', tipOf(agent), '--yes']);
    assert.deepEqual([repo.read('a.js'), repo.read('b.js')], [fn('mine') + fn('start'), fn('edited')]);
  });

  it("leave out another Session's, and say where either could have made them", () => {
    const repo = tempRepo(START);
    const [one, two] = [new HookedClaude(repo), new HookedClaude(repo)];
    one.prompt('One');
    two.prompt('Two');
    one.run('npm test', () => {
      append(two, 'b.js', fn('second'));
      two.edit({ 'c.js': fn('either') });
    });
    append(one, 'a.js', fn('first'));
    one.stop();
    two.stop();
    assert.deepEqual(
      [one, two].map((agent) => filesOf(repo, tipOf(agent))),
      [
        ['a.js', 'c.js'],
        ['b.js', 'c.js'],
      ],
    );
    assert.deepEqual(
      ['a.js:4', 'b.js:4', 'c.js:1'].map((place) => /Another Session/.test(cairn(repo, ['why', place]).stdout)),
      [false, false, true],
    );
  });
});

describe('cairn blame', () => {
  it('keeps authors through formatters and a move, whoever runs them', () => {
    const repo = tempRepo(START);
    const agent = new HookedClaude(repo);
    const turns = [agent.turn('Add the tax', { 'a.js': fn('start') + fn('tax') })];
    repo.commit({ 'a.js': `${fn('start')}function tax(\n\tcart,\n) {\n\treturn cart.taxInCents*quantity\n}\n` });
    assert.equal(blameOf(repo, turns, 'a.js'), '---AAAAA');
    turns.push(
      agent.turn('Tidy up', {
        'a.js': fn('start', '    '),
        'b.js': fn('other', '    ') + fn('tax', '    ') + fn('fee'),
      }),
    );
    assert.deepEqual([blameOf(repo, turns, 'a.js'), blameOf(repo, turns, 'b.js')], ['---', '---AAABBB']);
    assert.equal(blameOf(repo, turns, 'a.js', '--rev', 'HEAD', '-L', '3,+2'), '-A');
    assert.match(
      cairn(repo, ['blame', 'b.js']).stdout,
      /^- +1 {2}function other[^]*^\w{8} +claude +4 {2}function tax[^]*ago|now +Add the tax/m,
    );
    for (const args of [
      ['-L', '5,2'],
      ['-L', '99'],
      ['--rev', 'nowhere'],
    ])
      assert.equal(cairn(repo, ['blame', 'b.js', ...args]).code, 1);
  });
});

describe("a commit's Point", () => {
  it('goes to each commit that holds the lines of a turn, and to no other', () => {
    const repo = tempRepo(START);
    cairnJson(repo, ['hooks', 'install']);
    new HookedClaude(repo).turn('Add the tax and the fee', {
      'a.js': fn('start') + fn('tax'),
      'new.js': fn('fee') + fn('rate'),
    });
    repo.git('stash', '-qu');
    repo.git('switch', '-qc', 'fix');
    repo.commit({ 'a.js': fn('fixed') }, 'By hand');
    repo.git('switch', '-q', 'main');
    repo.git('stash', 'pop', '-q');
    repo.git('commit', '-qam', 'The tax');
    repo.commit({ 'new.js': null, 'renamed.js': fn('fee') }, 'A part, renamed');
    repo.commit({ 'renamed.js': fn('fee') + fn('rate') }, 'The rest');
    repo.commit({ 'a.js': fn('start') + fn('tax') + fn('mine') }, 'By hand again');
    assert.deepEqual(commitsOf(repo), ['The tax', 'A part, renamed', 'The rest']);
  });
});

describe('cairn review', () => {
  after(disconnectAll);

  function branch() {
    const repo = tempRepo(START);
    const agent = new HookedClaude(repo);
    agent.turn('Earlier work', { 'old.js': fn('old') });
    repo.commit();
    repo.git('switch', '-qc', 'tax');
    agent.turn('Try a table of rates', { 'rates.js': fn('table') });
    agent.turn(
      'Add the tax instead\n```\n# Not a heading @everyone',
      { 'rates.js': null, 'a.js': fn('start') + fn('tax') },
      'One rate for all.',
    );
    repo.commit({}, 'Add the tax');
    agent.turn('Add the fee', { 'fee.js': fn('fee') });
    repo.write({ 'b.js': `${fn('other')}// Checked by hand.\n` });
    return repo;
  }

  it("tells a branch's requests with what survives of each, and the rest of its story", async () => {
    const repo = branch();
    const token = fakeToken();
    cairnJson(repo, ['note', 'A table was too slow', '--kind', 'dead-end']);
    cairnJson(repo, ['run', '--', 'node', '-e', `'${token}'`]);
    const review = cairnJson(repo, ['review']);
    assert.deepEqual([review.added, review.byAgents], [7, 6]);
    assert.deepEqual(
      review.files.map(({ path, added, byAgents }) => [path, added, byAgents]),
      [
        ['a.js', 3, 3],
        ['b.js', 1, 0],
        ['fee.js', 3, 3],
      ],
    );
    assert.deepEqual(
      review.turns.map(({ prompt, agent, lines }) => [prompt.split('\n')[0], agent, lines]),
      [
        ['Add the tax instead', 'claude', 3],
        ['Add the fee', 'claude', 3],
      ],
    );

    const { stdout } = cairn(repo, ['review']);
    assert.match(
      stdout,
      /^````\nAdd the tax instead\n```\n# Not a heading @everyone\n````$[^]*One rate for all[^]*`a.js`: lines 4-6/m,
    );
    assert.match(
      stdout,
      /dead ends[^]*A table was too slow[^]*Nothing is left of .*Try a table of rates[^]*Checks\n\n- `node -e.* passed\.[^]*no agent\n\n- `b.js`: line 4/,
    );
    assert.ok(!stdout.includes(token) && !stdout.includes('Earlier work'));
    const mcp = await connect(repo.root);
    assert.equal((await mcp.call('review', {})).trim(), stdout.trim());
    assert.match(await mcp.call('blame', { file: 'fee.js' }), /claude[^]*Add the fee/);
  });

  it('tells the same of a range, and of one commit after a squash, in a fresh clone', () => {
    const repo = branch();
    assert.deepEqual(
      cairnJson(repo, ['review', 'main..HEAD']).turns.map(({ lines }) => lines),
      [3],
    );
    assert.equal(cairn(repo, ['review', 'main..nowhere']).code, 1);
    repo.commit();
    repo.git('switch', '-q', 'main');
    repo.git('merge', '-q', '--squash', 'tax');
    repo.commit({}, 'Tax and fee');
    const clone = repo.clone();
    clone.git('fetch', '-q', 'origin', 'refs/points/*:refs/points/*');
    assert.deepEqual(
      cairnJson(clone, ['show', 'HEAD']).turns.map(({ lines }) => lines),
      [3, 3],
    );
    assert.match(
      cairn(clone, ['show', 'HEAD', '--patch']).stdout,
      /^# Commit \w+\n\n`Tax and fee`[^]*Add the fee[^]*^\+function fee/m,
    );
  });
});
