import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { jsonFault } from '../platform/json-syntax';
import { isMode, type MilestoneMode } from './model';

// eslint-disable-next-line cairn/agent-names -- Repositories already hold this file, and it binds every agent.
export const POLICY_FILE = '.codex-checkpoint.json';

const MAX_BYTES = 64 * 1024;

/** One source of policy: the shared file, or the user's Git settings. */
export interface Rules {
  mode?: MilestoneMode;
  allow_paths?: string[];
  deny_paths?: string[];
  require_clean_baseline?: boolean;
}

export class PolicyFileError extends CairnError {
  constructor(
    readonly line: number,
    cause: string,
  ) {
    super('invalid-policy', `${POLICY_FILE}, line ${line}: ${cause}.`, { hint: 'Mend the file, and commit it.' });
  }
}

const isPatterns = (value: unknown) =>
  Array.isArray(value) && value.every((each) => typeof each === 'string' && !each.includes('\\'));

const KEYS: Record<keyof Rules, [accepts: (value: unknown) => boolean, expected: string]> = {
  mode: [isMode, '"smart", "remind" or "off"'],
  allow_paths: [isPatterns, 'a list of patterns with forward slashes'],
  deny_paths: [isPatterns, 'a list of patterns with forward slashes'],
  require_clean_baseline: [(value) => typeof value === 'boolean', 'true or false'],
};

export async function readPolicyText(repo: Repo): Promise<string | undefined> {
  const path = join(repo.root, POLICY_FILE);
  const stat = lstatIfExists(path);
  if (!stat) return undefined;
  // A cloned link could lead anywhere, and `init --shared` writes here.
  if (!stat.isFile()) throw new PolicyFileError(1, 'it must be a regular file');
  if (stat.size > MAX_BYTES) throw new PolicyFileError(1, 'it is larger than 64 KB');
  return policyText(await readFile(path));
}

/** In another encoding, a pattern with an accent would silently match nothing. */
export function policyText(bytes: Buffer): string {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new PolicyFileError(1, 'it must be saved as UTF-8');
  return new TextDecoder().decode(bytes);
}

export function parsePolicy(text: string): Rules {
  const fault = jsonFault(text);
  if (fault) throw new PolicyFileError(fault.line, `not JSON: ${fault.detail}`);
  const root = parseTree(text);
  if (root?.type !== 'object') throw new PolicyFileError(1, 'it must hold one JSON object');
  const lineOf = (offset = 0) => text.slice(0, offset).split(/\r\n?|\n/).length;
  const values = JSON.parse(text) as Record<string, unknown>;
  const rules: Record<string, unknown> = {};
  for (const [key, [accepts, expected]] of Object.entries(KEYS)) {
    const [, again] = root.children?.filter(({ children }) => children?.[0]?.value === key) ?? [];
    if (again) throw new PolicyFileError(lineOf(again.offset), `"${key}" is given twice`);
    const value = values[key] ?? undefined;
    if (value !== undefined && !accepts(value))
      throw new PolicyFileError(lineOf(findNodeAtLocation(root, [key])?.offset), `"${key}" must be ${expected}`);
    rules[key] = value;
  }
  return rules;
}
