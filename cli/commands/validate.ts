import type { Command } from 'commander';
import { resolve } from 'node:path';
import { CairnError } from '../../core/platform/errors';
import { validateSavepoint, type SavepointValidation, type ValidateOptions } from '../../core/savepoints/inspect';
import { folderOf } from '../input';
import { respond, wantsJson, warn } from '../output';

export function register(program: Command): void {
  program
    .command('validate')
    .description('check that Savepoints follow the format and hold no secret')
    .argument('<files...>', 'the Savepoints')
    .option('--allow-example-paths', 'accept a SAVEPOINT_PATH that does not exist')
    .action(async (names: string[], options: ValidateOptions, command: Command) => {
      const results: SavepointValidation[] = [];
      for (const name of names) {
        const result = await validate(resolve(folderOf(command), name), options);
        results.push(result);
        for (const { line, column, severity, message, code } of wantsJson(command) ? [] : result.problems) {
          warn(`${name}:${line}:${column}: ${severity}: ${message} (${code})`);
        }
      }
      respond(command, results, () => names.flatMap((name, index) => (results[index]?.valid ? `ok: ${name}` : [])));
      process.exitCode = results.every(({ valid }) => valid) ? 0 : 1;
    });
}

/** A file that cannot be read is one more invalid file, and does not keep the others from being checked. */
async function validate(path: string, options: ValidateOptions): Promise<SavepointValidation> {
  try {
    return await validateSavepoint(path, options);
  } catch (error) {
    if (!(error instanceof CairnError)) throw error;
    const place = { line: 1, column: 1, range: { start: 0, end: 0 } };
    return {
      path,
      valid: false,
      problems: [{ code: error.code, severity: 'error', message: error.message, ...place }],
    };
  }
}
