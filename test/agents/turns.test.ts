import assert from 'node:assert/strict';
import { AGENTS } from '../support/agents/agents';
import { copilot } from '../support/agents/clis/copilot';
import { connectedProject, conversation, FILES, FIX, Project, TEST } from '../support/agents/project';
import { REASONING, type Tokens } from '../support/agents/wires/wire';

const changedPaths = (point) => point.changes.files.map(({ path }) => path).sort();

const sum = (list: object[], key: string) => list.reduce((total, each) => total + each[key], 0);

for (const agent of AGENTS) {
  describe(`Turns of ${agent.name}`, () => {
    let project: Project;
    const reported: Tokens[][] = [];

    before(async () => {
      project = connectedProject(agent);
      project.repo.write({ 'mine.txt': 'Written by the user before the turn.\n' });
      const { tokens } = await project.ask(agent, 'Take ten off the price', [
        FIX,
        { write: 'NOTES.md', content: 'Ten off.\n' },
        TEST,
        { say: 'The price is now 90.' },
      ]);
      reported.push(tokens);
    });

    it('records one Point with the prompt, the answer, the test and the changed files', () => {
      const points = project.points();
      assert.deepEqual(
        points.map(({ kind, source }) => [kind, source.agent]),
        [['turn', agent.id]],
      );
      const [{ events }] = points;
      assert.deepEqual(conversation(events), ['user: Take ten off the price', 'assistant: The price is now 90.']);
      assert.deepEqual(changedPaths(points[0]), ['NOTES.md', 'price.js']);
      const call = events.find(({ tool }) => tool?.command === 'node --test');
      const result = events.find(({ type, tool }) => type === 'tool_result' && tool.callId === call.tool.callId);
      assert.equal(result.tool.exitCode, 0);
      assert.ok(!JSON.stringify(events).includes(REASONING));
    });

    it("adds only the new events after the agent's own resume", async () => {
      const { requests, tokens } = await project.askAgain(agent, 'Add a changelog', [
        { shell: 'echo Cheaper > CHANGELOG.md' },
        { say: 'The changelog is written.' },
      ]);
      reported.push(tokens);
      assert.match(requests[0], /Take ten off the price/);
      const [first, second, ...others] = project.points();
      assert.deepEqual(others, []);
      assert.deepEqual(second.parents, [first.id]);
      assert.equal(second.source.session, first.source.session);
      assert.deepEqual(
        second.events.map(({ type }) => type),
        ['message', 'tool_call', 'tool_result', 'message'],
      );
      assert.deepEqual(conversation(second.events), ['user: Add a changelog', 'assistant: The changelog is written.']);
      assert.deepEqual(changedPaths(second), ['CHANGELOG.md']);
    });

    it('counts for each turn the tokens that the model reported', () => {
      assert.deepEqual(
        project
          .points()
          .map(({ usage = [] }) => ['input', 'cacheRead', 'output', 'cacheWrite'].map((key) => sum(usage, key))),
        reported.map((calls) => [...['input', 'cached', 'output'].map((key) => sum(calls, key)), 0]),
      );
    });

    it("takes the shell edit back by restoring the first turn's baseline", () => {
      const { repo } = project;
      assert.equal(repo.read('price.js'), 'exports.price = 90;\n');
      project.cairn('checkpoint', 'restore', project.points()[0].changes.baseline, '--yes');
      assert.equal(repo.read('price.js'), FILES['price.js']);
      assert.equal(repo.git('status', '--porcelain'), '?? mine.txt');
    });
  });
}

describe("Copilot CLI, which also runs Claude Code's repository hooks", () => {
  it('records the turn once', async () => {
    const project = connectedProject(copilot);
    const witness = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'touch "$HOME/claude-hook-ran"' }] }] } };
    project.repo.write({ '.claude/settings.json': JSON.stringify(witness) });
    project.cairn('setup', '--agent', 'claude', '--scope', 'repo', '--apply');
    await project.ask(copilot, 'Take ten off the price', [FIX, { say: 'The price is now 90.' }]);
    assert.match(project.repo.read('.claude/settings.json'), /hook stop/);
    assert.ok(project.home.exists('claude-hook-ran'));

    const points = project.points();
    assert.deepEqual(
      points.map(({ kind, source }) => [kind, source.agent]),
      [['turn', 'copilot']],
    );
    assert.deepEqual(conversation(points[0].events), [
      'user: Take ten off the price',
      'assistant: The price is now 90.',
    ]);
    assert.deepEqual(changedPaths(points[0]), ['price.js']);
    assert.equal(project.cairn('checkpoint', 'list').length, 2);
  });
});
