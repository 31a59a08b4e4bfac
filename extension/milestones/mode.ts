import * as vscode from 'vscode';
import { MODE_MEANINGS, MODES, type MilestoneMode } from '../../core/milestones/model';
import { POLICY_FILE } from '../../core/milestones/policy-file';
import { hasCode } from '../../core/platform/errors';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { fileUri } from '../repositories/repositories';
import { saveIfEdited } from '../repositories/unsaved';
import { SOURCE_CONTROL } from '../ui/advice';
import { notify } from '../ui/notifications';
import { choiceStep, runSteps } from '../ui/steps';

const MODE_LOOKS: Record<MilestoneMode, { label: string; icon: string }> = {
  off: { label: 'Off', icon: 'circle-slash' },
  remind: { label: 'Remind', icon: 'bell' },
  smart: { label: 'Smart', icon: 'sparkle' },
};

const SCOPES = [
  { value: false, icon: 'account', label: 'Only for me', description: "In this clone's Git settings" },
  {
    value: true,
    icon: 'organization',
    label: 'Also as the limit for everyone',
    description: `Writes ${POLICY_FILE}, for you to commit`,
  },
];

export async function chooseMode(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const current = await cairn.core.call('ownMode', repository.root).catch((error: unknown) => {
    // Choosing a mode is how a misspelled one is mended.
    if (hasCode(error, 'invalid-setting')) return undefined;
    throw error;
  });
  const answers = { mode: current ?? 'off', shared: false };
  const answered = await runSteps(cairn.repositories.title('Milestone Mode', repository.root), () => [
    choiceStep({
      placeholder: "Who commits an agent's finished turn?",
      choices: MODES.map((value) => ({
        value,
        ...MODE_LOOKS[value],
        description: `${value === current ? '(current) ' : ''}${MODE_MEANINGS[value]}`,
      })),
      value: answers.mode,
      keep: (mode) => (answers.mode = mode),
    }),
    choiceStep({
      placeholder: 'Others still have to switch milestones on for themselves',
      choices: SCOPES,
      value: answers.shared,
      keep: (shared) => (answers.shared = shared),
    }),
  ]);
  if (!answered) return;

  const policy = fileUri(repository, POLICY_FILE);
  if (answers.shared) await saveIfEdited(repository, policy);
  const { mode, requested, file } = await cairn.core.call(
    'setMilestoneMode',
    repository.root,
    answers.mode,
    answers.shared,
  );
  if (mode !== requested) {
    notify('warning', `${POLICY_FILE} limits the milestone mode to ${mode}.`, ['Open Policy', 'vscode.open', policy]);
  } else if (file) {
    const message = `The milestone mode is ${mode}. Commit ${file} before the next prompt.`;
    notify('info', message, SOURCE_CONTROL);
  } else vscode.window.setStatusBarMessage(`$(check) Milestone mode: ${mode}`, 4000);
}
