import { basename, dirname, join } from 'node:path';
import { lstatIfExists } from '../../platform/files';
import { asId, asRecords, asString } from '../json';
import type { Scope } from '../profile';
import { titleFrom, type Session, type SessionKey } from '../session';
// eslint-disable-next-line cairn/agent-names -- It is an extension of those editors.
import { storageFolders } from '../vscode/storage';
import { readJson } from './documents';
import { dataFolder } from './folders';

// Before version 4, the editor's extension kept a folder for each task, and one list of them all.

// eslint-disable-next-line cairn/agent-names -- The extension's id has its first name.
const EXTENSION = 'saoudrizwan.claude-dev';
const SHOWN = 'ui_messages.json';

type Task = Omit<Session, 'agent'>;

export const isTask = (path: string): boolean => basename(path) === SHOWN;

async function tasksIn(folder: string): Promise<Task[]> {
  return asRecords(await readJson(join(folder, 'state', 'taskHistory.json'))).flatMap((task) => {
    const id = asId(task.id);
    if (id === undefined) return [];
    const path = join(folder, 'tasks', id, SHOWN);
    const stats = lstatIfExists(path);
    const cwd = asString(task.cwdOnTaskInitialization ?? task.shadowGitConfigWorkTree);
    const title = titleFrom(asString(task.task) ?? '');
    return stats ? { id, path, cwd, title, updatedAt: new Date(Number(stats.mtimeMs)).toISOString() } : [];
  });
}

export async function listTasks({ workspaceStorage = [] }: Scope): Promise<Task[]> {
  const editors = [...new Set([...storageFolders(), ...workspaceStorage])];
  const folders = editors.map((folder) => join(dirname(folder), 'globalStorage', EXTENSION));
  return (await Promise.all([dataFolder(), ...folders].map(tasksIn))).flat();
}

export const findTask = async ({ id, path }: SessionKey): Promise<Task | undefined> =>
  (await tasksIn(dirname(dirname(dirname(path))))).find((task) => task.id === id);
