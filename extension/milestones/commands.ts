import type { CommandTable } from '../ui/commands';
import { goToBlocker } from './blockers';
import { commitMilestone, reviewTurn } from './commit';
import { restoreFromMilestone, revertMilestone, showMilestone } from './history';
import { chooseMode } from './mode';

export const milestoneCommands: CommandTable = {
  'cairn.chooseMilestoneMode': chooseMode,
  'cairn.reviewTurn': reviewTurn,
  'cairn.goToBlocker': goToBlocker,
  'cairn.commitMilestone': commitMilestone,
  'cairn.showMilestone': showMilestone,
  'cairn.restoreFromMilestone': restoreFromMilestone,
  'cairn.revertMilestone': revertMilestone,
};
