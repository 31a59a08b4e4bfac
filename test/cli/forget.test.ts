import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { tempRepo, TestRepo } from '../support/repo';
import { reachableText } from '../support/team';

const PRIVATE = 'Rename the Northwind merger report';

const descriptions = (repo) => cairnJson(repo, ['checkpoint', 'list']).map(({ description }) => description);

function assertGone(repo: TestRepo) {
  const state = readdirSync(repo.path('.git/cairn'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
  const shown = [['checkpoint', 'list'], ['sessions'], ['stash']].map((args) => cairn(repo, [...args, '--json']));
  assert.doesNotMatch(JSON.stringify([state, shown, reachableText(repo)]), /Northwind/);
}

describe('a forgotten prompt', () => {
  it('leaves the Checkpoints, which keep their ids, and the title of its Session', () => {
    const repo = tempRepo({});
    const agent = new HookedClaude(repo);
    const point = agent.turn(PRIVATE, { a: '1' });
    cairn(repo, ['save', `--goal=${PRIVATE}`, '--current-state=Half done', '--next-action=Go on']);
    repo.write({ mine: '1' });
    agent.turn('Add b', { b: '1' });
    agent.turn('Add c', { c: '1' });
    const after = "After Claude Code's turn";
    const later = [after, 'Before: Add c', 'Before: Add b'];
    assert.deepEqual(descriptions(repo), [...later, PRIVATE, after, `Before: ${PRIVATE}`]);
    const ids = repo.git('for-each-ref', 'refs/checkpoints');

    const { replaced } = cairnJson(repo, ['forget', `${point}:1`, '--yes']);
    assert.deepEqual(descriptions(repo), [...later, 'Savepoint', after, "Before Claude Code's turn"]);
    assert.equal(repo.git('for-each-ref', 'refs/checkpoints'), ids);
    assert.match(cairn(repo, ['show', `${point.slice(0, 8)}:1`]).stdout, /\[forgotten\]/);
    cairnJson(repo, ['branch', 'create', 'again', point]);
    assert.equal(repo.git('rev-parse', 'refs/points/heads/again'), replaced[point]);
    assert.deepEqual(cairnJson(repo, ['revert', replaced[point], '--yes']).deleted, ['a']);
    for (const { address } of cairnJson(repo, ['search', 'Northwind'])) cairnJson(repo, ['forget', address, '--yes']);
    assertGone(repo);
  });

  it('goes with its Session from every worktree, also in a turn under way or still to come', () => {
    const repo = tempRepo({});
    const other = new TestRepo(join(tempFolder(), 'other'));
    repo.git('worktree', 'add', '--quiet', other.root);
    const agent = new HookedClaude(other);
    agent.turn(PRIVATE, { a: '1' });
    agent.prompt('Northwind?');
    cairnJson(repo, ['forget', agent.id, '--yes']);
    agent.edit({ b: '1' });
    agent.prompt('Northwind again');
    assert.match(cairn(other, ['status']).stdout, /was forgotten, so it is not saved again, nor are its later turns/);
    assert.doesNotMatch(descriptions(other).join(), /Northwind/);
    assertGone(repo);
  });

  it('is not kept for a Checkpoint that was deleted', () => {
    const repo = tempRepo({});
    new HookedClaude(repo).prompt(PRIVATE);
    cairnJson(repo, ['checkpoint', 'delete', '1', '--yes']);
    assert.doesNotMatch(repo.read('.git/cairn/captions.json'), /Northwind/);
  });
});
