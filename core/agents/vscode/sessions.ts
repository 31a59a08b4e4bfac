import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { ifExists } from '../../platform/files';
import { isForeignPath } from '../../platform/named-paths';
import { wslDistribution } from '../../platform/wsl';
import { isInWorktree } from '../files';
import { asRecord, asRecords, asString, parseRecord, type JsonRecord } from '../json';
import type { Scope, Transcripts } from '../profile';
import { promptOf } from './parser';
import { readChat } from './reading';
import { clientStorageFolders, storageFolders } from './storage';

const stateIn = (head: JsonRecord[]) => asRecord(head[0]?.kind === 0 ? head[0].v : head[0]);

export const chats: Transcripts = {
  recognizes(head) {
    const state = stateIn(head);
    return Array.isArray(state.requests) && ('sessionId' in state || 'responderUsername' in state);
  },

  async describe(path, head) {
    const state = stateIn(head);
    const mutations = (key: string) => head.filter(({ k }) => Array.isArray(k) && k.length === 1 && k[0] === key);
    const [first] = [state.requests, ...mutations('requests').map(({ v }) => v)].flatMap(asRecords);
    return {
      id: asString(state.sessionId) ?? basename(path).replace(/\.jsonl?$/, ''),
      cwd: await folderOf(path),
      title: asString(mutations('customTitle').at(-1)?.v ?? state.customTitle) ?? promptOf(first ?? {}),
      version: asString(asRecord(first?.agent).extensionVersion),
    };
  },

  locate: locateChats,

  read: ({ path }, position, tally) => readChat(path, position, tally),
};

/** A chat belongs to every folder of a multi-root workspace. This is the one that was last looked for, by storage folder. */
const soughtFolders = new Map<string, string>();

export async function locateChats({ root, workspaceStorage = [] }: Scope): Promise<string[]> {
  const found: string[] = [];
  for (const storage of new Set([...workspaceStorage, ...storageFolders(), ...clientStorageFolders()])) {
    for (const name of (await ifExists(readdir(storage))) ?? []) {
      const workspace = join(storage, name);
      const files = new Set(await ifExists(readdir(join(workspace, 'chatSessions'))));
      if (files.size === 0) continue;
      const folder = (await foldersOf(workspace)).find((each) => isInWorktree(root, each));
      if (folder === undefined) continue;
      soughtFolders.set(workspace, folder);
      // An update copies a document into a log beside it.
      const current = [...files].filter((file) => /\.jsonl?$/.test(file) && !files.has(`${file}l`));
      found.push(...current.map((file) => join(workspace, 'chatSessions', file)));
    }
  }
  return found;
}

export async function folderOf(chat: string): Promise<string | undefined> {
  const workspace = dirname(dirname(chat));
  return soughtFolders.get(workspace) ?? (await foldersOf(workspace))[0];
}

async function foldersOf(workspace: string): Promise<string[]> {
  const described = await ifExists(readFile(join(workspace, 'workspace.json')));
  const { folder, workspace: listed, configuration } = (described && parseRecord(described)) ?? {};
  const single = localPath(folder);
  if (single !== undefined) return [single];
  const file = localPath(listed ?? configuration);
  const text = file && (await ifExists(readFile(file, 'utf8')));
  if (!file || !text) return [];
  const { parse } = await import('jsonc-parser');
  return asRecords((parse(text) as { folders?: unknown } | undefined)?.folders).flatMap(({ path, uri }) =>
    typeof path !== 'string' ? (localPath(uri) ?? []) : isForeignPath(path) ? [] : resolve(dirname(file), path),
  );
}

/** The storage that WSL reaches also has the chats of other distributions and hosts, whose paths look like its own. */
function isAnotherMachine(authority: string): boolean {
  const own = wslDistribution();
  return own !== undefined && authority.includes('+') && authority.toLowerCase() !== `wsl+${own.toLowerCase()}`;
}

/** A remote folder's URI has the path that the folder has on that machine, where Cairn runs too. */
function localPath(uri: unknown): string | undefined {
  const [, scheme, host, path] = /^(file|vscode-remote):\/\/([^/]*)(\/.*)/.exec(asString(uri) ?? '') ?? [];
  if (path === undefined || (scheme !== 'file' && isAnotherMachine(unescape(host ?? '')))) return undefined;
  const decoded = unescape(path).replace(/^\/(?=[a-z]:)/i, '');
  if (isForeignPath(decoded)) return undefined;
  return resolve(scheme === 'file' && host ? `//${host}${decoded}` : decoded);
}
