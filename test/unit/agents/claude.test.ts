import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempFolder } from '../../support/environment';
import { ClaudeTranscript } from '../../support/transcripts/claude';
import { outline, readTranscript } from '../../support/transcripts/read';

const start = () => new ClaudeTranscript(tempFolder('home'), '/work/shop');
const lines = async ({ path }: ClaudeTranscript) => outline((await readTranscript(path)).events);

describe('Claude Code transcripts', () => {
  it('keeps what was said, and drops reasoning, context and copies', async () => {
    const log = start().raw({ type: 'queue-operation', sessionId: 's', content: 'Fix it' });
    log.record({ type: 'attachment', attachment: { type: 'hook_additional_context', content: ['INJECTED'] } });
    log.turn('Fix it', 'Fixed.').raw({ type: 'api-request-blob', message: { role: 'user', content: 'Fix it' } });
    const { session, events, tally } = await readTranscript(log.path);
    assert.deepEqual(outline(events), ['user: Fix it', 'assistant: Fixed.']);
    assert.deepEqual(
      [session.agent, session.id, session.cwd, session.title],
      ['claude', log.id, '/work/shop', 'Fix it'],
    );
    assert.deepEqual(tally.unknown, {});
  });

  it('prefers a title that was given later, however long the file', async () => {
    const log = start();
    for (let turn = 0; turn < 20; turn++) log.turn('Go', 'word '.repeat(10_000));
    log.raw({ type: 'custom-title', customTitle: 'Discounts' }).raw({ type: 'ai-title', aiTitle: 'Other' });
    assert.equal((await readTranscript(log.path)).session.title, 'Discounts');
  });

  it('gives as the user only what a person typed', async () => {
    const log = start();
    log.prompt([
      { type: 'text', text: '<ide_opened_file>a.ts</ide_opened_file>' },
      { type: 'text', text: '<system-reminder>a</system-reminder>\nWhy?\n<system-reminder>b</system-reminder>' },
      { type: 'image', source: { media_type: 'image/png', data: 'A'.repeat(4096) } },
    ]);
    log.prompt('Strip <system-reminder>x</system-reminder>');
    log.prompt(
      '<command-message>review</command-message>\n<command-name>/review</command-name><command-args>a.ts</command-args>',
    );
    log.prompt('The body of the command', { isMeta: true });
    log.prompt('<local-command-stdout>Done</local-command-stdout>');
    log.prompt('[Request interrupted by user]');
    log.prompt('Stop hook feedback:\nSave first', { isMeta: true });
    log.prompt('A helper ended', { origin: { kind: 'task-notification' } });
    log.record({
      type: 'attachment',
      attachment: { type: 'queued_command', prompt: 'Also b.ts', commandMode: 'prompt' },
    });
    log.prompt('<bash-input>ls</bash-input>').prompt('<bash-stdout>a.ts</bash-stdout><bash-stderr></bash-stderr>');
    assert.deepEqual(await lines(log), [
      'user: Why?\n[image/png, 3 KB]',
      'user: Strip <system-reminder>x</system-reminder>',
      'user: /review a.ts',
      'system: Done',
      'system: [Request interrupted by user]',
      'system: Stop hook feedback:\nSave first',
      'system: A helper ended',
      'user: Also b.ts',
      'user: !ls',
      'tool_result: a.ts',
    ]);
  });

  it('gives an exit code only when it is certain', async () => {
    const log = start().bash('npm test').bash('npm run lint', '', 3);
    log.tool('Bash', { command: 'grep x a' }, '', { interrupted: false, returnCodeInterpretation: 'No matches' });
    log.tool('Bash', { command: 'serve' }, '', { interrupted: false, backgroundTaskId: 'b1' });
    log.tool('Bash', { command: 'sleep 9' }, '', { interrupted: true });
    log.result(log.call('Bash', { command: 'rm a' }), 'Permission denied by the user', undefined, true);
    log.bash('cat log', 'Exit code 7');
    const results = (await readTranscript(log.path)).events.filter(({ type }) => type === 'tool_result');
    assert.deepEqual(
      results.map(({ tool }) => tool?.exitCode),
      [0, 3, undefined, undefined, undefined, undefined, 0],
    );
    assert.equal(results[1]?.tool?.command, 'npm run lint');
  });

  it('marks the calls that change their paths', async () => {
    const log = start()
      .tool('Read', { file_path: 'a.ts' }, 'one')
      .tool('Write', { file_path: 'b.ts', content: 'two' }, 'ok');
    const { events } = await readTranscript(log.path);
    assert.deepEqual(
      events.map(({ tool }) => `${tool?.name} ${tool?.paths?.join()} ${tool?.edits ?? false}`),
      ['Read a.ts false', 'Read a.ts false', 'Write b.ts true', 'Write b.ts false'],
    );
  });

  it('keeps more than the preview of a large output', async () => {
    const preview = '<persisted-output>\nSaved to: /x/1.txt\n\nPreview:\none\n</persisted-output>';
    const log = start().tool('Bash', { command: 'seq' }, preview, { stdout: 'one\ntwo', interrupted: false });
    assert.equal((await lines(log))[1], 'tool_result: one\ntwo\n[Saved to: /x/1.txt]');
  });

  it('gives a fork the ids of what it copied, and names its origin', async () => {
    const log = start().turn('One', '1');
    const [first, fork] = [await readTranscript(log.path), await readTranscript(log.fork().turn('Two', '2').path)];
    assert.deepEqual(fork.events.slice(0, 2), first.events);
    assert.deepEqual([first.session.forkedFrom, fork.session.forkedFrom], [undefined, log.id]);
  });

  it('labels two compactions and a rewind, with each message once', async () => {
    const log = start().turn('One', '1').compact('First').turn('Two', '2').compact('Second').turn('Three', '3');
    const place = log.tip;
    log.turn('Four', '4').turn('Five', '5').tip = place;
    log
      .record({ type: 'attachment', attachment: { type: 'hook_success' } })
      .turn('Six', '6')
      .turn('Seven', '7');
    assert.deepEqual(
      (await lines(log)).filter((line) => !line.startsWith('assistant')),
      [
        'user: One',
        'summary: First',
        'user: Two',
        'summary: Second',
        'user: Three',
        'user: Four',
        'user: Five',
        'rewind: Rewound the conversation by 2 prompts.',
        'user: Six',
        'user: Seven',
      ],
    );
  });

  it('takes neither parallel calls nor a lost record for a rewind', async () => {
    const log = start().prompt('One');
    const first = log.call('Bash', { command: 'a' });
    const place = log.tip;
    log.bash('b', 'B').tip = place;
    log.result(first, 'A').answer('1').tip = 'never-written';
    log.prompt('Two');
    assert.deepEqual(await lines(log), [
      'user: One',
      'tool_call: a',
      'tool_call: b',
      'tool_result: B',
      'tool_result: A',
      'assistant: 1',
      'user: Two',
    ]);
  });

  it('notices records that are appended a second time', async () => {
    const log = start().turn('One', '1').turn('Two', '2');
    const { position } = await readTranscript(log.path);
    const history = readFileSync(log.path);
    assert.equal((await readTranscript(log.turn('Three', '3').path, position)).tally.restarted, false);
    appendFileSync(log.path, history);
    assert.equal((await readTranscript(log.path, position)).tally.restarted, true);
    assert.equal((await lines(log)).length, 6);
  });

  it("puts a subagent's work before its report, and reads on in one that still runs", async () => {
    const log = start().prompt('Delegate');
    log.subagent('a1').turn('Count', 'Four');
    log.tool('Agent', { prompt: 'Count' }, 'Four', { status: 'completed', agentId: 'a1' }).answer('Done');
    log.subagent('acompact-1').turn('Summarise', 'A copy');
    const first = await readTranscript(log.path);
    assert.deepEqual(outline(first.events), [
      'user: Delegate',
      'tool_call: prompt: Count',
      '  system: Count',
      '  assistant: Four',
      'tool_result: Four',
      'assistant: Done',
    ]);
    const running = log.subagent('a2').prompt('Watch');
    const second = await readTranscript(log.path, first.position);
    running.answer('Seen');
    const third = await readTranscript(log.path, second.position);
    assert.deepEqual([outline(second.events), outline(third.events)], [['  system: Watch'], ['  assistant: Seen']]);
    assert.deepEqual([second.tally.restarted, third.tally.restarted], [false, false]);
  });

  it("finds a subagent's file beside the Session's, where version 2.0 kept it", async () => {
    const log = start().tool('Task', {}, 'Four', { agentId: 'a1' });
    renameSync(log.subagent('a1').answer('Four').path, join(dirname(log.path), 'agent-a1.jsonl'));
    assert.equal((await lines(log))[1], '  assistant: Four');
  });

  it('tells apart inline subagents that run at once', async () => {
    const log = start().prompt('Delegate');
    for (const [uuid, parentUuid] of [
      ['a', null],
      ['b', null],
      ['a2', 'a'],
      ['b2', 'b'],
    ])
      log.prompt('Step', { isSidechain: true, uuid, parentUuid });
    const { events } = await readTranscript(log.path);
    assert.deepEqual(
      events.map(({ subagent }) => subagent),
      [undefined, 'a', 'b', 'a', 'b'],
    );
  });
});
