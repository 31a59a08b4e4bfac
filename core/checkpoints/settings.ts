import type { Repo } from '../git/repo';
import { booleanSetting } from '../git/settings';

/** Whether agents' hooks take Checkpoints by themselves. A restore takes its safety Checkpoint regardless. */
export const autoCheckpointsEnabled = (repo: Repo): boolean => booleanSetting(repo, 'cairn.autoCheckpoints', true);
