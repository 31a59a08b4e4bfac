import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { mock } from 'node:test';
import { readDatabase, type Query } from '../../../core/platform/sqlite/read';
import { findProgram } from '../../../scripts/programs';
import { tempFolder } from '../../support/environment';

const sqlite3 = findProgram('sqlite3');
const notes = (query: Query) => Array.from(query('SELECT text FROM note'), ({ text }) => text);

describe("Reading another program's SQLite database", () => {
  let path: string;
  let writer: ReturnType<typeof spawn>;

  /** Another process, which fails at once where it meets a lock. */
  const writeNow = (sql: string) => execFileSync(sqlite3!, [path, sql], { encoding: 'utf8' }).trim();
  /** The process that keeps the database open, and so its log. */
  async function write(sql: string) {
    writer.stdin!.write(`${sql}; SELECT 'written';\n`);
    for (let output = ''; !output.includes('written');) output += await once(writer.stdout!, 'data');
  }
  const folder = () =>
    fs.readdirSync(dirname(path)).map((name) => {
      const file = join(dirname(path), name);
      return [name, fs.statSync(file).mtimeMs, fs.readFileSync(file)];
    });

  before(function () {
    if (!sqlite3) this.skip();
  });
  beforeEach(async () => {
    path = join(tempFolder(), 'notes.db');
    writer = spawn(sqlite3!, ['-bail', path], { stdio: ['pipe', 'pipe', 2] });
    await write("PRAGMA journal_mode = WAL; CREATE TABLE note (text); INSERT INTO note VALUES ('one')");
  });
  afterEach(() => {
    mock.restoreAll();
    writer.kill();
  });

  it('sees rows that are only in the log, and none that is not committed', async () => {
    await write("BEGIN EXCLUSIVE; INSERT INTO note VALUES ('draft'), (zeroblob(5000000))");
    assert.ok(!fs.readFileSync(path).includes('one'));
    assert.deepEqual(await readDatabase(path, notes), ['one']);
  });

  it('changes and creates no file, with the writer there or gone', async () => {
    for (const files of [3, 1]) {
      if (files === 1) await once((writer.stdin!.end(), writer), 'exit');
      const before = folder();
      assert.deepEqual(await readDatabase(path, notes), ['one']);
      await assert.rejects(
        readDatabase(path, (query) => [...query('DELETE FROM note')]),
        /readonly/,
      );
      assert.deepEqual([folder(), before.length], [before, files]);
    }
  });

  it('holds no lock, and starts again when a checkpoint overtakes it', async () => {
    const outcomes: string[] = [];
    const texts = await readDatabase(path, (query) => {
      const rows = query('SELECT text FROM note');
      const first = rows.next().value;
      // Emptying the log is refused while any reader holds a lock.
      if (outcomes.length === 0)
        outcomes.push(writeNow("UPDATE note SET text = 'two'; PRAGMA wal_checkpoint(TRUNCATE)"));
      return [first, ...rows].map((row) => row?.text);
    });
    assert.deepEqual([outcomes, texts], [['0|0|0'], ['two']]);
  });

  it('reads only the pages that a query needs', async () => {
    await write('CREATE TABLE other AS SELECT zeroblob(40000000); PRAGMA wal_checkpoint(TRUNCATE)');
    await readDatabase(path, notes);
    const [reads, { rss }] = [mock.method(fs, 'readSync'), process.memoryUsage()];
    assert.deepEqual(await readDatabase(path, notes), ['one']);
    const bytes = reads.mock.calls.reduce((sum, { result = 0 }) => sum + result, 0);
    assert.ok(bytes > 4096 && bytes < 50_000, `It read ${bytes} bytes.`);
    assert.ok(process.memoryUsage().rss - rss < 20_000_000);
  });
});
