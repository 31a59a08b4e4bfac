import { resolve } from 'node:path';
import { CairnError, hasCode } from '../platform/errors';
import { redact } from '../redaction/redact';
import { claimsReady, markerValue, openQuestions, projectValidation, type SavepointDocument } from './format/document';
import { locate } from './format/lines';
import { MARKER_KEYS, type MarkerKey, splitBlockers } from './format/marker';
import { parseSavepoint } from './format/parse';
import { readLimitedText } from './format/read';
import type { ValidationStatus } from './format/validation';
import { readDiskFacts } from './lint/disk';
import { isError, lintSavepoint } from './lint/lint';
import type { Problem } from './lint/problem';

export interface ValidateOptions {
  allowExamplePaths?: boolean;
}

/** `line` and `column` count from 1. */
export type LocatedProblem = Problem & { line: number; column: number };

export interface SavepointValidation {
  path: string;
  /** Whether no problem is an error. */
  valid: boolean;
  problems: LocatedProblem[];
}

/** The names are those that scripts already read from `inspect --json`. A key that the marker lacks is null. */
export type Inspection = Record<MarkerKey, string | null> & {
  path: string;
  mode: string | null;
  resume_ready: boolean;
  blockers: string[];
  marker_valid: boolean;
  savepoint_valid: boolean;
  details_ready: string | null;
  savepoint_validation: 'passed' | 'failed';
  validation: { project: { status: ValidationStatus | 'unknown'; next_validation: string } };
  validation_recorded: boolean;
  redaction_checked: boolean;
  errors: string[];
};

export async function readSavepoint(path: string): Promise<SavepointDocument> {
  try {
    return parseSavepoint(await readLimitedText(path));
  } catch (cause) {
    if (!hasCode(cause, 'file-missing')) throw cause;
    throw new CairnError('savepoint-missing', `There is no Savepoint at ${path}.`, {
      hint: 'Check the path.',
      next: { action: 'save', lead: 'To make one' },
      cause,
    });
  }
}

/** Every rule, those that need the disk too, on a document that stands for the file at `path`. */
export async function validateDocument(
  path: string,
  document: SavepointDocument,
  options: ValidateOptions = {},
): Promise<SavepointValidation> {
  const file = resolve(path);
  const problems = lintSavepoint(document, { ...options, path: file, disk: await readDiskFacts(file, document) }).map(
    (problem) => ({ ...problem, ...locate(document.lines, problem.range.start) }),
  );
  return { path: file, valid: !problems.some(isError), problems };
}

export const validateSavepoint = async (path: string, options?: ValidateOptions): Promise<SavepointValidation> =>
  validateDocument(path, await readSavepoint(path), options);

const isMarkerFault = ({ code }: Problem): boolean =>
  code.startsWith('marker-') || code === 'path-invalid' || code === 'text-mode-conflict';

/** `exitCode` is 0 for a valid Savepoint, 1 for an invalid one, and 2 for a file that is unreadable or has no marker. */
export async function inspectSavepoint(path: string): Promise<{ exitCode: 0 | 1 | 2; report: Inspection }> {
  let document: SavepointDocument;
  try {
    document = await readSavepoint(path);
  } catch (error) {
    if (!(error instanceof CairnError)) throw error;
    return { exitCode: 2, report: describe(path, parseSavepoint(''), [error.message], false) };
  }
  const faults = (await validateDocument(path, document)).problems.filter(isError);
  const errors = faults.map(({ line, message, code }) => `line ${line}: ${message} (${code})`);
  const report = describe(path, document, errors, !faults.some(isMarkerFault));
  if (!document.marker) return { exitCode: 2, report };
  return { exitCode: report.savepoint_valid ? 0 : 1, report };
}

function describe(path: string, document: SavepointDocument, errors: string[], markerValid: boolean): Inspection {
  const value = (key: MarkerKey): string | null => {
    const written = markerValue(document, key);
    return written === undefined ? null : redact(written).text;
  };
  const valid = errors.length === 0;
  const { status, nextValidation } = projectValidation(document);
  const blockers = splitBlockers(value('BLOCKERS') ?? '');
  return {
    ...(Object.fromEntries(MARKER_KEYS.map((key) => [key, value(key)])) as Record<MarkerKey, string | null>),
    path: resolve(path),
    mode: value('SAVEPOINT_MODE'),
    resume_ready: valid && claimsReady(document) && openQuestions(document).length === 0,
    blockers: markerValid || blockers.length > 0 ? blockers : ['marker-invalid'],
    marker_valid: markerValid,
    savepoint_valid: valid,
    details_ready: value('DETAILS_READY'),
    savepoint_validation: valid ? 'passed' : 'failed',
    validation: { project: { status: markerValid ? status : 'unknown', next_validation: redact(nextValidation).text } },
    validation_recorded: value('VALIDATION_RECORDED') === 'yes',
    redaction_checked: value('REDACTION_CHECKED') === 'yes',
    errors,
  };
}
