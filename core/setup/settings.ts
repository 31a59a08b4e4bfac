import { existsSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Profile, Setup, SetupPlace } from '../agents/profile';
import { PROFILES } from '../agents/profiles';
import type { Agent } from '../agents/session';
import { CairnError } from '../platform/errors';
import { ifExists, lstatIfExists } from '../platform/files';
import { pathInside } from '../platform/paths';
import { findPrograms } from '../platform/programs';
import { formatBytes, MB } from '../platform/text';
import { HOME, stateFile } from '../state/store';

export type Connectable = Profile & { setup: Setup };

/** The agents that set-up can connect. */
export const CONNECTABLE = PROFILES.filter((profile): profile is Connectable => profile.setup !== undefined);

export const SETUP_AGENTS = CONNECTABLE.map(({ name }) => name);

export const SCOPES = ['user', 'repo'] as const;
export type Scope = (typeof SCOPES)[number];

export interface SetupOptions {
  /** By default those that seem installed or, when removing, all. */
  agents?: Agent[];
  scope?: Scope;
  remove?: boolean;
}

export interface SettingsEdit {
  /** With links resolved. */
  path: string;
  /** `null` stands for no file. */
  before: string | null;
  after: string | null;
}

interface SkippedFile {
  path: string;
  /** Only `foreign` and `edited` are the user's choice. The others keep set-up from doing what was asked. */
  code: string;
  reason: string;
}

/**
 * The empty folders, files, objects and lists that set-up found and filled, each with its text.
 * Removal cannot otherwise tell them from those that it made.
 */
export type Empties = Record<string, string>;

export interface SetupPlan extends Required<SetupOptions> {
  /** The home folder, or the worktree. */
  root: string;
  files: SettingsEdit[];
  skipped: SkippedFile[];
  /** What is left to the user. */
  steps: string[];
  /** By path. */
  empties: Record<string, Empties>;
}

/** One thing that Cairn keeps in one file. Both edits throw where the file must be left alone. */
export interface Part {
  path: string;
  /** Files that would give the agent something else of the same name. */
  rivals?: string[];
  add(text: string | null, empties: Empties): string;
  remove(text: string, empties: Empties): string | null;
}

export const isFailure = ({ code }: SkippedFile): boolean => code !== 'foreign' && code !== 'edited';

export const agentFolder = (setup: Setup, { scope, root }: SetupPlace): string =>
  scope === 'user' ? setup.userFolder() : join(root, setup.repoFolder);

/** Whether it has a settings folder, or a program on the PATH. */
export const isInstalled = ({ setup, program }: Connectable): boolean =>
  existsSync(setup.userFolder()) || (program !== undefined && findPrograms(program.name).length > 0);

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

export const readEmpties = (): Record<string, Empties> => stateFile(HOME, 'empties').read() ?? {};
