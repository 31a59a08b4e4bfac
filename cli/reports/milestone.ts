import type { CommittedMilestone } from '../../core/milestones/commit/milestone';
import type { Initialised } from '../../core/milestones/init';
import { describeBlocker, MODE_MEANINGS, summarizeStatus, type MilestoneStatus } from '../../core/milestones/model';
import { POLICY_FILE } from '../../core/milestones/policy-file';
import { describeValidation } from '../../core/milestones/work';
import { plural, quotePath, shortId } from '../../core/platform/text';

export const indented = (paths: string[]) => paths.map((path) => `  ${quotePath(path)}`);

const observations = ({ validation, notes }: Pick<MilestoneStatus, 'validation' | 'notes'>) => [
  ...validation.map((run) => `Observed: ${describeValidation(run)}`),
  ...notes,
];

export const describeInit = ({ mode, requested, file }: Initialised) => [
  `Milestones: ${mode}. ${MODE_MEANINGS[mode]}`,
  ...(mode === requested ? [] : [`You chose ${requested}, but ${POLICY_FILE} sets ${mode}.`]),
  ...(file ? [`Commit ${file} to share it. Everyone still opts in for themselves.`] : []),
];

export const describeStatus = (status: MilestoneStatus) => [
  `Milestone: ${summarizeStatus(status)}. Mode: ${status.mode}.`,
  ...indented(status.paths),
  ...status.blockers.flatMap((blocker) => ['', ...describeBlocker(blocker)]),
  ...observations(status),
];

export const describeCommitted = (made: CommittedMilestone): string[] => [
  `Committed milestone ${shortId(made.commit)} with ${plural(made.paths.length, 'file')}.`,
  ...indented(made.paths),
  ...observations(made),
];
