import { Option, type Command } from 'commander';
import { resolve } from 'node:path';
import { SKIP_REASONS } from '../../core/checkpoints/model';
import { CairnError, hasCode, toCairnError } from '../../core/platform/errors';
import { oneLine, plural, quotePath, shortId } from '../../core/platform/text';
import { describeSession } from '../../core/points/saving/save-session';
import { VALIDATION_STATUSES, type ValidationStatus } from '../../core/savepoints/format/validation';
import type { SavepointInput } from '../../core/savepoints/input';
import { deleteInput } from '../../core/savepoints/input-file';
import { saveSavepoint, type SavedSavepoint } from '../../core/savepoints/save';
import { draftedItems } from '../../core/savepoints/write/fields';
import { folderOf, repoOf } from '../input';
import { respond, warn } from '../output';
import { readHandoffInput } from './text';

interface Flags {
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
  output?: string;
  force?: boolean;
  assertNoActiveCommands?: boolean;
  scanRedaction?: boolean;
  deleteInputOnSuccess?: boolean;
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

export function register(program: Command): void {
  const save = program
    .command('save')
    .description('write a Savepoint: a handoff that a fresh agent can verify, drafted from the Session where not given')
    .option('--input <file>', 'take the handoff from a JSON file (see init-input)');
  for (const option of handoffOptions()) save.addOption(option.conflicts('input'));
  save
    .option('--session <id>', 'the Session to record (default: the calling one, else the newest here)')
    .addOption(new Option('--session-file <file>', "an agent's transcript, or any JSON Lines").conflicts('session'))
    .option('--output <file>', 'where to write SAVEPOINT.md (default: .savepoint/SAVEPOINT.md)')
    .option('--force', "replace a file that is tracked, edited or not Cairn's")
    .option('--assert-no-active-commands', 'state that no command is still changing files')
    .option('--scan-redaction', 'refuse input that holds a secret, instead of redacting it')
    .option('--validate', 'changes nothing: every save is validated')
    .addOption(new Option('--run-savepoint-validation').hideHelp())
    .option('--delete-input-on-success', 'after a ready save, delete the input if it is under .savepoint/')
    .addHelpText('after', '\nExit codes: 0 ready, 2 written but not ready, 1 not written.')
    .action(async (flags: Flags, command: Command) => {
      const file = flags.input === undefined ? undefined : resolve(folderOf(command), flags.input);
      const input = file ? await readHandoffInput(file) : fromFlags(flags);
      const repo = await repoOf(command);
      const { output, force, assertNoActiveCommands, session, sessionFile, scanRedaction: refuseSecrets } = flags;
      const saved = await saveSavepoint(repo, input, {
        output,
        force,
        assertNoActiveCommands,
        refuseSecrets,
        session,
        sessionFile,
        draft: file ? 'never' : 'always',
      }).catch((error: unknown) => {
        throw hasCode(error, 'no-session') ? missingFlags(flags, toCairnError(error).message) : error;
      });
      savedWarnings(saved).forEach(warn);
      if (file && flags.deleteInputOnSuccess && saved.resumeReady && !(await deleteInput(repo, file))) {
        warn(`Kept ${file}, since it is not under .savepoint/.`);
      }
      respond(command, saved, describeSaved);
      process.exitCode = saved.resumeReady ? 0 : 2;
    });
}

function missingFlags({ goal, currentState, nextAction }: Flags, cause: string): CairnError {
  const required = { '--goal': goal, '--current-state': currentState, '--next-action': nextAction };
  const missing = Object.entries(required).flatMap(([flag, value]) => (value?.trim() ? [] : flag));
  return new CairnError('missing-argument', `A Savepoint needs ${missing.join(', ')}. ${cause}`, {
    hint: 'Give them, or give the whole handoff with --input FILE.',
  });
}

function fromFlags(flags: Flags): SavepointInput {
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

export const savedWarnings = ({ warnings, redactions, skipped }: SavedSavepoint): string[] => [
  ...warnings,
  ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
  ...skipped.map(({ path, reason }) => `Not captured: ${quotePath(path)} (${SKIP_REASONS[reason]})`),
];

export function describeSaved(saved: SavedSavepoint): string[] {
  const { path, checkpoint, point, validation, resumeReady, reasons } = saved;
  const evidence = validation.status.startsWith('not-run') ? '' : ` (${validation.evidence})`;
  return [
    `Wrote ${path}`,
    `Checkpoint ${shortId(checkpoint)}, Point ${shortId(point)}`,
    ...describeRecord(saved),
    ...draftedItems(saved.drafted).map((item) => `Drafted the ${item}`),
    `Project validation: ${validation.status}${evidence}`,
    `RESUME_READY: ${resumeReady ? 'yes' : 'no'}`,
    ...reasons.map(({ code, message }) => `  ${code}: ${oneLine(message)}`),
  ];
}

function describeRecord({ session, branch }: SavedSavepoint): string[] {
  if (!session) return [];
  const which = `${describeSession(session)}${session.foundBy === 'newest' ? ', the newest here' : ''}`;
  return [`Recorded ${plural(session.events, 'new event')} of ${which} (${branch ?? 'detached'})`];
}
