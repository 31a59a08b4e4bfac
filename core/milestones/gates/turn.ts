import { agentName } from '../../agents/profiles';
import { autoCheckpointsEnabled } from '../../checkpoints/settings';
import type { Advice } from '../../platform/actions';
import { shortId } from '../../platform/text';
import { othersActive } from '../../recording/under-way';
import { POLICY_FILE } from '../policy-file';
import { describeValidation } from '../work';
import { refuseAt, refuseIf, turnGate, type Gate } from './gate';

const BY_HAND = 'Review the changes and commit them with Git.';

export const modeOff: Gate = {
  code: 'mode-off',
  check: ({ policy }) =>
    policy?.ownMode === 'off'
      ? [
          {
            message: 'Milestones are off.',
            next: [{ action: 'choose-mode', mode: 'smart', byUser: true, lead: 'To switch them on' }],
          },
        ]
      : refuseAt(policy?.mode === 'off' ? [POLICY_FILE] : [], 'The shared policy switches milestones off.', BY_HAND),
};

export const noBaseline: Gate = {
  code: 'no-baseline',
  check({ repo, turn, work }) {
    if (!turn)
      return [
        {
          message: 'No turn has begun here.',
          hint: 'Connect an agent, then prompt it.',
          next: [{ action: 'connect' }],
        },
      ];
    const advice: Advice = autoCheckpointsEnabled(repo)
      ? { hint: 'The next prompt takes a new one.', next: [{ action: 'status', lead: 'For why one failed' }] }
      : { hint: 'Set the Git setting cairn.autoCheckpoints to true. The next prompt then takes one.' };
    return refuseIf(!work, 'There is no Checkpoint of the files as they were when the turn began.', advice);
  },
};

export const noChanges = turnGate('no-changes', ({ work }) =>
  refuseIf(
    work.changes.length + work.skipped.length + work.repositories.length === 0,
    'The turn left nothing to commit.',
    'There is nothing to do.',
  ),
);

export const optedOut: Gate = {
  code: 'opted-out',
  check: ({ turn }) =>
    refuseIf(turn?.optedOut, "This turn's prompt says not to commit.", { next: [{ action: 'leave-commit' }] }),
};

export const dirtyBaseline = turnGate('dirty-baseline', ({ policy, work }) =>
  policy?.requireCleanBaseline === false || work.dirtyBefore.length === 0
    ? refuseAt(work.mixed, 'Files were changed both before the turn and during it.', BY_HAND)
    : refuseAt(
        work.dirtyBefore,
        'There were uncommitted changes when the turn began.',
        `${BY_HAND} A turn that starts from a clean tree can be a milestone.`,
      ),
);

export const headMoved = turnGate('head-moved', ({ turn: { baseline }, snapshot: { scan } }) => {
  const name = (head?: string | null, branch?: string | null) =>
    `${head ? shortId(head) : 'no commit'}${branch ? ` on ${branch}` : ''}`;
  return refuseIf(
    baseline.head !== (scan.head ?? null) || baseline.branch !== (scan.branch ?? null),
    `HEAD moved during the turn, from ${name(baseline.head, baseline.branch)} to ${name(scan.head, scan.branch)}.`,
    'Commit what is left with Git. The next prompt starts from the new HEAD.',
  );
});

export const otherSessionActive: Gate = {
  code: 'other-session-active',
  async check({ repo, turn }) {
    const others = turn ? await othersActive(repo, turn.session.id, turn.startedAt) : [];
    const names = others.map(({ agent, id }) => `${agentName(agent)} ${shortId(id)}`).join(', ');
    return refuseIf(
      others.length > 0,
      `Another Session worked in this worktree meanwhile, so the changes may be its own: ${names}.`,
      `${BY_HAND} Give each Session its own worktree.`,
    );
  },
};

export const validationFailed = turnGate('validation-failed', ({ validation }) =>
  validation.flatMap((run) =>
    refuseIf(
      run.exitCode !== 0,
      `On exactly these files, a test command ${describeValidation(run)}`,
      'Mend the cause, then run that command again.',
    ),
  ),
);
