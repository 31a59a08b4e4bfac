import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { RESULTS } from '../../../scripts/project';
import { TestRepo } from '../repo';
import type { AgentCli } from './agents';
import { agentCommand } from './install';
import { startModelServer } from './model-server';
import type { Reply, Tokens } from './wires/wire';

const PATIENCE_MS = 120_000;

/** One reply of the scripted model, in no agent's terms. `say` is a final answer, so it ends the turn. */
export type Step =
  | { say: string }
  | { shell: string }
  | { write: string; content: string }
  | { mcp: string; input?: Record<string, unknown> };

export interface Place {
  cwd: string;
  env: Record<string, string>;
}

export interface Turn {
  /** All the text in each request that reached the model. */
  requests: string[];
  /** What the model was told of each tool call in the script. */
  results: string[];
  /** What the model reported for each step. Requests on the side are left out. */
  tokens: Tokens[];
}

/** Runs the real agent on one prompt. It must ask the model exactly once for each step, and exit 0. */
export async function runTurn(
  agent: AgentCli,
  place: Place,
  prompt: string,
  steps: Step[],
  resume: boolean,
): Promise<Turn> {
  const replies = steps.map((step) => replyFor(agent, place.cwd, step));
  const server = await startModelServer(agent.wire, replies);
  const { args, env, files = {} } = agent.launch({ prompt, resume, url: server.url, key: randomUUID() });
  new TestRepo(place.env.HOME).write(files);
  const { code, output } = await run([...agentCommand(agent), ...args], {
    ...place,
    env: { ...place.env, ...env },
  }).finally(server.stop);

  mkdirSync(RESULTS, { recursive: true });
  const record = path.join(RESULTS, `last-${agent.id}-turn.json`);
  writeFileSync(record, JSON.stringify({ prompt, code, output, requests: server.requests }, null, 2));
  const asked = server.requests.filter(({ scripted }) => scripted);
  const bodies = asked.map(({ body }) => body);
  assert.deepEqual(
    { code, requests: bodies.length },
    { code: 0, requests: steps.length },
    `${agent.name} exited with ${code} after ${bodies.length} of ${steps.length} steps:\n${output}`,
  );

  const earlier = agent.wire.toolResults(bodies[0]).length;
  return {
    requests: bodies.map(textIn),
    results: agent.wire.toolResults(bodies.at(-1)).slice(earlier).map(textIn),
    tokens: asked.map(({ tokens }) => tokens),
  };
}

function replyFor(agent: AgentCli, cwd: string, step: Step): Reply {
  if ('say' in step) return { text: step.say };
  if ('shell' in step) return { call: agent.shell(step.shell) };
  if ('write' in step) return { call: agent.write(path.join(cwd, step.write), step.content) };
  return { call: agent.mcp(step.mcp, step.input ?? {}) };
}

const textIn = (value: unknown): string =>
  value instanceof Object ? Object.values(value).map(textIn).join('\n') : String(value);

async function run([program, ...args]: string[], place: Place) {
  // In a process group of its own, so that a stuck agent ends together with what it started.
  const child = spawn(program, args, { ...place, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  const end = () => process.kill(-child.pid!, 'SIGKILL');
  const timer = setTimeout(end, PATIENCE_MS);
  const interrupt = (signal: string) => {
    end();
    process.kill(process.pid, signal);
  };
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    const [[code, signal], ...output] = await Promise.all([
      once(child, 'close'),
      text(child.stdout),
      text(child.stderr),
    ]);
    return { code: code ?? signal, output: output.join('\n') };
  } finally {
    clearTimeout(timer);
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}
