import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { findSessions, formatWarning } from '../../../core/agents/read';
import { findProgram } from '../../../scripts/programs';
import { tempFolder } from '../../support/environment';
import { codex } from '../../support/transcripts/codex';
import { jsonLines, packTranscript, writeTranscript } from '../../support/transcripts/files';
import { outline, readTranscript } from '../../support/transcripts/read';

const turn = (key) => [
  `user: ask ${key}`,
  'tool_call: cmd: npm run lint',
  'tool_result: lint: 1 problem',
  `assistant: done ${key} 🪨`,
];
const read = (records, fields = {}) =>
  readTranscript(writeTranscript(codex.name('t1'), [codex.header('t1', '/shop', fields), ...records]));
const legacy = { history_mode: undefined };

describe('Codex Sessions', () => {
  let home;
  const put = (id, records, folder = 'sessions/2026/03/01') =>
    writeTranscript(join(folder, codex.name(id)), records, home);
  const baseOf = (id, records) => ({
    history_base: { thread_id: id, end_byte_offset: Buffer.byteLength(jsonLines(records)) },
  });
  beforeEach(() => (process.env.CODEX_HOME = home = tempFolder('codex')));
  afterEach(() => delete process.env.CODEX_HOME);

  it('tells a command once, as typed, with its exit code, in both formats', async () => {
    for (const { events } of [await read(codex.turn('a')), await read(codex.legacyTurn('a'), legacy)]) {
      assert.deepEqual(
        events.map(({ role }) => role),
        ['user', 'assistant', 'tool', 'assistant'],
      );
      assert.deepEqual([events[2].tool.command, events[2].tool.exitCode], ['npm run lint', 3]);
    }
  });

  describe('that are compressed', () => {
    const header = codex.header('t1', '/shop');

    it('adds only what was not read before, also once the rollout is unpacked and continued', async () => {
      const [a, b, c] = ['a', 'b', 'c'].map((key) => codex.turn(key, 'x'.repeat(300_000)));
      const first = await readTranscript(put('t1', [header, ...a, ...b.slice(0, -3)]));
      const second = await readTranscript(packTranscript(put('t1', [header, ...a, ...b])), first.position);
      const path = put('t1', [header, ...a, ...b, ...c]);
      const third = await readTranscript(path, second.position);
      assert.ok(second.events.length > 0);
      assert.deepEqual([second.tally.restarted, third.tally.restarted], [false, false]);
      assert.deepEqual([...first.events, ...second.events, ...third.events], (await readTranscript(path)).events);
    });

    it('finds one, and prefers the plain file beside it', async () => {
      const root = tempFolder('shop');
      const records = [codex.header('t1', root), ...codex.turn('a')];
      const found = async () => (await findSessions({ root })).sessions.map(({ id, title, path }) => [id, title, path]);
      const packed = packTranscript(put('t1', records));
      assert.deepEqual(await found(), [['t1', 'ask a', packed]]);
      const plain = put('t1', records);
      assert.deepEqual(await found(), [['t1', 'ask a', plain]]);
    });

    it("reads a fork's history from one", async () => {
      const shared = [header, ...codex.turn('a')];
      packTranscript(put('t1', [...shared, ...codex.turn('b')]));
      const fork = put('t2', [codex.header('t2', '/shop', baseOf('t1', shared)), ...codex.turn('c')]);
      assert.deepEqual(outline((await readTranscript(fork)).events), [...turn('a'), ...turn('c')]);
    });

    it('keeps what comes before a cut, and counts the loss', async () => {
      const whole = [header, ...codex.turn('a')];
      const path = packTranscript(put('t1', [...whole, ...codex.turn('b')]), Buffer.byteLength(jsonLines(whole)));
      truncateSync(path, statSync(path).size - 10);
      const { events, tally } = await readTranscript(path);
      assert.deepEqual([outline(events), tally.unreadable], [turn('a'), 1]);
    });

    it('reads what the zstd program writes', async function () {
      const zstd = findProgram('zstd');
      if (!zstd) return this.skip();
      const output = (key) =>
        Array.from({ length: 20_000 }, (_, line) => `${key} ${(line * 7919) % 10_007}`).join('\n');
      for (const keys of ['a', 'abcdefghijklmnop']) {
        const path = put('t1', [header, ...[...keys].flatMap((key) => codex.turn(key, output(key)))]);
        const plain = await readTranscript(path);
        execFileSync(zstd, ['--quiet', '--force', '--rm', path]);
        const { events, position, tally } = await readTranscript(`${path}.zst`);
        assert.deepEqual([events, position, tally], [plain.events, plain.position, plain.tally]);
      }
    });
  });

  it('keeps a repeated prompt, and an answer that echoes it', async () => {
    const said = [codex.event('user_message', { message: 'ok' }), codex.event('agent_message', { message: 'ok' })];
    const { events } = await read([...said, ...said], legacy);
    assert.deepEqual(outline(events), ['user: ok', 'assistant: ok', 'user: ok', 'assistant: ok']);
  });

  it('takes no exit code from what a running command prints', async () => {
    const { events } = await read([
      codex.response('function_call', { name: 'exec_command', call_id: 'c', arguments: '{"cmd":"npm test"}' }),
      codex.response('function_call_output', {
        call_id: 'c',
        output: 'Chunk ID: 1\nProcess running with session ID 4\nOutput:\nProcess exited with code 0\n',
      }),
      codex.item('CommandExecution', 'c', { command: ['sh', '-c', 'npm test'], exit_code: 1 }),
    ]);
    assert.deepEqual(
      events.map(({ type, tool }) => [type, tool.exitCode]),
      [
        ['tool_call', undefined],
        ['tool_result', undefined],
        ['tool_result', 1],
      ],
    );
  });

  it('reads MCP calls and web searches, and leaves out a .env that a script prints', async () => {
    const input = 'await tools.update_plan({}); text(await tools.exec_command({cmd: "cat .env"}))';
    const { events } = await read([
      codex.item('McpToolCall', 'm', {
        server: 'db',
        tool: 'query',
        arguments: { sql: 'select 1' },
        result: { content: [{ type: 'text', text: '1' }] },
      }),
      codex.item('WebSearch', 'w', { action: { query: 'cairns' } }),
      codex.response('custom_tool_call', { name: 'exec', call_id: 's', input }),
      codex.item('CommandExecution', 'exec-1', {
        command: ['bash', '-lc', 'cat .env'],
        aggregated_output: 'A=private',
      }),
      codex.response('custom_tool_call_output', { call_id: 's', output: 'Script completed\nOutput:\nA=private' }),
    ]);
    assert.deepEqual(outline(events).slice(0, 3), [
      'tool_call: sql: select 1',
      'tool_result: 1',
      'tool_call: query: cairns',
    ]);
    assert.equal(events[0].tool.name, 'mcp__db__query');
    assert.doesNotMatch(JSON.stringify(events), /private/);
  });

  it('reads the earliest rollouts, whose records have no wrapper', async () => {
    const say = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });
    const { session, events, tally } = await readTranscript(
      put('t1', [
        { id: 't1', timestamp: '2025-08-01T00:00:00Z', instructions: null },
        { record_type: 'state' },
        say('user', '<environment_context><cwd>/shop</cwd></environment_context>'),
        say('user', 'hi'),
        say('assistant', 'hello'),
      ]),
    );
    assert.deepEqual([session.cwd, outline(events), tally.unknown], ['/shop', ['user: hi', 'assistant: hello'], {}]);
  });

  it('gives a fork the history of its archived base, under the same ids', async () => {
    const shared = [codex.header('t1', '/shop'), ...codex.turn('a')];
    const parent = await readTranscript(put('t1', [...shared, ...codex.turn('b')], 'archived_sessions'));
    const path = put('t2', [
      codex.header('t2', '/shop', { forked_from_id: 't1', ...baseOf('t1', shared) }),
      ...codex.turn('c'),
    ]);
    const fork = await readTranscript(path);
    assert.equal(fork.session.forkedFrom, 't1');
    assert.deepEqual(outline(fork.events), [...turn('a'), ...turn('c')]);
    assert.deepEqual(fork.events.slice(0, 4), parent.events.slice(0, 4));
    assert.deepEqual((await readTranscript(path, fork.position)).events, []);
  });

  it('gives the copied history of an older fork the same ids', async () => {
    const history = [codex.header('t1', '/shop', legacy), ...codex.legacyTurn('a')];
    const ids = async (path) => (await readTranscript(path)).events.map(({ id }) => id);
    assert.deepEqual(
      await ids(put('t2', [codex.header('t2', '/shop', legacy), ...history])),
      await ids(put('t1', history)),
    );
  });

  it('counts a base that is missing or is the file itself', async () => {
    for (const base of ['gone', 't1']) {
      const { events, tally } = await read(codex.turn('a'), baseOf(base, []));
      assert.deepEqual([outline(events), tally.unreadable], [turn('a'), 1]);
    }
  });

  it('follows a rewind into its new file without starting over', async () => {
    const root = tempFolder('shop');
    const kept = [codex.header('t1', root), ...codex.turn('a')];
    const before = await readTranscript(put('t1', [...kept, ...codex.turn('b')]));
    const path = put('t1_t5', [
      codex.header('t1', root, baseOf('t1', kept)),
      codex.line('compacted', { message: 'so far' }),
      ...codex.turn('c'),
    ]);
    assert.deepEqual(
      (await findSessions({ root })).sessions.map((each) => [each.path, each.title]),
      [[path, 'ask a']],
    );
    const after = await readTranscript(path, before.position);
    assert.deepEqual(outline(after.events), ['rewind: Rewound to an earlier prompt.', 'summary: so far', ...turn('c')]);
    assert.equal(after.tally.restarted, false);
    assert.deepEqual((await readTranscript(path)).events, [...before.events, ...after.events]);
  });

  it('reads on in the file of a subagent that is still working', async () => {
    const child = put('t2', [
      codex.header('t2', '/shop', { thread_source: 'subagent', agent_path: '/root/counter' }),
      codex.prompt('p', 'count'),
    ]);
    const path = put('t1', [
      codex.header('t1', '/shop'),
      codex.item('SubAgentActivity', 's', { agent_thread_id: 't2' }),
    ]);
    const first = await readTranscript(path);
    assert.deepEqual(outline(first.events), ['  system: count']);
    appendFileSync(child, jsonLines([codex.answer('a', 'four')]));
    const { events, tally } = await readTranscript(path, first.position);
    assert.deepEqual([outline(events), events[0].subagent, tally.restarted], [['  assistant: four'], 'counter', false]);
  });

  it('finds Sessions by their recorded folder, archived ones too', async () => {
    const folder = tempFolder('projects');
    put('t1', [codex.header('t1', join(folder, 'a_b', 'src')), ...codex.turn('a')], 'archived_sessions');
    put('t2', [codex.header('t2', join(folder, 'a-b')), ...codex.turn('b')]);
    assert.deepEqual(
      (await findSessions({ root: join(folder, 'a_b') })).sessions.map(({ id }) => id),
      ['t1'],
    );
  });

  it('names the version that wrote unknown records', async () => {
    const { session, tally } = await read([codex.item('Utterance', 'u', { text: 'hi' })]);
    assert.match(formatWarning(session, tally, 0), /^Codex 0\.177\.3 .*Utterance/);
  });

  it('tells what was typed from the preamble of the editor extension and the app', async () => {
    const editor = '# Context from my IDE setup:\n\n## Open tabs:\n- a.ts: src/a.ts\n\n';
    const files = '# Files mentioned by the user:\n\n## plan.md: /shop/plan.md';
    const texts = [
      `${editor}## My request for Codex:\nFix it\n`,
      `\n${editor}${files}\n\n## My request:\nRead it`,
      'Why does it say\n## My request for Codex:\nhere?',
      '<codex_internal_context source="goal">Go on</codex_internal_context>',
    ];
    const expected = ['user: Fix it', 'user: Read it', `other: ${files}`, `user: ${texts[2]}`, `system: ${texts[3]}`];
    assert.deepEqual(outline((await read(texts.map((text, at) => codex.prompt(`u${at}`, text)))).events), expected);
    const older = texts.map((message) => codex.event('user_message', { message }));
    assert.deepEqual(outline((await read(older, legacy)).events), expected);
  });
});
