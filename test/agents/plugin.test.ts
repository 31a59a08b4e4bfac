import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { PLUGIN_FOLDERS } from '../../scripts/plugins';
import { ROOT } from '../../scripts/project';
import { claude } from '../support/agents/clis/claude';
import { gemini } from '../support/agents/clis/gemini';
import { agentCommand } from '../support/agents/install';
import { conversation, FIX, Project } from '../support/agents/project';
import { cairn, CLI } from '../support/cli';
import { tempRepo } from '../support/repo';

const PLUGINS = [
  {
    // Its tools and commands carry the plugin's name.
    agent: { ...claude, mcp: (tool, input) => ({ name: `mcp__plugin_cairn_cairn__${tool}`, input }) },
    prefix: 'cairn:',
    install: (clone) => [
      ['plugin', 'marketplace', 'add', clone],
      ['plugin', 'install', 'cairn@cairn'],
    ],
    disable: ['plugin', 'disable', 'cairn@cairn'],
  },
  {
    agent: gemini,
    prefix: '',
    install: (clone) => [['extensions', 'install', clone, '--consent']],
    disable: ['extensions', 'disable', 'cairn', '--scope', 'workspace'],
  },
];

/** A repository with the plugins' files as they are in this checkout. */
function localClone() {
  const clone = tempRepo({ 'README.md': 'Cairn\n' });
  for (const name of [...PLUGIN_FOLDERS, 'skills', 'gemini-extension.json'])
    cpSync(path.join(ROOT, name), clone.path(name), { recursive: true });
  return clone.root;
}

for (const { agent, prefix, install, disable } of PLUGINS) {
  describe(`The plugin of ${agent.name}`, () => {
    let project: Project;
    const status = () => project.cairn('status').agents.find((each) => each.agent === agent.id);
    const check = () => JSON.parse(cairn(project.repo, ['--json', 'status', '--check'], { env: project.env }).stdout);

    function manage(args: string[]) {
      const [program, ...entry] = agentCommand(agent);
      const { env } = agent.launch({ prompt: '', resume: false, url: 'http://127.0.0.1:1', key: 'none' });
      execFileSync(program, [...entry, ...args], {
        cwd: project.repo.root,
        env: { ...project.env, ...env },
        stdio: 'pipe',
        timeout: 120_000,
      });
    }

    before(() => {
      project = new Project();
      project.home.write(agent.settings);
      install(localClone()).forEach(manage);
    });

    it('is named by the check while it finds no Cairn', () => {
      assert.match(check().problems[0].message, /plugin finds no Cairn/);
    });

    it('alone records a turn, with the skill, a command and the MCP server', async () => {
      // As npm installs it.
      symlinkSync(CLI, path.join(project.env.PATH.split(path.delimiter)[0], 'cairn'));
      const typed = `/${prefix}checkpoint:list 5`;
      const { requests, results } = await project.ask(agent, typed, [
        FIX,
        { mcp: 'checkpoint_list' },
        { say: 'Done.' },
      ]);
      assert.ok(requests[0].includes('Hands coding work to another agent'), 'The skill is not offered.');
      assert.ok(/Run `cairn checkpoint list`[^]*Arguments: 5/.test(requests[0]), 'The command did not expand.');
      assert.match(results[1], /1 .* Before: /);
      assert.deepEqual(
        project.points().map(({ events, changes }) => [conversation(events), changes.files.map((file) => file.path)]),
        [[[`user: ${typed}`, 'assistant: Done.'], ['price.js']]],
      );
      assert.deepEqual([check().problems, status().connected, project.home.exists('.cairn/bin')], [[], true, false]);
    });

    it('beside set-up, records and briefs once', async () => {
      project.cairn('setup', '--agent', agent.id, '--apply');
      const { requests } = await project.ask(agent, 'Thanks', [{ say: 'Welcome.' }]);
      assert.equal(requests[0].split('This Git branch has earlier work').length - 1, 1);
      const said = project.points().map(({ events }) => conversation(events));
      assert.equal(said.length, 2);
      assert.deepEqual(
        said.filter(([first]) => first === 'user: Thanks'),
        [['user: Thanks', 'assistant: Welcome.']],
      );
    });

    it('is left to the user by removal, and counts no more once disabled', () => {
      const { steps } = project.cairn('setup', '--agent', agent.id, '--remove', '--apply');
      assert.match(steps.join(), /uninstall cairn/);
      assert.deepEqual([status().connected, status().plugin], [true, true]);
      manage(disable);
      assert.deepEqual([status().connected, status().plugin], [false, false]);
    });
  });
}
