import assert from 'node:assert/strict';
import { codex } from '../support/agents/clis/codex';
import { connectedProject, FIX, runCairn, TEST } from '../support/agents/project';

const READING = {
  status: /Sell the lamp|Savepoint/,
  load: /Show the new price/,
  log: /Sell the lamp/,
  'show master': /Sell the lamp/,
  'search lamp': /Sell the lamp/,
  resume: /Show the new price/,
  sessions: /codex/i,
  'checkpoint list': /By hand/,
  'checkpoint diff 1': /price\.js/,
  'checkpoint restore 1 --dry-run': /price\.js/,
};
const WRITING = ['checkpoint create', 'checkpoint restore 1 --yes', 'stash', 'save', 'branch create other'];

describe("In Codex's sandbox, where .git is read-only", () => {
  const outcomes = new Map<string, { exit_code: number; output: string }>();

  before(async () => {
    const project = connectedProject(codex);
    project.cairn('checkpoint', 'create', 'By hand');
    await project.ask(codex, 'Sell the lamp for ninety', [FIX, TEST, { say: 'The price is now 90.' }]);
    project.cairn('save', '--next-action', 'Show the new price');

    const commands = [...Object.keys(READING), ...WRITING];
    const { results } = await project.askAgain(codex, 'Try Cairn', [...commands.map(runCairn), { say: 'Tried.' }]);
    commands.forEach((command, index) => outcomes.set(command, JSON.parse(results[index].split('\n').at(-1)!)));
  });

  for (const [command, expected] of Object.entries(READING)) {
    it(`cairn ${command} works`, () => {
      const { exit_code, output } = outcomes.get(command)!;
      assert.equal(exit_code, 0, output);
      assert.match(output, expected);
    });
  }

  for (const command of WRITING) {
    it(`cairn ${command} names the cause and points to the MCP tool`, () => {
      const { exit_code, output } = outcomes.get(command)!;
      assert.equal(exit_code, 1, output);
      assert.match(output, /read-only[^]*MCP/);
    });
  }
});
