import type { Repo } from '../git/repo';
import { textSetting } from '../git/settings';

/** From the strictest to the loosest. */
export const MODES = ['off', 'remind', 'smart'] as const;

export type MilestoneMode = (typeof MODES)[number];

export const MODE_SETTING = 'cairn.milestoneMode';

export const MODE_MEANINGS: Record<MilestoneMode, string> = {
  off: 'No milestones are made.',
  remind: 'Cairn says when a milestone is ready. Only you can commit it.',
  smart: 'When the gates pass, the agent is asked once whether to commit its turn.',
};

export const isMode = (value: unknown): value is MilestoneMode => MODES.some((mode) => mode === value);

export const stricter = (a: MilestoneMode, b: MilestoneMode): MilestoneMode =>
  MODES.indexOf(a) <= MODES.indexOf(b) ? a : b;

/** Costs nothing, so hooks ask this before they load the rest. */
export const hasOptedIn = (repo: Repo): boolean => (textSetting(repo, MODE_SETTING) ?? 'off') !== 'off';
