import path from 'node:path';
import * as vscode from 'vscode';
import { KEEP_REASONS } from '../../core/checkpoints/restore/model';
import { toCairnError } from '../../core/platform/errors';
import { plural, quotePath, shortId } from '../../core/platform/text';
import type { ResumedWorktree } from '../../core/workflows/resume-worktree';
import type { Cairn } from '../cairn';
import { choosePoints, type PointTarget } from '../points/choose';
import { askDestination } from '../points/resume';
import type { Target } from '../repositories/choose';
import { withStatus } from '../ui/commands';
import { type Action, explain, notify, SHOW_LOG } from '../ui/notifications';
import { askText } from '../ui/questions';
import { literal } from '../ui/text';

const TITLE = 'Resume in New Worktree';
const NAMING = 'Name the Point branch. The worktree gets a Git branch of that name too, unless it is taken.';

export async function resumeInWorktree(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const [point] = await choosePoints(cairn, target, TITLE);
  if (!point) return;
  const { root, id } = point;
  await cairn.core.call('requirePointFiles', root, id);
  const branch = await askDestination(cairn, root, [point], TITLE, NAMING);
  if (branch === undefined) return;
  const folder = await askFolder(cairn, root, branch?.replaceAll('/', '-') ?? shortId(id));
  if (folder === undefined) return;
  const { worktree } = await withStatus('Making the worktree', () =>
    cairn.core.call('resumeInWorktree', root, folder, { points: [id], branch: branch ?? undefined }),
  );
  announce(cairn, worktree);
}

async function askFolder({ core }: Cairn, root: string, suffix: string): Promise<string | undefined> {
  const value = `${path.normalize(root)}-${suffix}`;
  const typed = await askText({
    title: TITLE,
    prompt: 'Name a new or empty folder for the worktree. The files here stay as they are.',
    value,
    valueSelection: [value.length - suffix.length, value.length],
    async validateInput(folder) {
      if (!path.isAbsolute(folder.trim())) return 'Type the full path of a folder.';
      return core.call('requireFreeFolder', root, path.resolve(folder.trim())).then(
        () => undefined,
        (error: unknown) => literal(explain(toCairnError(error))),
      );
    },
  });
  return typed?.trim();
}

function announce({ log }: Cairn, { path: folder, gitBranch, kept, savepoint }: ResumedWorktree): void {
  for (const file of kept) log.warn(`Not brought: ${quotePath(file.path)} (${KEEP_REASONS[file.reason]})`);
  const open: Action = ['Open in New Window', 'vscode.openFolder', vscode.Uri.file(folder), { forceNewWindow: true }];
  const position = gitBranch === null ? 'with a detached HEAD' : `on the Git branch ${gitBranch}`;
  const message = `Made the worktree ${path.basename(folder)}, ${position}. It has the Point's files${savepoint ? ' and Savepoint' : ''}`;
  if (kept.length === 0) notify('info', `${message}.`, open);
  else notify('warning', `${message}, except for ${plural(kept.length, 'file')}.`, open, SHOW_LOG);
}
