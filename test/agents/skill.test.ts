import assert from 'node:assert/strict';
import { AGENTS } from '../support/agents/agents';
import { claude } from '../support/agents/clis/claude';
import { gemini } from '../support/agents/clis/gemini';
import { connectedProject, conversation } from '../support/agents/project';

describe('The skill and the MCP server', () => {
  for (const agent of AGENTS) {
    it(`are offered to the model by ${agent.name}, and a tool call works`, async () => {
      const project = connectedProject(agent);
      const { requests, results } = await project.ask(agent, 'Keep the files', [
        { mcp: 'checkpoint_create', input: { description: 'Made over MCP' } },
        { mcp: 'checkpoint_list' },
        { say: 'Kept.' },
      ]);
      // Codex lists a skill by its file, Cline by its name, and the others by its description.
      assert.ok(
        /Hands coding work to another agent|cairn\/SKILL\.md|skills: cairn/.test(requests[0]),
        'The skill is not offered.',
      );
      assert.match(results[1], /Made over MCP/);
      const manual = project.cairn('checkpoint', 'list').filter(({ kind }) => kind === 'manual');
      assert.deepEqual(
        manual.map(({ description }) => description),
        ['Made over MCP'],
      );
    });
  }
});

const COMMANDS = {
  '/savepoint load': /run `cairn load`[^]*Arguments: load/,
  '/checkpoint:list 5': /Run `cairn checkpoint list`[^]*Arguments: 5/,
};

// Codex has no commands of the user's own, and Copilot expands them only in its terminal interface.
describe('Slash commands', () => {
  for (const agent of [claude, gemini]) {
    for (const [typed, expanded] of Object.entries(COMMANDS)) {
      it(`${agent.name} expands ${typed}, and the Point holds it as typed`, async () => {
        const project = connectedProject(agent);
        const { requests } = await project.ask(agent, typed, [{ say: 'Done.' }]);
        assert.ok(expanded.test(requests[0]), 'The command did not expand.');
        assert.deepEqual(conversation(project.points()[0].events), [`user: ${typed}`, 'assistant: Done.']);
      });
    }
  }
});
