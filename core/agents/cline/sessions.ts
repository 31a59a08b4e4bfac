import { basename, dirname, join } from 'node:path';
import { lstatIfExists } from '../../platform/files';
import { isInWorktree, listFolder } from '../files';
import { asId, asRecord, asRecords, asString } from '../json';
import { eventsAfter } from '../parsing';
import type { Growth, SessionStore, Tally } from '../profile';
import { titleFrom, type Session, type SessionEvent, type SessionKey } from '../session';
import { readJson } from './documents';
import { sessionsFolder } from './folders';
import { sessionEvents, typedText } from './parser';
import { isTask, listTasks, findTask } from './tasks';
import { taskEvents } from './task-parser';

// A Session is a folder: its manifest, its messages, those of each subagent, and its latest compaction.

const MESSAGES = '.messages.json';
const beside = (path: string, ending: string) => path.slice(0, -MESSAGES.length) + ending;

function growthOf({ path }: Pick<SessionKey, 'path'>): Growth | undefined {
  const own = lstatIfExists(path);
  if (!own) return undefined;
  const compaction = isTask(path) ? undefined : lstatIfExists(beside(path, '.compaction.json'));
  return {
    at: Math.max(Number(own.mtimeMs), Number(compaction?.mtimeMs ?? 0)),
    size: Number(own.size) + Number(compaction?.size ?? 0),
  };
}

async function describe(path: string): Promise<Omit<Session, 'agent'> | undefined> {
  const [id, growth] = [asId(basename(path, MESSAGES)), growthOf({ path })];
  if (id === undefined || !growth) return undefined;
  const manifest = asRecord(await readJson(beside(path, '.json')));
  const { title, git, sessionHistoryOrigin, fork, restoredFromSessionId } = asRecord(manifest.metadata);
  return {
    id,
    path,
    cwd: asString(manifest.cwd),
    gitBranch: asString(asRecord(git).branch),
    title: titleFrom(typedText(asString(title) ?? asString(manifest.prompt) ?? '')),
    version: asString(asRecord(sessionHistoryOrigin).version),
    forkedFrom: asId(restoredFromSessionId) ?? asId(asRecord(fork).forkedFromSessionId),
    updatedAt: new Date(growth.at).toISOString(),
  };
}

async function eventsIn({ path }: Session, tally: Tally): Promise<SessionEvent[]> {
  const document = await readJson(path);
  if (document === undefined) tally.unreadable++;
  if (document === undefined) return [];
  if (isTask(path)) return taskEvents(asRecords(document));
  const subagents = new Map<string, unknown>();
  for (const file of await listFolder(dirname(path)))
    if (file !== path && file.endsWith(MESSAGES)) subagents.set(basename(file, MESSAGES), await readJson(file));
  return sessionEvents(document, subagents, await readJson(beside(path, '.compaction.json')), tally);
}

export const store: SessionStore = {
  async list(scope) {
    const found = await listTasks(scope);
    for (const folder of await listFolder(sessionsFolder())) {
      const session = await describe(join(folder, basename(folder) + MESSAGES));
      if (session && isInWorktree(scope.root, session.cwd ?? '')) found.push(session);
    }
    return found;
  },
  find: (key) => (isTask(key.path) ? findTask(key) : describe(key.path)),
  growth: (key) => Promise.resolve(growthOf(key)),
  async *read(session, position, tally) {
    return yield* eventsAfter(await eventsIn(session, tally), position, tally);
  },
};
