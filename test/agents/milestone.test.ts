import assert from 'node:assert/strict';
import { AGENTS } from '../support/agents/agents';
import { connectedProject, FIX, TEST } from '../support/agents/project';

const COMMIT = { mcp: 'milestone_commit', input: { message: 'Take ten off the price' } };
const QUESTION = /milestone gates pass/;

for (const agent of AGENTS.map((each) => each.interactive ?? each)) {
  describe(`Milestones with ${agent.name}`, () => {
    function smartProject() {
      const project = connectedProject(agent);
      project.cairn('milestone', 'init', '--mode', 'smart');
      return project;
    }

    it('asks at the end of the turn, and the answer is a milestone', async () => {
      const project = smartProject();
      const steps = [FIX, TEST, { say: 'The price is now 90.' }, COMMIT, { say: 'Committed.' }];
      const { requests } = await project.ask(agent, 'Lower the price', steps);
      assert.equal(
        requests.findIndex((request) => QUESTION.test(request)),
        steps.indexOf(COMMIT),
      );
      const [milestone, ...others] = project.cairn('milestone', 'list');
      assert.deepEqual([milestone.subject, others], [COMMIT.input.message, []]);
      assert.deepEqual(milestone.validation, ['passed: node --test']);
      assert.equal(project.repo.git('status', '--porcelain'), '');
      assert.deepEqual(
        project.points().flatMap(({ kind, git }) => (kind === 'commit' ? git.commit : [])),
        [milestone.commit],
      );
    });

    it('neither asks nor lets the agent commit after an opt-out', async () => {
      const project = smartProject();
      const steps = [FIX, COMMIT, { say: 'Left uncommitted.' }];
      const { requests, results } = await project.ask(agent, "Lower the price, but don't commit", steps);
      assert.match(results[1], /opted-out/);
      assert.ok(!requests.some((request) => QUESTION.test(request)));
      assert.equal(project.repo.git('log', '--format=%s'), 'Start');
    });
  });
}
