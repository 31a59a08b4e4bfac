import assert from 'node:assert/strict';
import { AGENTS } from '../support/agents/agents';
import { codex } from '../support/agents/clis/codex';
import { connectedProject, FIX, runCairn, TEST } from '../support/agents/project';

const GOAL = 'Sell the lamp for ninety';
const STATE = 'The price is 90';
const NEXT_ACTION = 'Show the new price on the receipt';

describe('Handing work to another agent', () => {
  AGENTS.forEach((giver, index) => {
    const receiver = AGENTS[(index + 1) % AGENTS.length];

    it(`gives ${receiver.name} the goal and next action that ${giver.name} saved`, async () => {
      const project = connectedProject(giver, receiver);
      // Codex's shell cannot write to .git.
      const save =
        giver === codex
          ? { mcp: 'save', input: { current_state: STATE, next_action: NEXT_ACTION } }
          : runCairn(`save --current-state '${STATE}' --next-action '${NEXT_ACTION}'`);
      const { results } = await project.ask(giver, GOAL, [FIX, TEST, save, { say: 'Saved.' }]);
      assert.match(results[2], /RESUME_READY: yes/);

      const saved = project.points().find(({ kind }) => kind === 'savepoint');
      assert.equal(saved?.source.agent, giver.id);
      const { resumeReady, blockers, validation } = project.cairn('load');
      assert.deepEqual({ resumeReady, blockers }, { resumeReady: true, blockers: [] });
      assert.equal(validation.evidence, 'observed');

      project.cairn('resume');
      const { requests } = await project.ask(receiver, 'Carry on', [{ say: 'On to the receipt.' }]);
      assert.ok(requests[0].includes(GOAL), 'The goal did not reach the model.');
      assert.ok(requests[0].includes(NEXT_ACTION), 'The next action did not reach the model.');
      const received = project.points().find(({ source }) => source.agent === receiver.id);
      assert.deepEqual(received.resumedFrom, [saved.id]);
    });
  });
});
