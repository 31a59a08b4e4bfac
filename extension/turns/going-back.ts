import path from 'node:path';
import * as vscode from 'vscode';
import { KEEP_REASONS } from '../../core/checkpoints/restore/model';
import { CairnError } from '../../core/platform/errors';
import { oneLine, plural, quotePath, shortId } from '../../core/platform/text';
import type { ResumedWorktree } from '../../core/workflows/resume-worktree';
import type { Cairn } from '../cairn';
import { askBranchName } from '../points/branches';
import { choosePoints, type PointTarget } from '../points/choose';
import { askDestination } from '../points/resume';
import { chooseRepository, type Target } from '../repositories/choose';
import { runRestore } from '../restore/flow';
import { SHOW_LOG, type Button } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';
import { askText, entry, objection } from '../ui/questions';

/** Core's refusals name a turn by its id, which the editor's user has not seen. */
export async function byTitle<T>({ core }: Cairn, root: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof CairnError) error.message = await core.call('withTitles', root, error.message);
    throw error;
  }
}

const REWIND = 'Rewind to Here';

/** Brings back a Point's files, and starts a Point branch there for the next Session. */
export async function rewind(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const [chosen] = await choosePoints(cairn, target, REWIND);
  const repository = chosen && (await chooseRepository(cairn, chosen));
  if (!repository) return;
  const { core } = cairn;
  const { root } = repository;
  const [point] = await Promise.all([
    core.call('readPoint', root, chosen.id),
    byTitle(cairn, root, core.call('requirePointFiles', root, chosen.id)),
  ]);
  const branch = point && (await askBranchName(cairn, root, REWIND));
  if (!branch) return;
  const name = `"${oneLine(point.title, 60)}"`;
  await runRestore(cairn, repository, {
    plan: async () => (await core.call('planRewind', root, point.id, branch)).restore,
    apply: (restore) => core.call('applyRewind', root, { point: point.id, branch, restore }),
    words: () => ({
      title: `Rewind to ${name}`,
      confirm: 'Rewind',
      outcome: 'Rewound',
      done: `Rewound to ${name}, on ${branch}`,
      remarks: [entry('git-branch', `The next Session continues on ${branch}`, 'Later Points stay where they are')],
      next: ['Resume in…', 'cairn.resumeIn', { root, id: point.id, branch }],
    }),
  });
}

const NEW_WORKTREE = 'Resume in New Worktree';
const NAMING = 'Name the Point branch. The worktree gets a Git branch of that name too, unless it is taken.';

export async function resumeInWorktree(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const [point] = await choosePoints(cairn, target, NEW_WORKTREE);
  if (!point) return;
  const { root, id } = point;
  await byTitle(cairn, root, cairn.core.call('requirePointFiles', root, id));
  const branch = await askDestination(cairn, root, [point], NEW_WORKTREE, NAMING);
  if (branch === undefined) return;
  const folder = await askFolder(cairn, root, branch?.replaceAll('/', '-') ?? shortId(id));
  if (folder === undefined) return;
  const { worktree } = await withStatus('Making the worktree', () =>
    byTitle(
      cairn,
      root,
      cairn.core.call('resumeInWorktree', root, folder, { points: [id], branch: branch ?? undefined }),
    ),
  );
  announce(cairn, worktree);
}

async function askFolder({ core, repositories }: Cairn, root: string, suffix: string): Promise<string | undefined> {
  const value = `${path.normalize(root)}-${suffix}`;
  const typed = await askText({
    title: repositories.title(NEW_WORKTREE, root),
    prompt: 'Name a new or empty folder for the worktree. The files here stay as they are.',
    value,
    valueSelection: [value.length - suffix.length, value.length],
    async validateInput(folder) {
      if (!path.isAbsolute(folder.trim())) return 'Type the full path of a folder.';
      return objection(core.call('requireFreeFolder', root, path.resolve(folder.trim())));
    },
  });
  return typed?.trim();
}

function announce({ log }: Cairn, { path: folder, gitBranch, kept, savepoint }: ResumedWorktree): void {
  for (const file of kept) log.warn(`Not brought: ${quotePath(file.path)} (${KEEP_REASONS[file.reason]})`);
  const open: Button = ['Open in New Window', 'vscode.openFolder', vscode.Uri.file(folder), { forceNewWindow: true }];
  const position = gitBranch === null ? 'with a detached HEAD' : `on the Git branch ${gitBranch}`;
  const message = `Made the worktree ${path.basename(folder)}, ${position}. It has the Point's files${savepoint ? ' and Savepoint' : ''}`;
  if (kept.length === 0) notify('info', `${message}.`, open);
  else notify('warning', `${message}, except for ${plural(kept.length, 'file')}.`, open, SHOW_LOG);
}
