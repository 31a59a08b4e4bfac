import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { readActivity } from '../../../core/recording/activity';
import { cairnJson } from '../cli';
import { tempFolder } from '../environment';
import { tempRepo, TestRepo } from '../repo';
import { findProgram } from '../../../scripts/programs';
import type { AgentCli } from './agents';
import { runTurn, type Step } from './turn';

/** A project whose one test fails until `FIX` has run. */
export const FILES = {
  'price.js': 'exports.price = 100;\n',
  'price.test.js': "require('node:assert').equal(require('./price').price, 90);\n",
};

export const FIX: Step = { shell: "echo 'exports.price = 90;' > price.js" };
export const TEST: Step = { shell: 'node --test' };

/** A step that runs Cairn in the agent's shell, where it is not on the PATH. */
export const runCairn = (args: string): Step => ({ shell: `~/.cairn/bin/cairn ${args}` });

/** A repository, and a HOME of its own in which these agents have been connected by `cairn setup`. */
export function connectedProject(...agents: AgentCli[]) {
  const project = new Project();
  for (const agent of agents) {
    project.home.write(agent.settings);
    project.cairn('setup', '--agent', agent.id, '--scope', 'user', '--apply');
  }
  return project;
}

export class Project {
  constructor(
    readonly repo = tempRepo(FILES),
    readonly home = new TestRepo(tempFolder('home')),
    readonly env = {
      HOME: home.root,
      TMPDIR: tempFolder('tmp'),
      PATH: pathWithoutCairn(),
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      GIT_CONFIG_NOSYSTEM: '1',
    },
  ) {}

  /** The same user, in another worktree of the repository. */
  inWorktree(root: string) {
    return new Project(new TestRepo(root), this.home, this.env);
  }

  /** Starts a new conversation. */
  ask(agent: AgentCli, prompt: string, steps: Step[]) {
    return this.turn(agent, prompt, steps, false);
  }

  /** Continues the newest conversation. */
  askAgain(agent: AgentCli, prompt: string, steps: Step[]) {
    return this.turn(agent, prompt, steps, true);
  }

  /** Runs a command as the user, and returns its `--json` output. */
  cairn(...args: string[]) {
    return cairnJson(this.repo, args, { env: this.env });
  }

  /** Every Point's manifest, with its id and events, oldest first. */
  points() {
    const read = (id: string, file: string) => this.repo.git('show', `${id}:${file}`);
    const lines = (text: string) => text.split('\n').filter(Boolean);
    return lines(this.repo.git('rev-list', '--topo-order', '--reverse', '--glob=refs/points')).map((id) => ({
      ...JSON.parse(read(id, 'manifest.json')),
      id,
      events: lines(read(id, 'session.jsonl')).map((line) => JSON.parse(line)),
    }));
  }

  private async turn(agent: AgentCli, prompt: string, steps: Step[], resume: boolean) {
    const turn = await runTurn(agent, { cwd: this.repo.root, env: this.env }, prompt, steps, resume);
    // A hook exits 0 whatever happens, so its failure shows only here.
    const { failure } = readActivity(await this.repo.open(), agent.id);
    assert.equal(failure, null, `A hook failed: ${JSON.stringify(failure)}`);
    return turn;
  }
}

function pathWithoutCairn() {
  const bin = tempFolder('bin');
  symlinkSync(process.execPath, path.join(bin, 'node'));
  symlinkSync(findProgram('git')!, path.join(bin, 'git'));
  const system = ['/usr/bin', '/bin'];
  assert.ok(
    !system.some((folder) => existsSync(path.join(folder, 'cairn'))),
    'These tests need /usr/bin without cairn.',
  );
  return [bin, ...system].join(path.delimiter);
}

/** What the person and the model said in these events. */
export const conversation = (events) =>
  events.filter(({ type }) => type === 'message').map(({ role, text }) => `${role}: ${text}`);
