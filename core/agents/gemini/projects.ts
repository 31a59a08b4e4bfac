import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ifExists } from '../../platform/files';
import { asRecord, parseRecord } from '../json';
import type { Scope } from '../profile';

const hashOf = (folder: string) => createHash('sha256').update(folder).digest('hex');

/** Older versions keep only a hash of the folder, which can be matched but not read. */
const hashedFolders = new Map<string, string>();

/** The folder that a chat was started in. */
export async function folderOf(chat: string, projectHash: unknown): Promise<string | undefined> {
  const project = dirname(dirname(chat));
  const marked = await ifExists(readFile(join(project, '.project_root'), 'utf8'));
  if (marked?.trim()) return marked.trim();
  const registry = await ifExists(readFile(join(project, '..', '..', 'projects.json')));
  const folders = Object.entries(asRecord(registry && parseRecord(registry)?.projects));
  const found = folders.find(([folder, slug]) => slug === basename(project) || hashOf(folder) === projectHash);
  return found?.[0] ?? hashedFolders.get(basename(project));
}

export async function locateChats({ root }: Scope): Promise<string[]> {
  const projects = join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'tmp');
  const names = (await ifExists(readdir(projects))) ?? [];
  if (names.some((name) => /^[\da-f]{64}$/.test(name)))
    for (const folder of await foldersUnder(root, 2)) hashedFolders.set(hashOf(folder), folder);
  const chats = names.map(async (name) => {
    const folder = join(projects, name, 'chats');
    const files = new Set(await ifExists(readdir(folder)));
    // Resuming an old document copies it into a log beside it.
    const current = [...files].filter((file) => /^session-.*\.jsonl?$/.test(file) && !files.has(`${file}l`));
    return current.map((file) => join(folder, file));
  });
  return (await Promise.all(chats)).flat();
}

async function foldersUnder(folder: string, depth: number): Promise<string[]> {
  const entries = depth > 0 ? ((await ifExists(readdir(folder, { withFileTypes: true }))) ?? []) : [];
  const below = entries.filter((entry) => entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name));
  return [folder, ...(await Promise.all(below.map(({ name }) => foldersUnder(join(folder, name), depth - 1)))).flat()];
}
