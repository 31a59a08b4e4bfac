import { closeSync, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database, Sqlite3Static } from '@sqlite.org/sqlite-wasm';
import { CairnError, isMissing } from '../errors';
import { installReadOnlyVfs, type Files } from './vfs';

// Reads another program's database while that program writes it. SQLite itself, as WebAssembly, reads the pages that a
// query needs and the write-ahead log. It holds no lock, so a read that a checkpoint overtook is done again.

export type Row = Record<string, unknown>;

/** Yields a statement's rows one at a time. */
export type Query = (sql: string, ...values: (string | number)[]) => Generator<Row, void>;

const VFS = 'read-only';
const NAME = 'database';
const ATTEMPTS = 8;

const files: Files = new Map();
let library: Promise<Sqlite3Static> | undefined;

async function load(): Promise<Sqlite3Static> {
  const sqlite = await (await import('@sqlite.org/sqlite-wasm')).default();
  // It would print each failure that it also throws.
  sqlite.config.warn = () => undefined;
  installReadOnlyVfs(sqlite, VFS, files);
  return sqlite;
}

/** Runs `work` on one committed state of the database. It may run more than once, so it must change nothing. */
export async function readDatabase<T>(file: string, work: (query: Query) => T): Promise<T> {
  const path = realpathSync(file);
  const sqlite = await (library ??= load());
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const before = checkpointMark(path);
    try {
      const result = withConnection(sqlite, path, work);
      if (checkpointMark(path) === before) return result;
    } catch (cause) {
      if (!(cause instanceof sqlite.SQLite3Error)) throw cause;
      if (checkpointMark(path) === before)
        throw new CairnError('unreadable-database', `${file}: ${cause.message}`, { cause });
    }
    await sleep(10 * attempt);
  }
  throw new CairnError('busy-database', `${file} kept changing while it was read.`, { hint: 'Try again.' });
}

function withConnection<T>({ oo1 }: Sqlite3Static, path: string, work: (query: Query) => T): T {
  let database: Database | undefined;
  try {
    files.set(NAME, openSync(path, 'r'));
    const log = openIfThere(`${path}-wal`);
    if (log !== undefined) files.set(`${NAME}-wal`, log);
    const connection = (database = new oo1.DB({ filename: NAME, flags: 'r', vfs: VFS }));
    // In this mode SQLite indexes the log in its own memory, and not in the file that writers share.
    connection.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -2000');
    return work(function* (sql, ...values) {
      const statement = connection.prepare(sql);
      try {
        if (values.length > 0) statement.bind(values);
        while (statement.step()) yield statement.get({});
      } finally {
        statement.finalize();
      }
    });
  } finally {
    database?.close();
    for (const descriptor of files.values()) closeSync(descriptor);
    files.clear();
  }
}

/** Changes when a writer moves pages from the log into the database, or starts the log again. A commit leaves it. */
function checkpointMark(path: string): string {
  const bytes = (offset: number, length: number) => (descriptor: number) => {
    const buffer = Buffer.alloc(length);
    readSync(descriptor, buffer, 0, length, offset);
    return buffer.toString('hex');
  };
  return [
    glance(path, (descriptor) => fstatSync(descriptor, { bigint: true }).mtimeNs),
    // The log's header, and how far the latest checkpoint set out to go: https://sqlite.org/walformat.html
    glance(`${path}-wal`, bytes(0, 32)),
    glance(`${path}-shm`, bytes(128, 4)),
  ].join();
}

function glance<T>(path: string, look: (descriptor: number) => T): T | undefined {
  const descriptor = openIfThere(path);
  if (descriptor === undefined) return undefined;
  try {
    return look(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function openIfThere(path: string): number | undefined {
  try {
    return openSync(path, 'r');
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
