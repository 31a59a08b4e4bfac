import assert from 'node:assert/strict';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { HookedClaude, HookedCopilot } from '../support/hooked';
import { connect, disconnectAll } from '../support/mcp';
import { tempRepo } from '../support/repo';
import { fakeToken } from '../support/secrets';

const NOBODY = { point: null, address: null, prompt: null };

describe('revert, why and note', function () {
  this.timeout(120_000);
  afterEach(disconnectAll);

  it('reverts the middle of three turns, and explains and corrects them in another clone', () => {
    const repo = tempRepo({ list: 'a\nb\nc\nd\ne\nf\n' });
    const [claude, copilot] = [new HookedClaude(repo), new HookedCopilot(repo)];
    const edit = (from: string, to: string) => ({ list: repo.read('list').replace(from, to) });
    const first = claude.turn('Add apples', edit('a\n', 'apples\na\n'));
    const middle = copilot.turn('Add cherries', edit('c\n', 'cherries\nc\n'));
    repo.write(edit('e\n', 'by hand\ne\n'));
    claude.turn('Add figs', edit('f\n', 'f\nfigs\n'));
    assert.deepEqual(cairnJson(repo, ['revert', middle, '--dry-run']).written, ['list']);
    assert.notEqual(cairn(repo, ['revert', middle]).code, 0);
    assert.match(repo.read('list'), /cherries/);
    cairnJson(repo, ['revert', middle, '--yes']);
    assert.equal(repo.read('list'), 'apples\na\nb\nc\nd\nby hand\ne\nf\nfigs\n');

    const why = cairnJson(repo, ['why', 'list:1']);
    assert.deepEqual(why, { point: first, address: `${first}:1`, prompt: 'Add apples' });
    const token = fakeToken();
    const note = cairnJson(repo, ['note', `${first.slice(0, 8)}:1`, `Pears were meant. ${token}`]);
    assert.deepEqual([note.target, note.branch, note.redactions], [why.address, 'master', 1]);
    assert.equal(repo.git('rev-list', 'refs/points/heads/master'), note.id, 'the turns are not accepted by it');
    assert.equal(JSON.parse(repo.git('show', `${note.id}:session.jsonl`)).role, 'user');
    assert.match(JSON.stringify(claude.fire('start', { source: 'compact' })), /Pears were meant/);

    const stash = cairnJson(repo, ['stash', '--session', claude.id]);
    assert.ok(stash);
    const remote = tempFolder('remote');
    repo.git('init', '--quiet', '--bare', remote);
    repo.git('remote', 'add', 'origin', remote);
    repo.commit();
    cairnJson(repo, ['push', '--yes']);
    const clone = repo.clone();
    clone.git('remote', 'set-url', 'origin', remote);
    cairnJson(clone, ['fetch']);
    assert.deepEqual(cairnJson(clone, ['why', 'list:1']), why);
    assert.deepEqual(cairnJson(clone, ['why', 'list:6']), NOBODY);
    assert.match(cairn(clone, ['show', why.address]).stdout, /Add apples[^]*Note[^]*Pears were meant\. \[redacted\]/);
    assert.match(
      cairn(clone, ['resume', '--peek', 'origin/master']).stdout,
      /Pears were meant\. \[redacted\][^]*Add apples\n {2}Corrected by the note/,
    );
    cairnJson(clone, ['note', why.address, 'Plums, in the end.']);
    cairnJson(clone, ['push', '--yes']);
    assert.match(cairn(clone, ['resume', '--peek']).stdout, /Plums[^]*Add apples/);
  });

  it('can undo a revert that was run twice, takes a column after the line, and says how turns reach a push', () => {
    const repo = tempRepo({ 'a.js': 'one\n' });
    const turn = new HookedClaude(repo).turn('Count on', { 'a.js': 'one\ntwo\n' });
    cairnJson(repo, ['revert', turn, '--yes']);
    assert.equal(cairnJson(repo, ['revert', turn, '--yes']).safety, null);
    assert.match(cairn(repo, ['revert', turn]).stdout, /^Nothing to revert/);
    assert.match(cairn(repo, ['checkpoint', 'delete', '2']).stderr, /"Count on" can no longer be rewound to/);
    repo.write({ 'a.js': 'mine\n' });
    new HookedClaude(repo).prompt('Go on');
    const { stdout, stderr } = cairn(repo, ['undo', '--dry-run']);
    assert.match(stderr + stdout, /turn under way[^]*a\.js \(edited since\)/);
    cairnJson(repo, ['undo', '--yes']);
    assert.equal(repo.read('a.js'), 'one\ntwo\n');
    assert.equal(cairnJson(repo, ['why', 'a.js:2:3']).point, turn);
    assert.match(cairn(repo, ['push', '--with-files']).stderr, /no Point branch "master".*--with-sessions/s);
  });

  it('takes a turn that stopped twice as one, by the command line and by MCP', async () => {
    const repo = tempRepo({ one: '1\n', two: '2\n' });
    const claude = new HookedClaude(repo);
    const first = claude.turn('Spell the numbers', { one: 'one\n' });
    claude.edit({ two: 'two\n' });
    claude.stop('Both now.', { stop_hook_active: true });
    const why = cairnJson(repo, ['why', 'two:1']);
    assert.notEqual(why.point, first);
    assert.deepEqual([why.address, why.prompt], [`${first}:1`, 'Spell the numbers']);

    const { call, fail } = await connect(repo.root);
    assert.match(await call('why', { file: 'two', line: 1 }), /Written by Claude Code[^]*Spell the numbers/);
    await call('stash', { session: claude.id });
    await call('note', { address: why.address, text: 'Digits were fine.' });
    assert.equal(JSON.parse(repo.git('show', 'refs/points/heads/master:session.jsonl')).role, 'assistant');
    assert.match(await fail('revert', { point: 'master' }), new RegExp(`not-a-turn[^]*${first.slice(0, 8)}`));
    const [, confirm] = /confirm: "(\w+)"/.exec(await call('revert', { point: first })) ?? [];
    await call('revert', { point: first, confirm });
    assert.equal(repo.git('status', '--porcelain'), '');
  });
});
