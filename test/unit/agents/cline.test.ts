import assert from 'node:assert/strict';
import { join } from 'node:path';
import { findSessions, openSession } from '../../../core/agents/read';
import { writingsOf } from '../../../core/agents/writings';
import { tempFolder } from '../../support/environment';
import { TestRepo } from '../../support/repo';
import { outline, readTranscript } from '../../support/transcripts/read';

const NOON = Date.parse('2026-01-05T12:00:00Z');
const MESSAGES = 'sessions/one/one.messages.json';

const typed = (text: string, metadata?: object) => ({
  role: 'user',
  content: [{ type: 'text', text: `<user_input mode="act">${text}</user_input>` }],
  metadata,
});
const exchange = (name: string, input: object, content: unknown) => [
  { role: 'assistant', content: [{ type: 'tool_use', id: name, name, input }] },
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: name, name, content }] },
];

describe('Cline Sessions', () => {
  let data: TestRepo;
  let root: string;

  beforeEach(() => {
    [data, root] = [new TestRepo(tempFolder('data')), tempFolder('shop')];
    process.env.CLINE_DATA_DIR = data.root;
  });
  afterEach(() => delete process.env.CLINE_DATA_DIR);

  const found = async () => (await findSessions({ root })).sessions;

  async function sessionOf(...list: object[]) {
    const messages = list.map((message, at) => ({ id: `m${at}`, ts: NOON + at, ...message }));
    data.write({ 'sessions/one/one.json': JSON.stringify({ cwd: root }), [MESSAGES]: JSON.stringify({ messages }) });
    return (await found())[0];
  }

  it('gives each command of a call its own outcome', async () => {
    const outcomes = [
      { result: 'KEY=hunter', success: true },
      { result: 'no', error: 'Command exited with code 3', success: false },
      { result: '[Command is still running. Output will continue in x]', success: true },
    ];
    const commands = ['cat .env', { command: 'npm', args: ['test'] }, 'serve'];
    const { events } = await readTranscript(await sessionOf(...exchange('run_commands', { commands }, outcomes)));
    assert.deepEqual(
      events.slice(3).map(({ tool }) => `${tool?.command} ${tool?.exitCode}`),
      ['cat .env 0', 'npm test 3', 'serve undefined'],
    );
    assert.doesNotMatch(JSON.stringify(events), /hunter/);
  });

  it('tells what its edits wrote, but not one that failed', async () => {
    const patch = '*** Begin Patch\n*** Add File: c.js\n+three\n*** End Patch';
    const session = await sessionOf(
      ...exchange('apply_patch', { input: patch }, '{"success":true}'),
      ...exchange('editor', { path: 'a.js', old_text: 'one', new_text: 'two' }, '{"result":"Edited","success":true}'),
    );
    const written = async () =>
      writingsOf((await readTranscript(session)).events).map(({ path, before, after }) => [path, before, after]);
    assert.deepEqual(await written(), [
      ['c.js', '', 'three\n'],
      ['a.js', 'one', 'two'],
    ]);
    await sessionOf(...exchange('editor', { path: 'b.js', new_text: 'x' }, '{"error":"No","success":false}'));
    assert.deepEqual(await written(), []);
  });

  it("tells a person's words from what was added", async () => {
    const session = await sessionOf(
      typed('<mode_notice>The user switched.</mode_notice>\nOne'),
      { role: 'user', content: '[SYSTEM] Finish.', metadata: { userRunSpan: 0 } },
      typed('Faster', { userRunSpan: 0 }),
      ...exchange('ask_question', { question: 'Red?' }, 'Blue'),
      ...exchange('submit_and_exit', { summary: 'Done.' }, 'Submitted'),
      typed('[cairn] Commit?'),
    );
    const said = (await readTranscript(session)).events.filter(({ type }) => type === 'message');
    assert.deepEqual(
      said.map(({ role, midTurn, text }) => `${midTurn ?? role}: ${text}`),
      ['user: One', 'steering: Faster', 'answer: > Red?\n\nBlue', 'assistant: Done.', 'system: [cairn] Commit?'],
    );
  });

  it('loses and repeats nothing when the file is caught half-written', async () => {
    const session = await sessionOf(typed('One'));
    const first = await readTranscript(session);
    data.write({ [MESSAGES]: '{"messages": [{"id"' });
    const torn = await readTranscript(session, first.position);
    assert.deepEqual([torn.events, torn.tally.unreadable], [[], 1]);
    const last = await readTranscript(await sessionOf(typed('One'), typed('Two')), torn.position);
    assert.deepEqual(outline(last.events), ['user: Two']);
  });

  it("reads a task of the editor's earlier store", async () => {
    const say = (kind: string, text: string | object, type = 'say') => ({
      type,
      [type]: kind,
      text: typeof text === 'string' ? text : JSON.stringify(text),
    });
    const content = '------- SEARCH\none\n=======\ntwo\n+++++++ REPLACE';
    const rows = [
      say('task', 'Lower the price'),
      say('api_req_started', { request: 'Hidden', tokensIn: 5 }),
      say('reasoning', 'Hidden'),
      say('tool', { tool: 'editedExistingFile', path: 'a.js', content }),
      say('api_req_started', { request: 'Saved' }),
      say('tool', { tool: 'newFileCreated', path: 'b.js', content: 'x' }, 'ask'),
      say('user_feedback', 'Not that'),
      say('api_req_started', { request: "[write_to_file for 'b.js'] Result:\n\nThe user denied this operation." }),
      say('completion_result', 'Done.HAS_CHANGES'),
      say('completion_result', '', 'ask'),
      say('user_feedback', 'Again'),
      { ...say('text', 'Half'), partial: true },
    ];
    const history = [root, '/elsewhere'].map((cwdOnTaskInitialization, at) => ({
      id: `1${at}`,
      cwdOnTaskInitialization,
    }));
    data.write({
      'state/taskHistory.json': JSON.stringify(history),
      'tasks/10/ui_messages.json': JSON.stringify(rows.map((row, at) => ({ ts: NOON + at, ...row }))),
      'tasks/11/ui_messages.json': '[]',
    });
    const [session, ...others] = await found();
    assert.deepEqual([await openSession(session), others], [session, []]);
    const { events } = await readTranscript(session);
    assert.deepEqual(
      events.filter(({ type }) => type === 'message').map(({ role, midTurn, text }) => `${midTurn ?? role}: ${text}`),
      ['user: Lower the price', 'steering: Not that', 'assistant: Done.', 'user: Again'],
    );
    assert.deepEqual(
      writingsOf(events).map(({ path, before, after }) => [path, before, after]),
      [['a.js', 'one\n', 'two\n']],
    );
    assert.doesNotMatch(JSON.stringify(events), /Hidden/);
  });

  it('reads what the program wrote', async function () {
    const corpus = process.env.CAIRN_CORPUS;
    if (!corpus) return this.skip();
    const read = async (run: string, id: string) => {
      const path = join(corpus, 'agents/recorded/cline', run, 'sessions', id, `${id}.messages.json`);
      const result = await readTranscript(await openSession({ agent: 'cline', id, path }));
      assert.doesNotMatch(JSON.stringify(result.events), /HIDDEN-REASONING|INJECTED-CONTEXT|elided|You count files/);
      assert.deepEqual(result.tally.unknown, {});
      return result;
    };
    const first = await read('main', '1798508585808_4voqq');
    assert.deepEqual(
      first.events.flatMap(({ tool }) => tool?.exitCode ?? []),
      [0, 3, 0],
    );
    assert.deepEqual(outline((await read('main', '1798508600357_7kgya')).events).slice(1, 5), [
      'tool_call: task: Count the files in this repo',
      '  system: Count the files in this repo',
      '  assistant: SUBAGENT-FINAL: a few files.',
      'tool_result: SUBAGENT-FINAL: a few files.',
    ]);
    const origin = await read('interactive', '1798508757409_cb7w7');
    const fork = await read('interactive', '1798508785578_kf3xi');
    assert.equal(origin.events.at(-1)?.type, 'summary');
    assert.deepEqual([fork.session.forkedFrom, fork.events.slice(0, -2)], [origin.session.id, origin.events]);
  });
});
