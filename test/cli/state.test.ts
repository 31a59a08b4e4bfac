import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listAllCheckpoints } from '../../core/checkpoints/find';
import { logPoints } from '../../core/points/log';
import { resolvePoint } from '../../core/points/names';
import { FILES } from '../../core/state/declarations';
import { branchOverview } from '../../core/workflows/overview';
import { addWorktree, restore, undo } from '../support/checkpoints';
import { cairn, cairnJson } from '../support/cli';
import { HookedClaude } from '../support/hooked';
import { connect, disconnectAll } from '../support/mcp';
import { tempRepo, type TestRepo } from '../support/repo';
import { DAMAGE, isDeclared, kindOf, NEWER, setState, stateOnDisk, useEverything } from '../support/state';
import { reachableText } from '../support/team';

describe('the state of a repository in full use', () => {
  let repo: TestRepo;
  let agent: HookedClaude;
  let whole: Record<string, Buffer>;
  let refs: string[];
  let points: string[];
  let checkpoints: string[];
  const listRefs = () => repo.git('for-each-ref', '--format=%(refname) %(objectname)').split('\n');
  const ids = (list: { id: string }[]) => list.map(({ id }) => id);
  const clearHome = () => rmSync(join(process.env.HOME, '.cairn'), { recursive: true, force: true });

  before(async () => {
    clearHome();
    ({ repo, agent } = useEverything());
    [whole, refs] = [stateOnDisk(repo), listRefs()];
    points = ids(await logPoints(await repo.open()));
    checkpoints = ids(await listAllCheckpoints(await repo.open()));
  });

  function putBack() {
    const now = stateOnDisk(repo);
    for (const name of Object.keys({ ...now, ...whole })) {
      if (!now[name]?.equals(whole[name] ?? Buffer.from('none'))) setState(repo, name, whole[name] ?? null);
    }
    for (const line of listRefs()) if (!refs.includes(line)) repo.write({ [`.git/${line.split(' ')[0]}`]: null });
    for (const [ref, id] of refs.map((line) => line.split(' '))) repo.write({ [`.git/${ref}`]: `${id}\n` });
  }
  afterEach(putBack);
  after(() => {
    clearHome();
    rmSync(join(process.env.HOME, '.claude/settings.json'));
  });

  it('has a file of every declared kind, and no other file', () => {
    const names = Object.keys(whole);
    const absent = Object.keys(FILES).filter((kind) => !names.some((name) => kindOf(name) === kind));
    assert.deepEqual({ absent, undeclared: names.filter((name) => !isDeclared(name)) }, { absent: [], undeclared: [] });
    assert.deepEqual(cairnJson(repo, ['status']).problems, []);
  });

  const isIndexCopy = (name: string) => /^index\/[^./]+$/.test(name);
  const targets = [...Object.keys(FILES), 'lastCheckpoint'].map((kind) => [kind, (name) => kindOf(name) === kind]);
  for (const [kind, chosen] of [...targets, ['the copy of the index', isIndexCopy], ['everything', () => true]] as [
    string,
    (name: string) => boolean,
  ][]) {
    it(`hides no history and blocks no restore, whatever becomes of ${kind}`, async () => {
      const [opened, names] = [await repo.open(), Object.keys(whole).filter(chosen)];
      assert.notEqual(names.length, 0);
      for (const [damage, apply] of Object.entries(DAMAGE)) {
        for (const name of names) setState(repo, name, apply(whole[name]));
        assert.deepEqual(ids(await listAllCheckpoints(opened)), checkpoints, damage);
        assert.deepEqual(ids(await logPoints(opened)), points, damage);
        assert.equal(await resolvePoint(opened, points[0]), points[0], damage);
        assert.equal((await branchOverview(opened)).local.length, 1, damage);
        await restore(repo, 1);
        assert.equal(repo.read('app.txt'), 'one\n', damage);
        await undo(repo);
        assert.equal(repo.read('app.txt'), 'two\n', damage);
        const now = stateOnDisk(repo);
        if (damage === 'newer') {
          for (const name of names.filter((each) => kindOf(each) in FILES)) assert.equal(String(now[name]), NEWER);
        }
        putBack();
      }
    });
  }

  it('is logged, shown and rewound by the command line with every file damaged', () => {
    for (const name of Object.keys(whole)) setState(repo, name, '');
    for (const args of [
      ['log'],
      ['log', '--all'],
      ['show', points[0]],
      ['rewind', 'master', '--branch', 'again', '--yes'],
    ]) {
      const { code, stderr } = cairn(repo, args);
      assert.equal(code, 0, `${args[0]}: ${stderr}`);
    }
  });

  it('records a turn past damaged files, and status names those that were set aside', () => {
    for (const name of ['spans.json', 'captions.json', 'checkpoints.json']) setState(repo, name, '{');
    repo.write({ 'tax.txt': '10' });
    const point = agent.turn('Add tax', { 'tax.txt': '20' });
    repo.write({ 'tax.txt': null });
    assert.match(repo.git('show', `${point}:manifest.json`), /tax\.txt/);
    const named = cairnJson(repo, ['status']).problems.map(({ code, message }) => [
      code,
      /\w+\.json\.damaged/.exec(message)?.[0],
    ]);
    assert.deepEqual(named, [
      ['damaged-state', 'captions.json.damaged'],
      ['damaged-state', 'spans.json.damaged'],
    ]);
    assert.match(cairn(repo, ['status']).stdout, /spans\.json\.damaged-\d+ is damaged/);
  });

  it('forgets the damaged captions too, which may quote anything', () => {
    setState(repo, 'captions.json', '{"a":{"text":"Before: Round the totals');
    cairnJson(repo, ['forget', `claude/${agent.id}`, '--yes']);
    assert.deepEqual(
      Object.keys(stateOnDisk(repo)).filter((name) => name.startsWith('captions')),
      [],
    );
  });

  it('imports, fetches and pushes nothing while it cannot tell what was forgotten', () => {
    const [forgotten] = JSON.parse(String(whole['shared/forgotten.json'])).sessions;
    const transcript = agent.transcript.path.replace(agent.id, forgotten.split('/')[1]);
    const needs = {
      'shared/forgotten.json': ['stash', '--session-file', transcript],
      'shared/forget/marks.json': ['fetch'],
      'shared/forget/replacements.json': ['push', '--yes'],
      'shared/remote.json': ['push', '--yes'],
    };
    for (const [name, args] of Object.entries(needs)) {
      setState(repo, name, '{}');
      const { code, stderr } = cairn(repo, args);
      assert.deepEqual([code, stderr.includes(`${join(name)} is damaged`), listRefs()], [1, true, refs], stderr);
      setState(repo, name, whole[name]);
    }
    assert.doesNotMatch(reachableText(repo), /Say nothing/);
  });

  it('keeps the hooks on when the record of the launcher is damaged', () => {
    setState(repo, '~/.cairn/launcher.json', '');
    cairnJson(repo, ['hooks', 'install']);
    assert.equal(JSON.parse(String(stateOnDisk(repo)['~/.cairn/launcher.json'])).agents, true);
  });
});

