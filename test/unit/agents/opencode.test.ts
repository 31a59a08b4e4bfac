import assert from 'node:assert/strict';
import fs, { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { newTally } from '../../../core/agents/profile';
import { findSessions, growthOf, openSession, readSession } from '../../../core/agents/read';
import type { Spent } from '../../../core/agents/session';
import { writingsOf } from '../../../core/agents/writings';
import { tempFolder, useFreshHome } from '../../support/environment';
import { OpenCodeDatabase, toolPart } from '../../support/transcripts/opencode';
import { outline, readTranscript } from '../../support/transcripts/read';

describe("OpenCode's Sessions", () => {
  useFreshHome();
  let [root, store] = ['', undefined as unknown as OpenCodeDatabase];
  beforeEach(async () => {
    root = tempFolder('shop');
    store = (await OpenCodeDatabase.create()).session('a', root);
  });

  const key = (id = 'a') => ({ agent: 'opencode', id, path: store.path });
  const read = async (from?: unknown, id = 'a') => (store.save(), readTranscript(await openSession(key(id)), from));

  it("lists this worktree's, without subagents' and empty ones, and names one by its prompt", async () => {
    store.session('far', tempFolder()).session('child', root, 'a').session('empty', root);
    store.turn('a', 'Sell the lamp', '1').turn('far', 'Other', '2').turn('child', 'Count', '3').save();
    const { sessions, warnings } = await findSessions({ root });
    assert.deepEqual([sessions.map(({ id, title }) => [id, title]), warnings], [[['a', 'Sell the lamp']], []]);
    const before = await growthOf(key());
    store.turn('far', 'More', '4').save();
    assert.deepEqual(await growthOf(key()), before);
  });

  it('warns of a damaged database', async () => {
    writeFileSync(store.save().path, 'x'.repeat(5000));
    assert.match((await findSessions({ root })).warnings.join(), /Session of OpenCode.*not a database/);
  });

  it("tells a person's words from the harness's, and keeps no reasoning", async () => {
    const hidden = { type: 'text', synthetic: true, text: 'Context' };
    store.message('a', { role: 'user', system: 'Be terse' }, [{ type: 'text', text: 'Go' }, hidden]);
    store.answer(
      'a',
      [
        { type: 'reasoning', text: 'Hmm' },
        toolPart('question', { questions: [{ question: 'Red?' }] }, { metadata: { answers: [['Blue']] } }),
        toolPart(
          'bash',
          { command: 'rm x' },
          {
            status: 'error',
            error: 'The user rejected permission to use this specific tool call with the following feedback: Keep it',
          },
        ),
      ],
      { error: { name: 'MessageAbortedError' } },
    );
    store.message('a', { role: 'user' }, [{ ...hidden, text: '[cairn] Commit?' }]);
    store.message('a', { role: 'user' }, [{ ...hidden, text: 'The following tool was executed by the user' }]);
    store.message('a', { role: 'assistant', time: { completed: 1 } }, [toolPart('bash', { command: 'ls' })]);
    assert.deepEqual(outline((await read()).events.filter(({ type }) => type === 'message')), [
      'user: Go',
      'user: > Red?\n\nBlue',
      'user: Keep it',
      'system: Interrupted by the user.',
      'system: [cairn] Commit?',
      'user: !ls',
      'system: Done.',
    ]);
  });

  it('gives blame what each edit wrote, but for one that failed', async () => {
    store
      .prompt('a', 'Go')
      .answer('a', [
        toolPart('write', { content: 'new\n', filePath: '/a' }, { metadata: { exists: false } }),
        toolPart('edit', { filePath: '/b', oldString: 'x', newString: 'y', replaceAll: true }),
        toolPart('edit', { filePath: '/c', oldString: 'x', newString: 'z' }, { status: 'error', error: 'No match' }),
        toolPart('apply_patch', { patchText: '*** Begin Patch\n*** Add File: d\n+one\n*** End Patch' }),
      ]);
    assert.deepEqual(
      writingsOf((await read()).events).map(({ path, before, after }) => [path, before, after]),
      [
        ['/a', '', 'new\n'],
        ['/b', 'x', 'y'],
        ['d', '', 'one\n'],
      ],
    );
  });

  it('reads an answer that is being written once, with its tokens', async () => {
    const said = { type: 'text', text: 'Testing', time: { end: 1 } };
    const running = toolPart('bash', { command: 'make' }, { status: 'running' });
    store.prompt('a', 'Go').answer('a', [said, running, { type: 'text', text: 'Hal' }], { time: {} });
    const first = await read();
    assert.deepEqual(outline(first.events), ['user: Go', 'assistant: Testing', 'tool_call: make']);

    const ended = toolPart('bash', { command: 'make' }, { metadata: { exit: 3 } });
    store.answer('a', [said, ended, { type: 'text', text: 'Half failed' }], {}, store.now);
    const second = await read(first.position);
    assert.deepEqual(outline(second.events), ['tool_result: Done.', 'assistant: Half failed']);
    assert.equal(second.events[0].tool?.exitCode, 3);
    const spent: Spent[] = [];
    for await (const batch of readSession(second.session, first.position, newTally(), spent))
      spent.push(...batch.flatMap((event) => event.spent ?? []));
    assert.deepEqual(
      spent.map(({ model, input }) => [model, input]),
      [['small-1', 7]],
    );
    assert.deepEqual((await read(second.position)).events, []);
  });

  it('goes on past an answer that a crash left, and past damaged rows', async () => {
    store
      .prompt('a', 'One')
      .answer('a', [{ type: 'text', text: 'Cut' }], { time: {} })
      .prompt('a', 'Two');
    store.message('a', '{"role', [
      { type: 'step-start' },
      '{"ty',
      { type: 'hologram' },
      { type: 'text', text: 'Kept' },
    ]);
    store.answer('a', [{ type: 'text', text: 'End' }]);
    const { events, tally } = await read({ time: 'never' });
    assert.deepEqual([tally.restarted, tally.unreadable, tally.unknown], [true, 2, { hologram: 1 }]);
    assert.deepEqual(outline(events), [
      'user: One',
      'assistant: Cut',
      'user: Two',
      'assistant: Kept',
      'assistant: End',
    ]);
  });

  it('tells a rewind once, by the messages that are gone', async () => {
    const kept = store.turn('a', 'One', '1').now;
    store.turn('a', 'Two', '2');
    const before = await read();
    store.run('DELETE FROM message WHERE time_created > ?', kept);
    const rewound = await read(before.position);
    assert.deepEqual(
      rewound.events.map(({ undoes }) => undoes),
      [{ after: before.events[1].id }],
    );
    store.turn('a', 'Three', '3');
    assert.deepEqual(outline((await read(rewound.position)).events), ['user: Three', 'assistant: 3']);
  });

  it('puts each visit to a subagent inside its own call', async () => {
    store.session('child', root, 'a');
    for (const word of ['first', 'second']) {
      const began = store.prompt('a', 'Go').now + 1;
      store.turn('child', word, 'ok');
      const state = { metadata: { sessionId: 'child' }, time: { end: store.now } };
      store.answer('a', [toolPart('task', { subagent_type: 'general' }, state)], {}, began);
    }
    const turn = (word: string) => [
      'user: Go',
      'tool_call: subagent_type: general',
      `  system: ${word}`,
      '  assistant: ok',
      'tool_result: Done.',
    ];
    assert.deepEqual(outline((await read()).events), [...turn('first'), ...turn('second')]);
  });

  it('reads a long Session in pages, and then only the pages of a new turn', async () => {
    for (let turn = 0; turn < 250; turn++) store.turn('a', `Prompt ${turn}`, 'Yes');
    const { events, position } = await read();
    assert.deepEqual([events.length, events.at(-2)?.text], [500, 'Prompt 249']);

    store.run("UPDATE part SET data = json_set(data, '$.padding', hex(zeroblob(5000)))").turn('a', 'More', 'Yes');
    const reads = mock.method(fs, 'readSync');
    const next = await read(position).finally(() => reads.mock.restore());
    assert.deepEqual(outline(next.events), ['user: More', 'assistant: Yes']);
    const bytes = reads.mock.calls.reduce((sum, { result = 0 }) => sum + result, 0);
    assert.ok(bytes > 0 && bytes < fs.statSync(store.path).size / 10, `It read ${bytes} bytes.`);
  });

  it('reads a recorded database, whose fork shares the ids of its origin', async function () {
    const dump = join(process.env.CAIRN_CORPUS ?? '', 'agents/recorded/opencode/main/opencode.sql');
    if (!existsSync(dump)) this.skip();
    store = await OpenCodeDatabase.create(readFileSync(dump, 'utf8'));
    const origin = await read(undefined, 'ses_d40853760ffeS1ALFO7I7QJ7nh');
    const fork = await read(undefined, 'ses_d408515bfffeTtEzptYbbiPZ8Z');
    const own = fork.events.filter(({ id }) => !origin.events.some((event) => event.id === id));
    assert.deepEqual(outline(own), ['user: Try another approach', 'assistant: FINAL-FORK: another approach.']);
    assert.deepEqual(
      origin.events.flatMap(({ tool }) => tool?.exitCode ?? []),
      [0, 3, 0],
    );
    assert.equal(origin.events.filter(({ type }) => type === 'summary').length, 1);
    assert.doesNotMatch(JSON.stringify(origin.events), /HIDDEN-REASONING|INJECTED-CONTEXT/);
    assert.deepEqual([origin.tally.unknown, origin.tally.unreadable], [{}, 0]);
  });
});
