import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { filesOnDisk } from '../../support/checkpoints';
import type { TestRepo } from '../../support/repo';
import { runInGroup, type Invocation } from './kill';
import type { Round } from './scenarios';

export function assertSound(repo: TestRepo) {
  const args = ['fsck', '--strict', '--no-dangling', '--no-progress'];
  const { status, stdout, stderr } = spawnSync('git', args, { cwd: repo.root, encoding: 'utf8' });
  assert.deepEqual([status, (stdout + stderr).replace(/^notice: .*\n/gm, '')], [0, ''], stdout + stderr);
}

/** What is the user's own: their files, index, HEAD and branches. */
export function userState(repo: TestRepo) {
  const files = Object.entries(filesOnDisk(repo)).filter(([name]) => !name.startsWith('.savepoint/'));
  return {
    files: Object.fromEntries(files),
    index: repo.git('ls-files', '--stage'),
    refs: repo.git('show-ref', '--head', '--heads'),
  };
}

/** The events of every Point that these revisions reach, oldest first, read with plain Git. */
export function storedEvents(repo: TestRepo, ...revisions: string[]) {
  const ids = repo.git('rev-list', '--reverse', '--topo-order', ...revisions).split('\n');
  const input = ids.map((id) => `${id}:session.jsonl\n`).join('');
  const output = execFileSync('git', ['cat-file', '--batch'], { cwd: repo.root, input, maxBuffer: 2 ** 28 });
  const lines = output.toString().split('\n');
  return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
}

export const storedMessages = (repo: TestRepo, ...revisions: string[]) =>
  storedEvents(repo, ...revisions).flatMap(({ type, text }) => (type === 'message' ? [text] : []));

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
