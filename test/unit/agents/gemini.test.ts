import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { findSessions, formatWarning } from '../../../core/agents/read';
import { tempFolder } from '../../support/environment';
import { writeTranscript } from '../../support/transcripts/files';
import { gemini } from '../../support/transcripts/gemini';
import { outline, readTranscript } from '../../support/transcripts/read';

const read = (records) => readTranscript(writeTranscript('session-1.jsonl', [gemini.header('s1'), ...records]));
const said = (events) => outline(events.filter(({ tool }) => !tool));

describe('Gemini CLI Sessions', () => {
  afterEach(() => delete process.env.GEMINI_CLI_HOME);

  it('tells each message once across two compressions and a rewind', async () => {
    const { events } = await read([
      ...gemini.turn('a', 0),
      ...gemini.compress('a', 10),
      ...gemini.turn('b', 10),
      ...gemini.compress('b', 20),
      { $rewindTo: 'u2-b' },
    ]);
    assert.deepEqual(said(events), [
      'user: ask a',
      'assistant: done a 🪨',
      'summary: <state_snapshot>after a</state_snapshot>',
      'user: ask b',
      'assistant: done b 🪨',
      'summary: <state_snapshot>after b</state_snapshot>',
      'rewind: Rewound to an earlier prompt.',
    ]);
    assert.deepEqual(
      events.flatMap(({ tool }) => tool?.exitCode ?? []),
      [3, 3],
    );
  });

  it('keeps the tail in a fork of a compressed Session, where it is the only copy', async () => {
    const { events } = await read(gemini.compress('a', 10).slice(0, -1));
    assert.deepEqual(said(events).slice(1), ['user: ask a', 'assistant: done a 🪨']);
  });

  it('takes only what is new from a history that is set anew', async () => {
    const [prompt, answer] = [
      gemini.prompt('u', 0, 'hi'),
      gemini.answer('a', 1, [{ text: 'HIDDEN-REASONING', thought: true }, { text: 'hello' }]),
    ];
    const { events } = await read([
      prompt,
      { $set: { messages: [prompt, answer] } },
      { $set: { messages: gemini.compress('a', 9).slice(0, -1) } },
    ]);
    assert.deepEqual(said(events), [
      'user: hi',
      'assistant: hello',
      'summary: <state_snapshot>after a</state_snapshot>',
    ]);
  });

  it("does not show a hook's words as the user's", async () => {
    const { events } = await read([
      gemini.prompt('1', 0, '<hook_context>notes</hook_context>\n\nhi'),
      gemini.answer('2', 1, 'hello'),
      gemini.prompt('3', 1.3, 'Run the tests first'),
      gemini.answer('4', 2, 'ran'),
      gemini.prompt('5', 9, '[cairn] Write a Savepoint'),
      gemini.prompt('6', 20, 'thanks'),
    ]);
    assert.deepEqual(said(events), [
      'user: hi',
      'assistant: hello',
      'system: Run the tests first',
      'assistant: ran',
      'system: [cairn] Write a Savepoint',
      'user: thanks',
    ]);
  });

  it('gives an exit code only when it is certain', async () => {
    const end = '\nProcess Group PGID: 7';
    const toolCalls = [
      gemini.shell('passed', `Output: Exit Code: 1\nfine${end}`),
      gemini.shell('older', `Stdout: x\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)${end}`),
      gemini.shell('killed', `Output: x\nSignal: 9${end}`),
      gemini.shell('background', `Output: x${end}`, { is_background: true }),
      gemini.shell('timeout', 'Command was automatically cancelled'),
    ];
    const { events } = await read([{ ...gemini.answer('m', 0, ''), toolCalls }]);
    assert.deepEqual(
      events.filter(({ role }) => role === 'tool').map(({ tool }) => tool.exitCode),
      [0, 2, undefined, undefined, undefined],
    );
  });

  it('reads on in a single document that was rewritten', async () => {
    const folder = tempFolder('chats');
    const write = (messages) =>
      writeTranscript('session-1.json', JSON.stringify(gemini.header('s1', { messages }), null, 2), folder);
    const { position } = await readTranscript(write([gemini.prompt('u', 0, 'hi')]));
    const { events, tally } = await readTranscript(
      write([gemini.prompt('u', 0, 'hi'), gemini.answer('a', 1, 'hello')]),
      position,
    );
    assert.deepEqual([outline(events), tally.restarted], [['assistant: hello'], false]);
  });

  it('finds Sessions by their recorded folder, or in older versions by its hash', async () => {
    const [home, folder] = [tempFolder('gemini'), tempFolder('projects')];
    process.env.GEMINI_CLI_HOME = home;
    const root = join(folder, 'a_b');
    const projects = {
      'a-b': join(folder, 'a-b'),
      'a-b-1': root,
      [createHash('sha256').update(root).digest('hex')]: '',
    };
    for (const [index, [name, cwd]] of Object.entries(projects).entries()) {
      if (cwd) writeTranscript(`.gemini/tmp/${name}/.project_root`, cwd, home);
      writeTranscript(
        `.gemini/tmp/${name}/chats/session-1.jsonl`,
        [gemini.header(`s${index}`), ...gemini.turn('a', 0)],
        home,
      );
    }
    assert.deepEqual((await findSessions({ root })).sessions.map(({ id }) => id).sort(), ['s1', 's2']);
  });

  it('names the agent that wrote unknown records', async () => {
    const { session, tally } = await read([{ id: 'u', type: 'human', content: 'hi' }]);
    assert.match(formatWarning(session, tally, 0), /^Gemini CLI .*human/);
  });
});
