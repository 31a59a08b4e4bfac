import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { writeTranscript } from './files';

const said = (role: string, ...content: object[]) => ({ role, message: { content } });

/** A transcript as Cursor writes it: each new record takes away the line that ended the last turn. */
export class CursorTranscript {
  readonly id = randomUUID();
  readonly project: string;
  path: string;
  records: object[] = [];

  constructor(readonly cwd: string) {
    const slug = cwd.replace(/[^a-z\d]/gi, '-').replace(/^-/, '');
    this.project = join(process.env.HOME, '.cursor/projects', slug);
    this.path = join(this.project, 'agent-transcripts', this.id, `${this.id}.jsonl`);
  }

  add(...records: object[]) {
    this.records = [...this.records.filter((record) => record['type'] !== 'turn_ended'), ...records];
    writeTranscript(this.path, this.records, '');
    return this;
  }

  prompt(text: string, time = '3:01 PM') {
    const stamp = `<timestamp>Monday, Aug 24, 2020, ${time} (UTC+5:30)</timestamp>`;
    return this.add(said('user', { type: 'text', text: `${stamp}\n<user_query>\n${text}\n</user_query>` }));
  }

  context(text: string) {
    return this.add(said('user', { type: 'text', text }));
  }

  call(name: string, input: unknown) {
    return this.add(said('assistant', { type: 'text', text: '[REDACTED]' }, { type: 'tool_use', name, input }));
  }

  answer(text = 'Done.') {
    return this.add(said('assistant', { type: 'text', text: `${text}\n\n[REDACTED]` })).end();
  }

  end(status = 'success') {
    return this.add({ type: 'turn_ended', status });
  }
}
