import assert from 'node:assert/strict';
import { cairn, cairnJson } from '../support/cli';
import { writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';

describe('cairn log --graph', () => {
  let repo;
  before(async () => {
    repo = tempRepo();
    await writeHistory(await repo.open(), [
      { manifest: { kind: 'savepoint' } },
      {},
      { parents: [0], manifest: { kind: 'turn' } },
      { parents: [1, 2], branch: 'master' },
      { parents: [2], branch: 'side', manifest: { kind: 'turn' } },
    ]);
  });
  const picture = (...args) =>
    cairn(repo, ['log', '--graph', ...args])
      .stdout.replace(/[0-9a-f]{8} .*Turn /g, '')
      .split('\n');

  it('draws forks and joins with master in the first lane', () => {
    assert.deepEqual(picture('--all'), ['  • 4', '○ │ 3', '├─┤', '│ • 2', '○ │ 1', '◆─╯ 0', '']);
  });

  it('starts in the first lane from any branch, and leaves the JSON as it is', () => {
    assert.deepEqual(picture('side'), ['• 4', '• 2', '◆ 0', '']);
    assert.deepEqual(cairnJson(repo, ['log', '--graph']), cairnJson(repo, ['log']));
  });
});
