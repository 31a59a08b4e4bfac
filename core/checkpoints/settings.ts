import { homedir } from 'node:os';
import { booleanSetting, numberSetting, type Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { isWithin, resolveLinks } from '../platform/paths';
import { formatBytes, MB, plural } from '../platform/text';

/** Whether agents' hooks take Checkpoints by themselves. A restore takes its safety Checkpoint regardless. */
export const autoCheckpointsEnabled = (repo: Repo): boolean => booleanSetting(repo, 'cairn.autoCheckpoints', true);

/** A repository of dotfiles has the whole home folder as its worktree, so hooks record nothing there until asked. */
export const isUnrecordedHome = (repo: Repo): boolean =>
  isWithin(repo.root, resolveLinks(homedir())) && !booleanSetting(repo, 'cairn.recordHome', false);

export const unrecordedHome = (): CairnError =>
  new CairnError('home-not-recorded', 'This repository holds your home folder, so nothing is recorded here unasked.', {
    hint: 'To record turns and their files, run `git config cairn.recordHome true`.',
  });

/** The disk space that automatic Checkpoints may take. Pruning leaves `slack` free for those before it next runs. */
export function spaceLimit(repo: Repo): { bytes: number; slack: number } {
  const bytes = numberSetting(repo, 'cairn.maxCheckpointSpace', 1024 * MB);
  return { bytes, slack: bytes / 16 };
}

const MAX_FILES = 100_000;
export const MAX_BYTES = 1024 * MB;

/** Refuses a snapshot that is too big, and names the folder to blame. */
export function enforceLimits(files: { path: string; size: number }[]): void {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  if (files.length <= MAX_FILES && bytes <= MAX_BYTES) return;

  const byCount = files.length > MAX_FILES;
  const format = byCount ? (count: number) => plural(count, 'file') : formatBytes;
  const folders = new Map<string, number>();
  for (const { path, size } of files) {
    const folder = path.slice(0, path.indexOf('/') + 1) || './';
    folders.set(folder, (folders.get(folder) ?? 0) + (byCount ? 1 : size));
  }
  const [folder, share] = [...folders].reduce((largest, next) => (next[1] > largest[1] ? next : largest));
  const [total, limit] = byCount ? [files.length, MAX_FILES] : [bytes, MAX_BYTES];
  throw new CairnError(
    'checkpoint-too-large',
    `The changes come to ${format(total)}, and a Checkpoint holds at most ${format(limit)}. The largest folder is ${folder} with ${format(share)}.`,
    { hint: 'Add what is generated to .gitignore, or commit it.' },
  );
}
