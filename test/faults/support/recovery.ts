import assert from 'node:assert/strict';
import type { TestRepo } from '../../support/repo';
import { assertSound, userState } from './checks';
import { runInGroup, type Invocation } from './kill';
import type { Round } from './scenarios';

const tips = (repo: TestRepo) =>
  repo.git('for-each-ref', '--format=%(objectname)', 'refs/checkpoints', 'refs/points/heads', 'refs/points/sessions');

/**
 * Lets `interrupt` run the round's command badly. Then Git is sound, nothing acknowledged is lost, the user's files and
 * index are whole, and the next command works. Returns how long that one took, if it was the same command.
 */
export async function assertRecovers(repo: TestRepo, round: Round, interrupt: () => Promise<{ succeeded: boolean }>) {
  const [before, acknowledged] = [userState(repo), tips(repo).split('\n').filter(Boolean)];
  const { succeeded } = await interrupt();
  assertSound(repo);
  if (!(succeeded && round.removes))
    assert.equal(repo.git('rev-list', '-1', ...acknowledged, '--not', '--all'), '', 'A ref has lost its history.');
  if (succeeded) await round.done();
  if (round.whole) await round.whole(before);
  else assert.deepEqual(userState(repo), before);

  const next = round.next ? void (await round.next()) : await assertWorks(repo, round);
  await round.done();
  return next;
}

export async function assertWorks(repo: TestRepo, invocation: Invocation) {
  const { code, stdout, stderr, ms } = await runInGroup(repo, invocation);
  assert.equal(code, 0, stdout + stderr);
  return ms;
}
