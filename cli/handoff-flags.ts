import { Option, type Command } from 'commander';
import { VALIDATION_STATUSES, type ValidationStatus } from '../core/savepoints/format/validation';
import type { SavepointInput } from '../core/savepoints/input';
import { readInput } from '../core/savepoints/input-file';
import { warn } from './output';

export interface HandoffFlags {
  input?: string;
  goal?: string;
  currentState?: string;
  nextAction?: string;
  projectStatus?: ValidationStatus;
  reason?: string;
  nextValidation?: string;
  validationCommand?: string;
  validationResult?: string;
  validationSummary?: string;
  filesToInspectFirst?: string[] | true;
  session?: string;
  sessionFile?: string;
}

const handoffOptions = (): Option[] => [
  new Option('--goal <text>', 'what the work is meant to achieve'),
  new Option('--current-state <text>', 'how far it has come'),
  new Option('--next-action <text>', 'the first thing to do next'),
  new Option('--project-status <status>', 'how the checks stand (default: as observed)').choices(
    Object.keys(VALIDATION_STATUSES),
  ),
  new Option('--reason <text>', 'why a check fails, or was not run'),
  new Option('--next-validation <command>', 'the check to run next'),
  new Option('--validation-command <command>', 'a check that you ran'),
  new Option('--validation-result <result>', 'its result: passed or failed'),
  new Option('--validation-summary <text>', 'what it reported'),
  new Option('--files-to-inspect-first [paths...]', 'where the next agent should start'),
];

/** The ways in which `save` and `text` are given a handoff. */
export function addHandoffOptions(command: Command): Command {
  command.option('--input <file>', 'take the handoff from a JSON file (see init-input)');
  for (const option of handoffOptions()) command.addOption(option.conflicts('input'));
  return command
    .option('--session <id>', 'the Session (default: the calling one, else the newest here)')
    .addOption(new Option('--session-file <file>', "an agent's transcript, or any JSON Lines").conflicts('session'));
}

export function fromFlags(flags: HandoffFlags): SavepointInput {
  const { goal, currentState, nextAction, projectStatus: status, reason, nextValidation } = flags;
  const { validationCommand: command = '', validationResult: result = '', validationSummary: summary = '' } = flags;
  return {
    goal,
    currentState,
    nextAction,
    filesToInspectFirst: flags.filesToInspectFirst === true ? [] : flags.filesToInspectFirst,
    validation: { status, reason, nextValidation, commands: [{ command, result, summary }] },
  };
}

export async function readHandoffInput(file: string): Promise<SavepointInput> {
  const { input, ignoredKeys } = await readInput(file);
  if (ignoredKeys.length > 0) warn(`Ignored in ${file}, as unknown: ${ignoredKeys.join(', ')}.`);
  return input;
}
