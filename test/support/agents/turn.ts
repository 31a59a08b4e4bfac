import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../../../core/platform/shell';
import { listSpans } from '../../../core/recording/under-way';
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
  const home = place.env.HOME;
  const { args, env, files = {} } = agent.launch({ prompt, resume, url: server.url, key: randomUUID(), home });
  new TestRepo(home).write(files);
  const command = [...agentCommand(agent), ...args];
  const asking = () => server.requests.filter(({ scripted }) => scripted);
  const repo = agent.terminal && (await new TestRepo(place.cwd).open());
  const isOver = () => asking().length >= steps.length && listSpans(repo!).every(({ to }) => to !== undefined);
  const keys = agent.terminal && typist(agent.terminal, args.includes(prompt) ? [] : [prompt, '\r'], isOver);
  const { code, output } = await run(
    keys ? inTerminal(command) : command,
    { ...place, env: { ...place.env, ...env } },
    keys,
  ).finally(server.stop);

  mkdirSync(RESULTS, { recursive: true });
  const record = path.join(RESULTS, `last-${agent.id}-turn.json`);
  writeFileSync(record, JSON.stringify({ prompt, code, output, requests: server.requests }, null, 2));
  const asked = asking();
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

function inTerminal(command: string[]) {
  const line = `stty rows 40 cols 120; TERM=xterm exec ${command.map(shellQuote).join(' ')}`;
  return ['script', '--quiet', '--return', '--command', line, '/dev/null'];
}

const typist =
  ({ ready, quit }: NonNullable<AgentCli['terminal']>, input: string[], isOver: () => boolean) =>
  (screen: string) =>
    (screen.includes(ready) && input.shift()) || (isOver() ? quit : '');

/** `keys` is asked every so often what to type. */
async function run([program, ...args]: string[], place: Place, keys?: (screen: string) => string) {
  // In a process group of its own, so that a stuck agent ends together with what it started.
  const child = spawn(program, args, { ...place, stdio: [keys ? 'pipe' : 'ignore', 'pipe', 'pipe'], detached: true });
  child.stdin?.on('error', () => undefined);
  let output = '';
  for (const stream of [child.stdout!, child.stderr!])
    stream.setEncoding('utf8').on('data', (text) => (output += text));
  const typing = keys && setInterval(() => child.stdin!.write(keys(output)), 500);
  const end = () => process.kill(-child.pid!, 'SIGKILL');
  const timer = setTimeout(end, PATIENCE_MS);
  const interrupt = (signal: string) => {
    end();
    process.kill(process.pid, signal);
  };
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    const [code, signal] = await once(child, 'close');
    return { code: code ?? signal, output };
  } finally {
    clearTimeout(timer);
    clearInterval(typing);
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}
