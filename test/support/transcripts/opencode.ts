import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Database, Sqlite3Static } from '@sqlite.org/sqlite-wasm';

const SCHEMA = `
CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, title text, version text);
CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_updated integer, data text);
CREATE INDEX message_order ON message (session_id, time_created, id);
CREATE INDEX part_order ON part (message_id, id);
CREATE INDEX part_session ON part (session_id);`;

let library: Promise<Sqlite3Static> | undefined;

/** OpenCode's database in the home folder, made in memory and written whole by `save`. */
export class OpenCodeDatabase {
  readonly path = join(homedir(), '.local/share/opencode/opencode.db');
  now = Date.parse('2026-01-01T00:00:00Z');
  private readonly database: Database;

  static async create(schema = SCHEMA) {
    return new OpenCodeDatabase(await (library ??= (await import('@sqlite.org/sqlite-wasm')).default()), schema);
  }

  private constructor(
    private readonly sqlite: Sqlite3Static,
    schema: string,
  ) {
    this.database = new sqlite.oo1.DB().exec(schema);
  }

  run(sql: string, ...bind) {
    this.database.exec({ sql, bind });
    return this;
  }

  session(id: string, directory: string, parent: string | null = null) {
    return this.run(
      "INSERT INTO session VALUES (?, ?, ?, 'New session - 2026-01-01', '1.19.5')",
      id,
      parent,
      directory,
    );
  }

  /** Writes a message, or writes it again if given the time of an earlier one. A string is stored as it is. */
  message(session: string, data: object | string, parts: (object | string)[], time = (this.now += 1000)) {
    const [id, json] = [
      `msg_${session}${time}`,
      (value) => (typeof value === 'string' ? value : JSON.stringify(value)),
    ];
    this.run('REPLACE INTO message VALUES (?, ?, ?, ?, ?)', id, session, time, time, json(data));
    for (const [index, part] of parts.entries())
      this.run('REPLACE INTO part VALUES (?, ?, ?, ?, ?)', `${id}_${index}`, id, session, time, json(part));
    return this;
  }

  prompt(session: string, text: string) {
    return this.message(session, { role: 'user' }, [{ type: 'text', text }]);
  }

  answer(session: string, parts: (object | string)[], data = {}, time?: number) {
    const usual = {
      role: 'assistant',
      modelID: 'small-1',
      tokens: { input: 7, output: 2 },
      time: { completed: this.now },
    };
    return this.message(session, { ...usual, ...data }, [{ type: 'step-start' }, ...parts], time);
  }

  turn(session: string, prompt: string, text: string) {
    return this.prompt(session, prompt).answer(session, [{ type: 'text', text }]);
  }

  save() {
    mkdirSync(join(this.path, '..'), { recursive: true });
    writeFileSync(this.path, this.sqlite.capi.sqlite3_js_db_export(this.database));
    return this;
  }
}

export const toolPart = (tool: string, input: object, state = {}) => ({
  type: 'tool',
  tool,
  callID: 'call_0',
  state: { status: 'completed', input, output: 'Done.', ...state },
});
