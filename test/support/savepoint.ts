import { beginObserving, finishObserving } from '../../core/evidence/observe';
import type { SavepointInput } from '../../core/savepoints/input';
import { saveSavepoint, type SaveOptions } from '../../core/savepoints/save';
import { loadSavepoint } from '../../core/savepoints/verify';
import type { TestRepo } from './repo';

export const SAVEPOINT = '.savepoint/SAVEPOINT.md';

export const claimedPass = (summary = '12 tests', command = 'npm test') => ({
  status: 'passed' as const,
  commands: [{ command, result: 'passed', summary }],
});

/** Saves a handoff that is ready unless `input` or the repository says otherwise. */
export async function save(repo: TestRepo, input: SavepointInput = {}, options: SaveOptions = {}) {
  const handoff = { goal: 'Cache the totals', currentState: 'Half done', nextAction: 'Evict old entries' };
  const whole = { ...handoff, validation: claimedPass(), ...input };
  return saveSavepoint(await repo.open(), whole, { assertNoActiveCommands: true, ...options });
}

export const load = (repo: TestRepo, file = SAVEPOINT) => loadSavepoint(repo.path(file));

/** Records a result for the files as they are, as `cairn run` does. */
export async function observe(repo: TestRepo, command: string, exitCode: number) {
  const opened = await repo.open();
  await finishObserving(opened, await beginObserving(opened, command, 'run'), exitCode);
}
