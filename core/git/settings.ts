import { CairnError } from '../platform/errors';
import type { Repo } from './repo';

const UNITS: Record<string, number> = { '': 1, k: 1024, m: 1024 ** 2, g: 1024 ** 3 };

export const textSetting = (repo: Repo, key: string): string | undefined => repo.config[key.toLowerCase()];

export function booleanSetting(repo: Repo, key: string, fallback: boolean): boolean {
  const value = textSetting(repo, key);
  if (value === undefined) return fallback;
  if (/^(false|no|off|0|)$/i.test(value)) return false;
  if (/^(true|yes|on|\d+)$/i.test(value)) return true;
  throw invalid(key, value, 'true or false');
}

/** A whole number, which may end in Git's `k`, `m` or `g`. */
export function numberSetting(repo: Repo, key: string, fallback: number): number {
  const value = textSetting(repo, key);
  if (value === undefined) return fallback;
  const [, digits, unit = ''] = /^(\d+)([kmg]?)$/.exec(value.trim().toLowerCase()) ?? [];
  if (digits === undefined) throw invalid(key, value, 'a whole number, such as 100 or 20m');
  return Number(digits) * (UNITS[unit] ?? 1);
}

function invalid(key: string, value: string, expected: string): CairnError {
  return new CairnError('invalid-setting', `The setting ${key} is "${value}", but must be ${expected}.`, {
    hint: `Change it with \`git config ${key} VALUE\`.`,
  });
}
