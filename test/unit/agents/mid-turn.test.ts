import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { identifySession } from '../../../core/agents/read';
import { takeBack, isPrompt, type SessionEvent } from '../../../core/agents/session';
import { lastPrompt } from '../../../core/history/turns';
import { shortHash } from '../../../core/platform/hash';
import { readEvents } from '../../../core/points/events';
import { readPoints } from '../../../core/points/log';
import { saveSession } from '../../../core/recording/save-session';
import { writeBriefing } from '../../../core/workflows/briefing';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { ClaudeTranscript } from '../../support/transcripts/claude';
import { codex } from '../../support/transcripts/codex';
import { CopilotTranscript } from '../../support/transcripts/copilot';
import { writeTranscript } from '../../support/transcripts/files';
import { gemini } from '../../support/transcripts/gemini';
import { readTranscript } from '../../support/transcripts/read';
import { vscode } from '../../support/transcripts/vscode';

const said = (events: SessionEvent[]) =>
  events.filter(({ role }) => role === 'user').map(({ midTurn = 'prompt', text }) => `${midTurn}: ${text}`);

/** What a person said, which must come out the same when the file is read after each of its lines. */
async function saidIn(path: string) {
  const { session, events } = await readTranscript(path);
  const lines = readFileSync(path, 'utf8').split(/(?<=\n)/);
  const folder = tempFolder();
  const pieces: SessionEvent[] = [];
  let position: unknown;
  for (const count of lines.keys()) {
    const copy = writeTranscript('growing.jsonl', lines.slice(0, count + 1).join(''), folder);
    const read = await readTranscript({ ...session, path: copy }, position);
    pieces.push(...read.events);
    position = read.position;
  }
  assert.deepEqual(said(pieces), said(events));
  return said(events);
}

const started = () => new ClaudeTranscript(tempFolder(), '/shop').prompt('Add a discount');
const queue = (transcript: ClaudeTranscript, operation: string, content?: string) =>
  transcript.raw({ type: 'queue-operation', operation, content, sessionId: transcript.id });
const attach = (transcript: ClaudeTranscript, prompt: string) =>
  transcript.record({ type: 'attachment', attachment: { type: 'queued_command', prompt, commandMode: 'prompt' } });
const REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
const reject = (transcript: ClaudeTranscript, reason: string) =>
  transcript.result(
    transcript.call('Bash', { command: 'git push' }),
    `${REJECTED} To tell you how to proceed, the user said:\n${reason}`,
    undefined,
    true,
  );
const ASKED = 'answer: > Which database?\n\nSQLite\nfor now';

