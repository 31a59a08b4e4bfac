import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createCheckpoint } from '../../core/checkpoints/create';
import { applyRestore } from '../../core/checkpoints/restore/apply';
import { planRestore, planUndo, type RestoreOptions } from '../../core/checkpoints/restore/plan';
import { listCheckpoints } from '../../core/checkpoints/store';
import { tempFolder } from './environment';
import { TestRepo } from './repo';

export async function restore(repo: TestRepo, name: string | number, options?: RestoreOptions) {
  const opened = await repo.open();
  return applyRestore(opened, await planRestore(opened, `${name}`, options));
}

export async function undo(repo: TestRepo) {
  const opened = await repo.open();
  return applyRestore(opened, await planUndo(opened));
}

export const autoCheckpoint = async (repo: TestRepo) => createCheckpoint(await repo.open(), { kind: 'auto' });

export const numbers = async (repo: TestRepo) => (await listCheckpoints(await repo.open())).map(({ number }) => number);

export function addWorktree(repo: TestRepo, root = tempFolder('worktree')) {
  repo.git('worktree', 'add', '--quiet', '--detach', root);
  return new TestRepo(root);
}

/** Every file and link, ignored or not, as `link TARGET`, `file BYTES` or `exec BYTES`. */
export function filesOnDisk(repo: TestRepo, folder = ''): Record<string, string> {
  const files = {};
  for (const name of readdirSync(repo.path(folder)).filter((each) => each !== '.git')) {
    const [path, file] = [folder + name, repo.path(folder + name)];
    const stat = lstatSync(file);
    if (stat.isDirectory()) Object.assign(files, filesOnDisk(repo, `${path}/`));
    else if (stat.isSymbolicLink()) files[path] = `link ${readlinkSync(file)}`;
    else files[path] = `${stat.mode & 0o100 ? 'exec' : 'file'} ${readFileSync(file, 'latin1')}`;
  }
  return files;
}
