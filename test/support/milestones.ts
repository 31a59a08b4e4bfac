import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { commitMilestone } from '../../core/milestones/commit/milestone';
import { milestoneStatus } from '../../core/milestones/status';
import { runHook } from '../../core/workflows/hooks/run';
import { HookedClaude } from './hooked';
import { tempRepo, type Files, type TestRepo } from './repo';

export const POLICY = '.codex-checkpoint.json';

export const smartRepo = (files: Files = {}, config = {}, objectFormat?: string) =>
  tempRepo({ 'app.txt': 'one\n', ...files }, { config: { 'cairn.milestoneMode': 'smart', ...config }, objectFormat });

/** Begins a turn through the real prompt hook, in this process, and makes its changes. */
export async function turn(
  repo: TestRepo,
  files: Files = { 'app.txt': 'two\n' },
  prompt = 'Do the work',
  agent = new HookedClaude(repo),
) {
  await runHook('prompt', Buffer.from(JSON.stringify(agent.payload('prompt', { prompt }))), repo.root);
  agent.transcript.prompt(prompt);
  repo.write(files);
  return agent;
}

export const stop = (agent: HookedClaude) =>
  runHook('stop', Buffer.from(JSON.stringify(agent.payload('stop'))), agent.repo.root);

export const status = async (repo: TestRepo, caller = {}) => milestoneStatus(await repo.open(), caller);

export const commit = async (repo: TestRepo, request = {}) =>
  commitMilestone(await repo.open(), { message: 'Do the work', ...request });

/** Asserts every blocker, each as its code followed by its places. With none, the turn is ready. */
export async function expectBlockers(repo: TestRepo, ...expected: string[]) {
  const result = await status(repo);
  const found = result.blockers.map(({ code, places }) =>
    [code, ...places.map(({ path, line }) => (line ? `${path}:${line}` : path))].join(' '),
  );
  assert.deepEqual(found, expected, JSON.stringify(result.blockers));
  assert.equal(result.ready, expected.length === 0);
  for (const { message } of result.blockers) assert.doesNotMatch(message, /could not be checked/);
  return result;
}

export function writeScript(repo: TestRepo, path: string, body: string) {
  repo.write({ [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(repo.path(path), 0o755);
}
