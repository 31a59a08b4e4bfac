import type { Command } from 'commander';
import { resolve } from 'node:path';
import { MARKER_KEYS } from '../../core/savepoints/format/marker';
import { inspectSavepoint } from '../../core/savepoints/inspect';
import { folderOf } from '../input';
import { respond, wantsJson, warn } from '../output';

export function register(program: Command): void {
  program
    .command('inspect')
    .description("print a Savepoint's marker, and whether the file is valid")
    .argument('<file>', 'the Savepoint')
    .addHelpText('after', '\nExit codes: 0 valid, 1 invalid, 2 unreadable or without a marker.')
    .action(async (name: string, _flags: unknown, command: Command) => {
      const { exitCode, report } = await inspectSavepoint(resolve(folderOf(command), name));
      if (!wantsJson(command)) for (const error of report.errors) warn(`error: ${error}`);
      // A script that reads the marker from here must not find `RESUME_READY: yes` in an invalid file.
      respond(command, report, () => (exitCode === 0 ? MARKER_KEYS.map((key) => `${key}: ${report[key] ?? ''}`) : []));
      process.exitCode = exitCode;
    });
}
