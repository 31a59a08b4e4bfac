import { execFileSync } from 'node:child_process';

/** Whether the Git on the PATH is at least 2.`minor`. `CAIRN_GIT` chooses another one for a run. */
export function hasGit(minor: number) {
  const [major, own] = execFileSync('git', ['version'], { encoding: 'utf8' }).match(/\d+/g).map(Number);
  return major > 2 || own >= minor;
}
