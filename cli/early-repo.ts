import { openRepo, type Repo } from '../core/git/repo';

let early: Promise<Repo> | undefined;

/** For the commands that run most, lets Git find the repository while the rest of the program loads. */
export function openEarly([name = '']: string[]): void {
  if (!['checkpoint', 'hook', 'log', 'save'].includes(name)) return;
  early = openRepo(process.cwd());
  // The command reports the failure, if it turns out to need this folder.
  early.catch(() => undefined);
}

export const takeRepo = (folder: string): Promise<Repo> =>
  folder === process.cwd() && early ? early : openRepo(folder);
