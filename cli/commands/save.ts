import { Option, type Command } from 'commander';
import { resolve } from 'node:path';
import { repoAt } from '../../core/git/repo';
import { CairnError, hasCode, toCairnError } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import { needsDraft } from '../../core/savepoints/draft';
import { VALIDATION_STATUSES, type ValidationStatus } from '../../core/savepoints/format/validation';
import type { SavepointInput } from '../../core/savepoints/input';
import { deleteInput, readInput } from '../../core/savepoints/input-file';
import { refreshSavepoint } from '../../core/savepoints/refresh';
import { saveSavepoint, type SavedSavepoint } from '../../core/savepoints/save';
import { draftText, renderText } from '../../core/savepoints/text';
import { folderOf, repoOf } from '../input';
import { respond, warn } from '../output';
import { describeSaved, savedWarnings } from '../reports/saving';

interface Flags extends HandoffFlags {
  output?: string;
  force?: boolean;
  refresh?: boolean;
  dropMissing?: boolean;
  assertNoActiveCommands?: boolean;
  scanRedaction?: boolean;
  deleteInputOnSuccess?: boolean;
}

export function addSaveCommand(program: Command): void {
  const given = [
    'input',
    'session',
    'sessionFile',
    'scanRedaction',
    ...handoffOptions().map((option) => option.attributeName()),
  ];
  addHandoffOptions(program.command('save'))
    .description('write a Savepoint: a handoff that a fresh agent can verify, drafted from the Session where not given')
    .option('--output <file>', 'where to write SAVEPOINT.md (default: .savepoint/SAVEPOINT.md)')
    .option('--force', "replace a file that is tracked, edited or not Cairn's")
    .addOption(
      new Option('--refresh', 'save the existing Savepoint again, with your edits, following renamed files').conflicts(
        given,
      ),
    )
    .addOption(
      new Option('--drop-missing', 'refresh, and drop the files to inspect first that are missing').conflicts(given),
    )
    .option('--assert-no-active-commands', 'state that no command is still changing files')
    .option('--scan-redaction', 'refuse input that holds a secret, instead of redacting it')
    .option('--validate', 'changes nothing: every save is validated')
    .addOption(new Option('--run-savepoint-validation').hideHelp())
    .option('--delete-input-on-success', 'after a ready save, delete the input if it is under .savepoint/')
    .addHelpText('after', '\nExit codes: 0 ready, 2 written but not ready, 1 not written.')
    .action(async (flags: Flags, command: Command) => {
      if (flags.refresh || flags.dropMissing) {
        report(command, await refreshSavepoint(await repoOf(command), flags.output, flags));
        return;
      }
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
      if (file && flags.deleteInputOnSuccess && saved.resumeReady && !(await deleteInput(repo, file))) {
        warn(`Kept ${file}, since it is not under .savepoint/.`);
      }
      report(command, saved);
    });
}

function report(command: Command, saved: SavedSavepoint): void {
  savedWarnings(saved).forEach(warn);
  respond(command, saved, describeSaved);
  process.exitCode = saved.resumeReady ? 0 : 2;
}

function missingFlags({ goal, currentState, nextAction }: Flags, cause: string): CairnError {
  const required = { '--goal': goal, '--current-state': currentState, '--next-action': nextAction };
  const missing = Object.entries(required).flatMap(([flag, value]) => (value?.trim() ? [] : flag));
  return new CairnError('missing-argument', `A Savepoint needs ${missing.join(', ')}. ${cause}`, {
    hint: 'Give them, or give the whole handoff with --input FILE.',
  });
}

export function addTextCommand(program: Command): void {
  addHandoffOptions(program.command('text'))
    .description('print a handoff to paste into a chat, and write nothing')
    .action(async (flags: HandoffFlags, command: Command) => {
      const handoff = await textOf(flags, command);
      handoff.warnings?.forEach(warn);
      if (handoff.redactions > 0) warn(`Redacted ${plural(handoff.redactions, 'secret')}.`);
      respond(command, handoff, ({ text }) => text);
    });
}

async function textOf(
  flags: HandoffFlags,
  command: Command,
): Promise<{ text: string; redactions: number; warnings?: string[] }> {
  const folder = folderOf(command);
  if (flags.input !== undefined) return renderText(await readHandoffInput(resolve(folder, flags.input)));
  const input = fromFlags(flags);
  // A whole handoff needs no repository.
  const repo = needsDraft(input) ? await repoOf(command) : await repoAt(folder);
  return repo ? draftText(repo, input, { session: flags.session, sessionFile: flags.sessionFile }) : renderText(input);
}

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
function addHandoffOptions(command: Command): Command {
  command.option('--input <file>', 'take the handoff from a JSON file (see init-input)');
  for (const option of handoffOptions()) command.addOption(option.conflicts('input'));
  return command
    .option('--session <id>', 'the Session (default: the calling one, else the newest here)')
    .addOption(new Option('--session-file <file>', "an agent's transcript, or any JSON Lines").conflicts('session'));
}

function fromFlags(flags: HandoffFlags): SavepointInput {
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

async function readHandoffInput(file: string): Promise<SavepointInput> {
  const { input, ignoredKeys } = await readInput(file);
  if (ignoredKeys.length > 0) warn(`Ignored in ${file}, as unknown: ${ignoredKeys.join(', ')}.`);
  return input;
}