describe('the Checkpoints of a removed worktree', () => {
  after(disconnectAll);

  it('are listed, restored, deleted and pruned', async () => {
    const repo = tempRepo({ a: '1' });
    const linked = addWorktree(repo);
    linked.write({ a: '2' });
    const [first, second] = [await linked.checkpoint('First'), await linked.checkpoint('Second')];
    await repo.checkpoint('Here');
    repo.git('worktree', 'remove', '--force', linked.root);
    const run = (...args: string[]) => cairnJson(repo, ['checkpoint', ...args]);
    const listed = (...flags: string[]) => run('list', ...flags).map(({ description }) => description);

    const rows = /^1 .* Here\n- .* \(removed worktree\) Second\n- .* \(removed worktree\) First/;
    assert.match(cairn(repo, ['checkpoint', 'list']).stdout, rows);
    assert.match(await (await connect(repo.root)).call('checkpoint_list', {}), rows);
    assert.deepEqual([listed(), listed('--removed')], [['Here'], ['Second', 'First']]);

    run('restore', first.id, '--yes');
    assert.equal(repo.read('a'), '2');
    assert.equal(listed()[0], `Before restoring Checkpoint ${first.id.slice(0, 8)}`);
    run('delete', first.id, '--yes');
    run('prune');
    assert.notEqual(cairn(repo, ['checkpoint', 'prune', '--removed']).code, 0, 'It asks first.');
    assert.deepEqual(listed('--removed'), ['Second']);
    assert.equal(run('prune', '--removed', '--yes').pruned[0].id, second.id);
    assert.deepEqual([listed('--removed'), listed().at(-1)], [[], 'Here']);
  });
});
