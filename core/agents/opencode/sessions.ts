import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ifExists } from '../../platform/files';
import { readDatabase, type Query } from '../../platform/sqlite/read';
import { isInWorktree } from '../files';
import { newTally, type SessionStore } from '../profile';
import { titleFrom, type Session } from '../session';
import { readEvents } from './events';
import { isoTime, parseMessage } from './parser';
import { growthIn, messagesFrom, sessionRows, START, type SessionRow } from './rows';

/** A build from another channel than the releases names its database after that. */
const DATABASE = /^opencode(?:-[\w.-]+)?\.db$/;
const UNTITLED = /^(?:New session - \d{4}-.*)?$/;

/** Undefined until it has a message. */
function describe(query: Query, path: string, row: SessionRow): Omit<Session, 'agent'> | undefined {
  const updatedAt = isoTime(growthIn(query, row.id)?.at);
  if (updatedAt === undefined) return undefined;
  const [first] = UNTITLED.test(row.title)
    ? messagesFrom(query, row.id, '>', START, 1).flatMap((message) => parseMessage(message, false, newTally()))
    : [];
  return { ...row, path, updatedAt, title: titleFrom(first && 'text' in first ? first.text : row.title) };
}

/** `usual` is the database that the variables name. */
export function storeAt(folder: string, usual: string): SessionStore {
  async function databases(first: string): Promise<string[]> {
    const names = (await ifExists(readdir(folder)))?.filter((name) => DATABASE.test(name)) ?? [];
    return [...new Set([first, ...names.map((name) => join(folder, name))])].filter((path) => existsSync(path));
  }

  async function search<T>(first: string, look: (query: Query, path: string) => T | undefined): Promise<T | undefined> {
    for (const path of await databases(first)) {
      const found = await readDatabase(path, (query) => look(query, path));
      if (found !== undefined) return found;
    }
    return undefined;
  }

  return {
    async list({ root }) {
      const folders = new Map<string, boolean>();
      const isHere = (cwd: string) => folders.get(cwd) ?? folders.set(cwd, isInWorktree(root, cwd)).get(cwd);
      const listIn = (path: string) =>
        readDatabase(path, (query) => {
          const found = [];
          for (const row of sessionRows(query)) if (isHere(row.cwd)) found.push(describe(query, path, row) ?? []);
          return found.flat();
        });
      return (await Promise.all((await databases(usual)).map(listIn))).flat();
    },
    find: (key) =>
      search(key.path, (query, path) => {
        const [row] = sessionRows(query, key.id);
        return row && describe(query, path, row);
      }),
    growth: (key) => search(key.path, (query) => growthIn(query, key.id)),
    read: readEvents,
  };
}
