import { spawn } from 'node:child_process';
import { hasProcessGroups, thisSystem } from '../platform/system';
import { booleanSetting, numberSetting, textSetting, type Repo } from './repo';
import { git, gitProgram, userEnvironment } from './run';

const isWanted = (repo: Repo) => booleanSetting(repo, 'maintenance.auto', true);

/** Lets Git tidy up if it sees the need, as its own commands do after they have written. Nothing waits for it. */
export function startMaintenance(repo: Repo): void {
  if (!isWanted(repo)) return;
  const options = { cwd: repo.root, env: userEnvironment(), windowsHide: true };
  spawn(gitProgram(), ['maintenance', 'run', '--auto', '--quiet'], {
    ...options,
    detached: hasProcessGroups(thisSystem()),
    stdio: 'ignore',
  })
    .on('error', () => undefined)
    .unref();
}

/**
 * The two parts of `git gc` that make many refs quick to list and a long history quick to order. Git does neither while
 * there are few loose objects, as after an import or a fetch.
 */
export async function packRefsAndGraph(repo: Repo): Promise<void> {
  if (!isWanted(repo) || numberSetting(repo, 'gc.auto', 1) === 0) return;
  const isOn = (key: string) => !/^(?:false|no|off|0)$/i.test(textSetting(repo, key) ?? '');
  // Another Git may hold their locks, and is then doing the same.
  if (isOn('gc.packRefs')) await git(repo, ['pack-refs', '--all'], { allow: [1, 128] });
  if (isOn('gc.writeCommitGraph') && isOn('core.commitGraph'))
    await git(repo, ['commit-graph', 'write', '--reachable', '--split', '--no-progress'], { allow: [1, 128] });
}
