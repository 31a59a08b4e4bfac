import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { newTally } from '../../../core/agents/profile';
import { findSessions, identifySession, readSession } from '../../../core/agents/read';
import { writingsOf } from '../../../core/agents/writings';
import { openItems, planAfter } from '../../../core/briefing/plan';
import { runHook } from '../../../core/workflows/hooks/run';
import { tempFolder, useFreshHome } from '../../support/environment';
import { CursorTranscript } from '../../support/transcripts/cursor';
import { outline, readTranscript } from '../../support/transcripts/read';

const fresh = () => new CursorTranscript(tempFolder());
const eventsOf = async ({ path }) => (await readTranscript(path)).events;
const idsOf = async (transcript) => (await eventsOf(transcript)).map(({ id }) => id);
const listed = async (root) => (await findSessions({ root })).sessions.map(({ title }) => title).sort();

function tell({ id, path, cwd }: CursorTranscript, event, fields: object) {
  const payload = { conversation_id: id, transcript_path: path, workspace_roots: [cwd], ...fields };
  return runHook(event, Buffer.from(JSON.stringify(payload)), cwd);
}

describe('Cursor Sessions', () => {
  useFreshHome();

  it("tells a person's prompts from the harness's, and a compaction from a prompt sent again", async () => {
    const chat = fresh().prompt('Fix it').call('Shell', { command: 'ls' });
    chat.context('<dynamic_tools>\nSYSTEM-PROMPT about <user_query>\n</dynamic_tools>').prompt('Fix it');
    chat.call('Shell', { command: 'ls' }).prompt('Fix it', '3:05 PM').answer('<think>HIDDEN</think>Fixed.');
    const events = await eventsOf(chat.prompt('[cairn] Commit?').end('error'));
    assert.deepEqual(outline(events), [
      'user: Fix it',
      'tool_call: command: ls',
      'summary: The conversation was compacted.',
      'tool_call: command: ls',
      'user: Fix it',
      'assistant: Fixed.',
      'system: [cairn] Commit?',
      'system: The turn was stopped before its end.',
    ]);
    assert.equal(events[0].at, '2020-08-24T09:31:00.000Z');
  });

  it('reads on after the last line is taken away, after half a line, and after turns are dropped', async () => {
    const chat = fresh().prompt('One').answer();
    const first = await readTranscript(chat.path);
    appendFileSync(chat.prompt('Two').answer().path, '{"role":"user","mess');
    const second = await readTranscript(chat.path, first.position);
    assert.deepEqual([outline(second.events), second.tally.restarted], [['user: Two', 'assistant: Done.'], false]);

    chat.records.splice(2);
    const third = await readTranscript(chat.prompt('Other').answer().path, second.position);
    const known = new Set([...first.events, ...second.events].map(({ id }) => id));
    assert.ok(third.tally.restarted);
    assert.deepEqual(outline(third.events.filter(({ id }) => !known.has(id))), ['user: Other', 'assistant: Done.']);
  });

  it('gives a fork the ids of its origin, and two models with one prompt their own', async () => {
    const origin = fresh().prompt('Go').answer('Mine.');
    const ids = await idsOf(origin);
    const fork = fresh().add(...origin.records);
    assert.deepEqual((await idsOf(fork.prompt('More').answer())).slice(0, 2), ids);
    assert.notEqual((await idsOf(fresh().prompt('Go').answer('Theirs.')))[0], ids[0]);
  });

  it('understands its edit calls, and a plan that is changed in part', async () => {
    const chat = fresh().prompt('Edit').call('Write', { path: 'a', contents: 'one\n' });
    chat.call('StrReplace', { new_string: 'two', old_string: 'one', path: 'a' });
    chat.call('ApplyPatch', '*** Begin Patch\n*** Add File: b\n+three\n*** End Patch\n');
    const todos = ['Read', 'Write', 'Test'].map((content) => ({ id: content[0], content, status: 'pending' }));
    chat.call('TodoWrite', { merge: false, todos });
    chat.call('TodoWrite', { merge: true, todos: [{ id: 'R', status: 'completed' }] });
    const events = await eventsOf(chat);
    assert.deepEqual(
      writingsOf(events).map(({ path, after }) => `${path} ${after}`),
      ['a one\n', 'a two', 'b three\n'],
    );
    assert.deepEqual(openItems(events.reduce((plan, event) => planAfter(event, plan) ?? plan, [])), ['Write', 'Test']);
  });

  for (const where of ['beside', 'below'])
    it(`weaves in a subagent whose file is ${where} its parent's, and does not list it`, async () => {
      const parent = fresh().prompt('Look').call('Task', { prompt: 'Find it' }).answer();
      const child = new CursorTranscript(parent.cwd);
      if (where === 'below') child.path = join(dirname(parent.path), 'subagents', `${child.id}.jsonl`);
      child.prompt('Find it').answer('Found.');
      new CursorTranscript(parent.cwd).prompt('Unrelated').answer();
      assert.deepEqual(outline(await eventsOf(parent)).slice(2), [
        '  system: Find it',
        '  assistant: Found.',
        'assistant: Done.',
      ]);
      assert.deepEqual(await listed(parent.cwd), ['Look', 'Unrelated']);
    });

  it("finds a workspace by its project's name or by its hooks, and not a sibling that begins alike", async () => {
    const top = tempFolder();
    for (const name of ['my.app/web_ui', 'my.app-old']) {
      mkdirSync(join(top, name), { recursive: true });
      new CursorTranscript(join(top, name)).prompt(name).answer();
    }
    const several = new CursorTranscript(join(top, 'my.app'));
    several.path = join(dirname(several.project), '1766', 'agent-transcripts', `${several.id}.jsonl`);
    await tell(several.prompt('several').answer(), 'stop', {});
    assert.deepEqual(await listed(join(top, 'my.app')), ['my.app/web_ui', 'several']);
  });

  it('gives a result to the right turn when the transcript lags, and no code that it was not told', async () => {
    const chat = fresh().prompt('One').call('Shell', { command: 'make' }).answer();
    await tell(chat, 'stop', { generation_id: '1', output_tokens: 5 });
    const outcomes = [
      { tool_output: '{"exitCode":0}' },
      { error_message: 'Command failed with exit code 2' },
      { error_message: 'make: no rule' },
    ];
    for (const [index, outcome] of outcomes.entries())
      await tell(chat, 'tool', {
        tool_name: 'Shell',
        tool_use_id: `${index}`,
        tool_input: { command: 'make' },
        ...outcome,
      });
    chat.prompt('Two');
    outcomes.forEach(() => chat.call('Shell', { command: 'make' }));
    const [, second] = (await eventsOf(chat))
      .map(({ type, text, tool }) => (type === 'tool_result' ? (tool.exitCode ?? tool.failed) : text))
      .join()
      .split('Two,');
    assert.equal(second, 'command: make,0,command: make,2,command: make,true');
  });

  it("counts a turn's tokens once, though its answer comes after the stop", async () => {
    const chat = fresh().prompt('One').call('Read', { path: 'a' }).end();
    await tell(chat, 'stop', { generation_id: '1', output_tokens: 5 });
    const session = await identifySession(chat.path);
    const spent = [];
    const read = async (position?: unknown) => {
      const batches = readSession(session, position, newTally(), spent);
      let next;
      while (!(next = await batches.next()).done) spent.push(...next.value.flatMap((event) => event.spent ?? []));
      return next.value;
    };
    const position = await read();
    chat.answer();
    await read(position);
    assert.deepEqual(
      spent.map(({ output }) => output),
      [5],
    );
  });

  it('reads the public transcripts', async function () {
    if (!process.env.CAIRN_CORPUS) this.skip();
    for (const [name, calls, written] of [
      ['entire-tool-use', 7, 2],
      ['gitai-simple', 10, 1],
    ] as const) {
      const path = join(process.env.CAIRN_CORPUS, 'agents/public/cursor', `${name}.jsonl`);
      const { session, events, tally } = await readTranscript(path);
      assert.deepEqual([session.agent, tally.unknown, tally.unreadable], ['cursor', {}, 0]);
      assert.equal(events.filter(({ role }) => role === 'user').length, 1);
      assert.equal(events.filter(({ type }) => type === 'tool_call').length, calls);
      assert.equal(writingsOf(events).length, written);
      assert.doesNotMatch(JSON.stringify(events), /REDACTED|user_query|<timestamp/);
    }
  });
});
