import type { Command } from 'commander';
import { resolve } from 'node:path';
import { hasCode } from '../../core/platform/errors';
import { defaultSavepointPath, homeOf } from '../../core/savepoints/location';
import { renderReport } from '../../core/savepoints/report';
import { loadSavepoint } from '../../core/savepoints/verify';
import { folderOf } from '../input';
import { reportError, respond } from '../output';

const UNREADABLE = ['savepoint-missing', 'file-unreadable', 'file-too-large', 'not-a-savepoint'];

export function register(program: Command): void {
  program
    .command('load')
    .description('check a Savepoint against the files, and say whether it is safe to continue')
    .argument('[file]', 'the Savepoint (default: .savepoint/SAVEPOINT.md)')
    .addHelpText('after', '\nExit codes: 0 safe to continue, 1 not safe, 2 not a readable Savepoint.')
    .action(async (name: string | undefined, _flags: unknown, command: Command) => {
      const folder = folderOf(command);
      const file = name === undefined ? defaultSavepointPath({ root: await homeOf(folder) }) : resolve(folder, name);
      try {
        const report = await loadSavepoint(file, { folder });
        respond(command, report, renderReport);
        process.exitCode = report.resumeReady ? 0 : 1;
      } catch (error) {
        reportError(command, error, hasCode(error, ...UNREADABLE) ? 2 : 1);
      }
    });
}
