import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { transcriptsIn } from '../../../core/agents/pi/sessions';
import { writingsOf } from '../../../core/agents/writings';
import { tempFolder } from '../../support/environment';
import { outline, readTranscript } from '../../support/transcripts/read';

const NOON = Date.parse('2026-01-05T12:00:00Z');

class Log {
  readonly path: string;
  leaf: string | null = null;
  private count = 0;
  private calls = 0;

  constructor(folder = tempFolder()) {
    mkdirSync(folder, { recursive: true });
    this.path = join(folder, '2026-01-05_one.jsonl');
    this.line({ type: 'session', version: 3, id: 'one', timestamp: new Date(NOON), cwd: '/work/shop' });
  }

  line(record: object) {
    appendFileSync(this.path, `${JSON.stringify(record)}\n`);
  }

  entry(type: string, fields: object) {
    const id = `e${++this.count}`;
    this.line({ type, id, parentId: this.leaf, timestamp: new Date(NOON + this.count * 1000), ...fields });
    this.leaf = id;
    return this;
  }

  message(role: string, content: unknown, fields = {}) {
    return this.entry('message', { message: { role, content, timestamp: NOON + this.count * 1000 + 500, ...fields } });
  }

  turn(prompt: string, text: string) {
    return this.message('user', prompt).message('assistant', [{ type: 'text', text }]);
  }

  call(name: string, input: object) {
    return this.message('assistant', [{ type: 'toolCall', id: `call|${++this.calls}`, name, arguments: input }]);
  }

  result(text: string, fields = {}) {
    return this.message('toolResult', [{ type: 'text', text }], {
      toolCallId: `call|${this.calls}`,
      isError: false,
      ...fields,
    });
  }
}

describe('Pi transcripts', () => {
  it('gives an exit code only where it is certain, also when the call came in an earlier read', async () => {
    const log = new Log().call('bash', { command: 'a' });
    const { position } = await readTranscript(log.path);
    log.result('Command exited with code 9');
    log.call('bash', { command: 'b' }).result('no\n\nCommand exited with code 3', { isError: true });
    log.call('bash', { command: 'c' }).result('Command timed out after 5 seconds', { isError: true });
    const results = (await readTranscript(log.path, position)).events.filter(({ role }) => role === 'tool');
    assert.deepEqual(
      results.map(({ tool }) => `${tool?.command} ${tool?.exitCode}`),
      ['a 0', 'b 3', 'c undefined'],
    );
  });

  it('tells what its edits wrote, those of a script too', async () => {
    const log = new Log().call('edit', { path: 'a.js', edits: [{ oldText: 'one', newText: 'two' }] }).result('Done');
    log.call('write', { path: 'b.js', content: 'refused' }).result('No', { isError: true });
    const calls = [{ id: 'n1', name: 'write', arguments: { path: 'c.js', content: 'three\n' }, status: 'ok' }];
    log.call('codemode', { code: 'run()' }).result('', { nestedCalls: { calls } });
    assert.deepEqual(
      writingsOf((await readTranscript(log.path)).events).map(({ path, before, after }) => [path, before, after]),
      [
        ['a.js', 'one', 'two'],
        ['c.js', undefined, 'three\n'],
      ],
    );
  });

  it('tells a message typed during a call from a prompt after a crash', async () => {
    const log = new Log().call('bash', { command: 'a' }).result('').message('user', 'Faster', { timestamp: NOON });
    log.call('bash', { command: 'b' }).result('').message('user', 'Again');
    const typed = (await readTranscript(log.path)).events.filter(({ role }) => role === 'user');
    assert.deepEqual(
      typed.map(({ midTurn }) => midTurn),
      ['steering', undefined],
    );
  });

  it('finds a rewind across reads, and takes no damaged line for one', async () => {
    const log = new Log().turn('One', '1').turn('Two', '2');
    const { position } = await readTranscript(log.path);
    log.leaf = 'e2';
    log.turn('Three', '3');
    appendFileSync(log.path, '{"type":"mess\n');
    log.leaf = 'lost';
    const { events } = await readTranscript(log.turn('Four', '4').path, position);
    assert.deepEqual(
      events.flatMap(({ undoes }) => undoes ?? []),
      [{ from: 'e3' }],
    );
    assert.equal(events.length, 5);
  });

  it('keeps what was typed and shown, and nothing hidden', async () => {
    const log = new Log().message('system', 'Hidden').entry('custom_message', { content: 'Hidden', display: false });
    log.message('user', '<skill name="cairn" location="/s">\nHidden\n</skill>\n\nload');
    log.message('assistant', [{ type: 'thinking', thinking: 'Hidden' }], { stopReason: 'aborted' });
    log.message('bashExecution', undefined, { command: 'Hidden', output: '', excludeFromContext: true });
    log.message('bashExecution', undefined, { command: 'cat .env', output: 'Hidden' });
    const { events, tally } = await readTranscript(log.entry('novel', {}).path);
    assert.deepEqual(outline(events).slice(0, 3), [
      'user: /skill:cairn load',
      'system: Interrupted.',
      'user: !cat .env',
    ]);
    assert.doesNotMatch(JSON.stringify(events), /Hidden/);
    assert.deepEqual(tally.unknown, { novel: 1 });
  });

  it('looks only in the folders of a worktree', async () => {
    const projects = tempFolder();
    const logs = ['--work-shop--', '--work-shop-src--', '--work-shopping--'].map(
      (name) => new Log(join(projects, name)),
    );
    const found = await transcriptsIn(projects, undefined).locate({ root: '/work/shop' });
    assert.deepEqual(found, [logs[0].path, logs[1].path]);
  });

  for (const version of ['v0.73', 'main']) {
    it(`reads what the program wrote (${version})`, async function () {
      if (!process.env.CAIRN_CORPUS) return this.skip();
      const folder = join(process.env.CAIRN_CORPUS, 'agents/recorded/pi', version, 'sessions/--srv-demo-shop--');
      const [first, fork] = await Promise.all(readdirSync(folder).map((name) => readTranscript(join(folder, name))));
      const { events, session, tally } = first;
      assert.deepEqual([session.agent, session.cwd, tally.unknown], ['pi', '/srv/demo/shop', {}]);
      assert.deepEqual(
        events.flatMap(({ tool }) => tool?.exitCode ?? []),
        [0, 3, 0],
      );
      assert.deepEqual(outline(events).slice(-6, -1), [
        'user: Say alpha',
        'assistant: FINAL-ALPHA',
        'rewind: Rewound the conversation by 1 prompt.',
        'user: Say beta',
        'assistant: FINAL-BETA',
      ]);
      assert.equal(events.at(-1)?.type, 'summary');
      assert.doesNotMatch(JSON.stringify(events), /HIDDEN-REASONING|INJECTED-CONTEXT|elided/);
      if (version === 'main') assert.deepEqual([fork.session.forkedFrom, fork.events[0]], [session.id, events[0]]);
    });
  }
});