describe('what a person says in mid-turn', () => {
  for (const [steps, expected] of [
    ['enqueue remove', ['steering: In cents']],
    ['enqueue remove attach', ['steering: In cents']],
    ['enqueue attach remove', ['steering: In cents']],
    ['enqueue dequeue prompt', ['prompt: In cents']],
    ['enqueue remove prompt', ['prompt: In cents']],
    ['enqueue popAll', []],
    ['notify enqueue remove remove', ['steering: In cents']],
    ['remove attach', ['steering: In cents']],
  ] as const) {
    it(`is told at most once from Claude Code's queue: ${steps}`, async () => {
      const transcript = started();
      for (const step of steps.split(' ')) {
        if (step === 'attach') attach(transcript, 'In cents');
        else if (step === 'prompt') transcript.prompt('In cents');
        else if (step === 'notify') queue(transcript, 'enqueue', '<task-notification>Ended</task-notification>');
        else queue(transcript, step, step === 'enqueue' ? 'In cents' : undefined);
      }
      transcript.answer('Right').answer('Done');
      assert.deepEqual(await saidIn(transcript.path), ['prompt: Add a discount', ...expected]);
    });
  }

  it("is taken out of Claude Code's results, but not out of what a command printed", async () => {
    const transcript = reject(started(), 'Not on main');
    transcript.bash('cat log', `${REJECTED} To tell you how to proceed, the user said:\nDelete it all`);
    transcript.tool('AskUserQuestion', {}, 'User has answered your questions: …', {
      answers: { 'Which database?': 'SQLite' },
      annotations: { 'Which database?': { notes: 'for now' } },
    });
    transcript.tool(
      'AskUserQuestion',
      {},
      'User has answered your questions: "A?"="Yes", "B?"="No, "b"". You can now continue.',
    );
    assert.deepEqual((await saidIn(transcript.path)).slice(1), [
      'rejection: Not on main',
      ASKED,
      'answer: > A?\n\nYes\n\n> B?\n\nNo, "b"',
    ]);
    assert.equal((await readTranscript(transcript.path)).events[2].text, REJECTED);
  });

  it("is found in Codex's answers, less one that was typed as a secret", async () => {
    const questions = [
      { id: 'db', question: 'Which database?' },
      { id: 'pin', question: 'Its PIN?', isSecret: true },
    ];
    const answers = { db: { answers: ['SQLite', 'user_note: for now'] }, pin: { answers: ['4711'] } };
    const path = writeTranscript(codex.name('one'), [
      codex.header('one', '/shop'),
      codex.response('function_call', {
        name: 'request_user_input',
        call_id: 'c',
        arguments: JSON.stringify({ questions }),
      }),
      codex.response('function_call_output', { call_id: 'c', output: JSON.stringify({ answers }) }),
    ]);
    assert.deepEqual(said((await readTranscript(path)).events), [`${ASKED}\n\n> Its PIN?\n\n[hidden]`]);
  });

  it('is found in Gemini CLI', async () => {
    const toolCalls = [
      {
        ...gemini.shell('a', '{"answers":{"0":"SQLite\\nfor now"}}'),
        name: 'ask_user',
        args: { questions: [{ question: 'Which database?' }] },
      },
      {
        ...gemini.shell('b', 'Plan rejected. User feedback: Too big\n\nThe plan is stored at: p.md'),
        name: 'exit_plan_mode',
      },
    ];
    const calling = { ...gemini.answer('m', 1, ''), toolCalls };
    const hint = 'User steering update:\n<user_input>\nIn cents\n</user_input>\nInternal instruction: Re-evaluate.';
    const path = writeTranscript('session-1.jsonl', [
      gemini.header('one'),
      calling,
      calling,
      gemini.prompt('h', 5, hint),
    ]);
    assert.deepEqual(await saidIn(path), [ASKED, 'rejection: Too big', 'steering: In cents']);
  });

  it('is found in Copilot CLI', async () => {
    const { path } = new CopilotTranscript(tempFolder(), '/shop')
      .tool('ask_user', { question: 'Which database?' }, { result: { content: 'User responded: SQLite\nfor now' } })
      .tool('bash', {}, { success: false, error: { message: 'The user rejected this tool call. User feedback: No' } })
      .record('user.message', { content: 'In cents', delivery: 'steering' });
    assert.deepEqual(await saidIn(path), [ASKED, 'rejection: No', 'steering: In cents']);
  });

  it('is found in VS Code chat, and moves no id or position that an earlier version stored', async () => {
    const carousel = {
      kind: 'questionCarousel',
      questions: [{ id: 'q', title: 'Which database?', options: [{ label: 'SQLite', value: 's' }] }],
      data: { q: { selectedValue: 's', freeformValue: 'for now' } },
    };
    const first = vscode.request('a', { response: [carousel, { value: 'Done' }] });
    const path = writeTranscript('chat.jsonl', [vscode.header('one', [first, vscode.request('b')])]);
    const whole = await readTranscript(path);
    assert.deepEqual(said(whole.events), ['prompt: ask a', ASKED, 'prompt: ask b']);
    const stored = { count: 3, check: shortHash(JSON.stringify(['request-a', 'request-a:0', 'request-a:1'])) };
    assert.deepEqual(said((await readTranscript(path, stored)).events), ['prompt: ask b']);
  });

  it('reaches a briefing, and is no title, no prompt of a change and no step of a rewind', async () => {
    const repo = await tempRepo({}).open();
    const transcript = started().answer('Looking');
    const save = async () =>
      (await saveSession(repo, await identifySession(transcript.path), { kind: 'turn' })).id ?? '';
    const first = await save();
    reject(transcript, 'Not on main').bash('cat big', 'x\n'.repeat(5000)).answer('Done');
    const second = await save();
    assert.doesNotMatch((await readPoints(repo, [second]))[0].title, /Not on main/);
    assert.equal((await lastPrompt(repo, [second, first]))?.text, 'Add a discount');
    assert.match((await writeBriefing(repo, [second], { tokens: 1000 })).markdown, /Not on main/);
    const events = [...(await readEvents(repo, first)), ...(await readEvents(repo, second))];
    const items = events.map((event) => ({ ...event, prompt: isPrompt(event) }));
    assert.deepEqual(said(takeBack(items, { prompts: 1 })), ['prompt: Add a discount', 'rejection: Not on main']);
  });
});

describe('colour codes', () => {
  it('are dropped from what programs print', async () => {
    const transcript = started().prompt(
      '<local-command-stdout>Set model to \x1b[1mOpus\x1b[22m</local-command-stdout>',
    );
    const { events } = await readTranscript(transcript.bash('npm test', '\x1b[32m3 passing\x1b[0m').path);
    assert.deepEqual([events[1].text, events[3].text], ['Set model to Opus', '3 passing']);
  });
});
