import { readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { CairnError } from '../platform/errors';
import { ifExists, lstatIfExists, readState } from '../platform/files';
import { pathInside } from '../platform/paths';
import { formatBytes, MB } from '../platform/text';
import type { SetupPlace } from './agents';
import type { Empties } from './model';

const MAX_BYTES = 50 * MB;

/** Where a write to `path` would land. */
export async function destination(path: string, { scope, root }: SetupPlace): Promise<string> {
  const real = await resolveLinks(path);
  if (scope === 'user') return real;
  // A clone's links are somebody else's choice.
  const inside = pathInside(await realpath(root), real);
  if (inside === undefined || inside.toLowerCase().split('/').includes('.git')) {
    throw new CairnError('outside-worktree', `A link leads out of the worktree, to ${real}.`);
  }
  return real;
}

async function resolveLinks(path: string): Promise<string> {
  const real = await ifExists(realpath(path));
  if (real !== undefined) return real;
  if (lstatIfExists(path) || dirname(path) === path) throw new CairnError('broken-link', `${path} leads nowhere.`);
  const folder = await resolveLinks(dirname(path));
  if (lstatIfExists(folder)?.isDirectory() === false)
    throw new CairnError('not-a-folder', `${folder} is not a folder.`);
  return join(folder, basename(path));
}

/** A file's text, from which its bytes can be had again, or `null` if there is none. */
export async function readSettings(path: string): Promise<string | null> {
  const entry = await ifExists(stat(path));
  if (!entry) return null;
  if (!entry.isFile()) throw new CairnError('not-a-file', 'It is not a file.');
  if (entry.size > MAX_BYTES) throw new CairnError('too-large', `It is larger than ${formatBytes(MAX_BYTES)}.`);
  const bytes = await readFile(path);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (cause) {
    throw new CairnError('malformed', 'It is not UTF-8 text.', { cause });
  }
}

export const emptiesPath = (): string => join(homedir(), '.cairn', 'setup.json');

export const readEmpties = async (): Promise<Record<string, Empties>> =>
  (await readState<Record<string, Empties>>(emptiesPath())) ?? {};
