import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isSavepointPath } from '../checkpoints/scan';
import { toRepoPath, type Repo } from '../git/repo';
import type { Action } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { lstatIfExists, removeFile, writeAtomic } from '../platform/files';
import { jsonFault } from '../platform/json-syntax';
import { SAVEPOINT_FILE } from './format/fields';
import { readLimitedText } from './format/read';
import { VALIDATION_STATUSES, type ValidationStatus } from './format/validation';
import { LISTS, mapParts, TEXTS, type ClaimedValidation, type SavepointInput } from './input';
import { prepareFolder } from './location';

export interface InputFile {
  input: SavepointInput;
  /** Keys that mean nothing to Cairn, probably misspelt. Their values are in no Savepoint. */
  ignoredKeys: string[];
}

type JsonObject = Record<string, unknown>;

const RETIRED_KEYS = {
  project_validation: 'validation.project',
  skipped_checks_next_validation: 'validation.project.next_validation',
  smallest_next_step: 'next_action',
  blockers: 'unresolved_blockers',
};
const STATUSES = Object.keys(VALIDATION_STATUSES) as ValidationStatus[];
const KNOWN_KEYS = [...Object.values(TEXTS), ...Object.values(LISTS)].map((part): string => part.key);

/** Reads the JSON that `save --input` and `text --input` take. */
export const readInput = async (path: string): Promise<InputFile> => parseInput(await readLimitedText(path), path);

function parseInput(text: string, name: string): InputFile {
  const ignoredKeys: string[] = [];
  const refuse = (problem: string, hint = 'Correct it, then try again.', next?: Action): never => {
    throw new CairnError('invalid-input', `${name}: ${problem}.`, { hint, next });
  };
  const asObject = (value: unknown, place: string, keys: string[]): JsonObject => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) {
      return refuse(`${place || 'the input'} must be a JSON object`, undefined, {
        action: 'write-input',
        lead: 'For one to fill in',
      });
    }
    const unknown = Object.keys(value).filter((key) => !keys.includes(key));
    for (const key of unknown) ignoredKeys.push(place ? `${place}.${key}` : key);
    return value as JsonObject;
  };
  const asList = (value: unknown, place: string): string[] =>
    [value ?? []].flat().map((item) => {
      if (typeof item === 'string' || typeof item === 'number') return String(item);
      return refuse(`${place} must be a string or a list of strings`);
    });
  const asText = (value: unknown, place: string): string => asList(value, place).join('\n');

  const readStatus = (value: unknown): ValidationStatus | undefined => {
    const word = asText(value, 'validation.project.status').trim().toLowerCase();
    const status = STATUSES.find((known) => known === word);
    if (word && !status) refuse(`validation.project.status must be one of ${STATUSES.join(', ')}`);
    return status;
  };
  const readValidation = (value: unknown): ClaimedValidation => {
    const place = 'validation.project';
    const validation = asObject(value ?? {}, 'validation', ['project']);
    const project = asObject(validation.project ?? {}, place, ['status', 'reason', 'next_validation', 'commands']);
    return {
      status: readStatus(project.status),
      reason: asText(project.reason, `${place}.reason`),
      nextValidation: asText(project.next_validation, `${place}.next_validation`),
      commands: [project.commands ?? []].flat().map((item, index) => {
        const at = `${place}.commands[${index}]`;
        const check = asObject(item, at, ['command', 'result', 'summary']);
        const part = (key: string): string => asText(check[key], `${at}.${key}`);
        return { command: part('command'), result: part('result'), summary: part('summary') };
      }),
    };
  };

  const fault = jsonFault(text);
  if (fault) refuse(`not JSON: ${fault.detail} at line ${fault.line}, column ${fault.column}`);
  const json = asObject(JSON.parse(text), '', [...KNOWN_KEYS, 'validation']);
  const retired = Object.entries(RETIRED_KEYS).filter(([key]) => key in json);
  if (retired.length > 0) refuse(retired.map(([key, successor]) => `${key} is retired, use ${successor}`).join('; '));
  const input = {
    ...mapParts(TEXTS, (_, { key }) => asText(json[key], key)),
    ...mapParts(LISTS, (_, { key }) => asList(json[key], key)),
    validation: readValidation(json.validation),
  };
  return { input, ignoredKeys };
}

const TEMPLATE = {
  goal: '',
  current_state: '',
  next_action: '',
  focus: '',
  unresolved_blockers: 'none',
  files_to_inspect_first: [],
  decisions: [],
  risks: [],
  validation: { project: { status: 'not-run-unknown', reason: '', commands: [], next_validation: '' } },
};

export async function writeInputTemplate(path: string, options: { force?: boolean | undefined } = {}): Promise<void> {
  if (!options.force && lstatIfExists(path)) {
    throw new CairnError('input-exists', `${path} already exists.`, { next: { action: 'replace' } });
  }
  await prepareFolder(path);
  await writeAtomic(path, `${JSON.stringify(TEMPLATE, null, 2)}\n`);
}

/** Deletes an input file only if it lies under the repository's `.savepoint/`, and says whether it did. */
export async function deleteInput(repo: Repo, path: string): Promise<boolean> {
  const real = join(await realpath(dirname(path)), basename(path));
  if (!isSavepointPath(toRepoPath(repo, real) ?? '') || basename(path) === SAVEPOINT_FILE) return false;
  removeFile(real);
  return true;
}
