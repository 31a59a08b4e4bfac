import { Option, type Command } from 'commander';
import { resolve } from 'node:path';
import { CairnError, hasCode, toCairnError } from '../../core/platform/errors';
import { deleteInput } from '../../core/savepoints/input-file';
import { saveSavepoint } from '../../core/savepoints/save';
import { addHandoffOptions, fromFlags, readHandoffInput, type HandoffFlags } from '../handoff-flags';
import { folderOf, repoOf } from '../input';
import { respond, warn } from '../output';
import { savedWarnings, describeSaved } from '../reports/save';

interface Flags extends HandoffFlags {
  output?: string;
  force?: boolean;
  assertNoActiveCommands?: boolean;
  scanRedaction?: boolean;
  deleteInputOnSuccess?: boolean;
}

export function register(program: Command): void {
  addHandoffOptions(program.command('save'))
    .description('write a Savepoint: a handoff that a fresh agent can verify, drafted from the Session where not given')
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
