import type { Command } from 'commander';
import { join, resolve } from 'node:path';
import { SAVEPOINT_FOLDER } from '../../core/savepoints/format/fields';
import { writeInputTemplate } from '../../core/savepoints/input-file';
import { homeOf } from '../../core/savepoints/location';
import { folderOf } from '../input';
import { respond } from '../output';

export function register(program: Command): void {
  program
    .command('init-input')
    .description('write a JSON file to fill in and give to save --input')
    .option('--output <file>', 'where to write it (default: .savepoint/input.json)')
    .option('--force', 'replace an existing file')
    .action(async ({ output, force }: { output?: string; force?: boolean }, command: Command) => {
      const folder = folderOf(command);
      const path =
        output === undefined ? join(await homeOf(folder), SAVEPOINT_FOLDER, 'input.json') : resolve(folder, output);
      await writeInputTemplate(path, { force });
      respond(command, { path }, () => `Wrote ${path}`);
    });
}
