import type { Command } from 'commander';
import { diffCheckpoints, showCheckpoint, type Difference } from '../core/checkpoints/compare';
import { findCheckpoint, listAllCheckpoints, listWithRemoved } from '../core/checkpoints/find';
import { listOfRemovedWorktrees } from '../core/checkpoints/ledger';
import { describeSkipped, type Checkpoint } from '../core/checkpoints/model';
import { planRestore } from '../core/checkpoints/restore/plan';
import { deleteCheckpoints, pruneCheckpoints, requireDeletable } from '../core/checkpoints/retention';
import type { Repo } from '../core/git/repo';
import { describeDependents } from '../core/history/dependents';
import { formatBytes, plural, quotePath, shortId } from '../core/platform/text';
import { confirm, repoOf, splitAtDashes } from './input';
import { respond, wantsJson, warn } from './output';
import { checkpointRows } from './reports/checkpoints';
import { carryOutRestore, restoreTitle } from './restore';

const NONE_REMOVED = 'No removed worktree has left a Checkpoint.';

const fileLines = ({ files }: Difference) => files.map(({ path, change }) => `${change.padEnd(8)} ${quotePath(path)}`);

export async function list(command: Command): Promise<void> {
  const [repo, { limit, removed }] = [await repoOf(command), command.opts<{ limit?: number; removed?: boolean }>()];
  // A script takes each number in the JSON for this worktree's.
  const here = wantsJson(command) ? listAllCheckpoints : listWithRemoved;
  const none = removed ? NONE_REMOVED : 'No Checkpoints yet. `cairn checkpoint create` makes one.';
  const all = removed ? (await listOfRemovedWorktrees(repo)).slice(0, limit) : await here(repo, limit);
  respond(command, all, () => (all.length === 0 ? none : checkpointRows(all)));
}

export async function show(command: Command): Promise<void> {
  const { checkpoint, ...contents } = await showCheckpoint(
    await repoOf(command),
    command.args[0] ?? 'latest',
    command.opts(),
  );
  const { files, staged, skipped, patch } = contents;
  const base = checkpoint.head === null ? 'before the first commit' : `on top of ${shortId(checkpoint.head)}`;
  respond(command, { ...checkpoint, ...contents }, () => [
    ...checkpointRows([checkpoint]),
    `${plural(files.length, 'changed file')} ${base}${staged.length > 0 ? `, ${staged.length} staged` : ''}`,
    ...[...fileLines(contents), ...describeSkipped(skipped)].map((line) => `  ${line}`),
    ...(patch ? ['', patch] : []),
  ]);
}

export async function diff(command: Command): Promise<void> {
  const [[from = 'latest', to, ...stray], paths] = splitAtDashes(command);
  if (stray.length > 0) command.error('error: at most two Checkpoints can be compared. Put paths after --.');
  const { nameStatus } = command.opts<{ nameStatus?: boolean }>();
  const patchFile = !nameStatus && !process.stdout.isTTY && !wantsJson(command);
  const options = { paths, patchFile, patch: !nameStatus && !patchFile };
  const difference = await diffCheckpoints(await repoOf(command), from, to, options);
  for (const line of describeSkipped(difference.skipped)) warn(line);
  if (difference.patchFile) process.stdout.write(difference.patchFile);
  else respond(command, difference, ({ patch }) => patch ?? fileLines(difference));
}

export async function restore(command: Command): Promise<void> {
  const [name = '', ...paths] = command.args;
  const repo = await repoOf(command);
  const plan = await planRestore(repo, name, { paths, staged: command.opts<{ staged?: boolean }>().staged });
  await carryOutRestore(command, repo, plan, restoreTitle(plan));
}

async function confirmDeletion(command: Command, repo: Repo, checkpoints: Checkpoint[]): Promise<void> {
  const dependents = await describeDependents(repo, checkpoints);
  // With --yes there is no question to say it in.
  if (command.opts<{ yes?: boolean }>().yes) dependents.forEach(warn);
  await confirm(command, [...checkpointRows(checkpoints), ...dependents].join('\n'), 'Delete?');
}

export async function remove(command: Command): Promise<void> {
  const repo = await repoOf(command);
  const checkpoints = await requireDeletable(
    repo,
    await Promise.all(command.args.map((name) => findCheckpoint(repo, name))),
  );
  await confirmDeletion(command, repo, checkpoints);
  await deleteCheckpoints(repo, checkpoints);
  respond(command, { deleted: checkpoints }, () => `Deleted ${plural(checkpoints.length, 'Checkpoint')}.`);
}

export async function prune(command: Command): Promise<void> {
  const [repo, { dryRun, removed }] = [await repoOf(command), command.opts<{ dryRun?: boolean; removed?: boolean }>()];
  const chosen = removed ? await listOfRemovedWorktrees(repo) : undefined;
  if (chosen?.length && !dryRun) await confirmDeletion(command, repo, chosen);
  respond(command, await pruneCheckpoints(repo, { dryRun, chosen }), ({ pruned, orphaned, bytes }) => {
    if (pruned.length + orphaned === 0) return 'Nothing to prune.';
    const others = orphaned > 0 ? `, and ${orphaned} of removed worktrees` : '';
    return [
      `${dryRun ? 'Would prune' : 'Pruned'} ${plural(pruned.length, 'Checkpoint')}${others}.`,
      `Git frees about ${formatBytes(bytes)} when it next collects garbage, once those objects are two weeks old.`,
    ];
  });
}
