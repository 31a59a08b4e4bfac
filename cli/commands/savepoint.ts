import type { Command } from 'commander';
import { join, resolve } from 'node:path';
import { CairnError, hasCode } from '../../core/platform/errors';
import { SAVEPOINT_FOLDER } from '../../core/savepoints/format/fields';
import { MARKER_KEYS } from '../../core/savepoints/format/marker';
import { writeInputTemplate } from '../../core/savepoints/input-file';
import {
  inspectSavepoint,
  validateSavepoint,
  type SavepointValidation,
  type ValidateOptions,
} from '../../core/savepoints/inspect';
import { homeOf } from '../../core/savepoints/location';
import { renderReport } from '../../core/savepoints/report';
import { loadNamed } from '../../core/savepoints/verify';
import { folderOf } from '../input';
import { reportError, respond, wantsJson, warn } from '../output';

const UNREADABLE = ['savepoint-missing', 'file-unreadable', 'file-too-large', 'not-a-savepoint'];

export function addLoadCommand(program: Command): void {
  program
    .command('load')
    .description('check a Savepoint against the files, and say whether it is safe to continue')
    .argument('[file]', "a Savepoint, or a Point that holds one (default: this Git branch's)")
    .addHelpText('after', '\nExit codes: 0 safe to continue, 1 not safe, 2 not a readable Savepoint.')
    .action(async (name: string | undefined, _flags: unknown, command: Command) => {
      try {
        const report = await loadNamed(folderOf(command), name);
        respond(command, report, renderReport);
        process.exitCode = report.resumeReady ? 0 : 1;
      } catch (error) {
        reportError(command, error, hasCode(error, ...UNREADABLE) ? 2 : 1);
      }
    });
}

export function addValidateCommand(program: Command): void {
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

export function addInspectCommand(program: Command): void {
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

export function addInitInputCommand(program: Command): void {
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
