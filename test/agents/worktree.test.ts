import assert from 'node:assert/strict';
import { AGENTS } from '../support/agents/agents';
import { connectedProject, FILES, FIX } from '../support/agents/project';
import { tempFolder } from '../support/environment';

const GOAL = 'Sell the lamp for ninety';
const RECEIPT = { shell: 'cat price.js > receipt.txt' };

describe('Resuming in a new worktree', () => {
  for (const agent of AGENTS) {
    it(`briefs ${agent.name} there a day later, and records its work on the new branch`, async () => {
      const project = connectedProject(agent);
      await project.ask(agent, GOAL, [FIX, { say: 'The price is 90.' }]);
      const { id } = project.points().at(-1);
      project.repo.write(FILES);
      const { worktree } = project.cairn('resume', id, '--branch', 'receipt', '--worktree', `${tempFolder()}/side`);

      const side = project.inWorktree(worktree.path);
      const file = '.git/worktrees/side/cairn/resumed.json';
      const yesterday = new Date(Date.now() - 24 * 60 * 60_000);
      project.repo.write({ [file]: JSON.stringify({ ...JSON.parse(project.repo.read(file)), at: yesterday }) });
      assert.equal(side.cairn('status').nextSession.branch, 'receipt');

      const { requests } = await side.ask(agent, 'Carry on', [RECEIPT, { say: 'The receipt is written.' }]);
      assert.ok(requests[0].includes(GOAL), 'The briefing did not reach the model.');
      const turn = project.points().find(({ resumedFrom }) => resumedFrom?.includes(id));
      assert.deepEqual([turn?.branch, turn?.git.branch], ['receipt', 'receipt']);
      assert.deepEqual(
        turn.changes.files.map(({ path }) => path),
        ['receipt.txt'],
      );
      assert.equal(side.repo.read('receipt.txt'), 'exports.price = 90;\n');
      assert.equal(project.repo.exists('receipt.txt'), false);
      assert.equal(side.cairn('status').nextSession, null);
    });
  }
});
