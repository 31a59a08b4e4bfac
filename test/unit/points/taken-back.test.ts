import assert from 'node:assert/strict';
import { statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { identifySession } from '../../../core/agents/read';
import { streamWholeHistory } from '../../../core/briefing/document';
import { saveSession } from '../../../core/recording/save-session';
import { writeBriefing } from '../../../core/workflows/briefing';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { ClaudeTranscript } from '../../support/transcripts/claude';
import { codex } from '../../support/transcripts/codex';
import { CopilotTranscript } from '../../support/transcripts/copilot';
import { jsonLines, writeTranscript } from '../../support/transcripts/files';
import { gemini } from '../../support/transcripts/gemini';
import { readTranscript } from '../../support/transcripts/read';
import { vscode } from '../../support/transcripts/vscode';

/** Saves a transcript, and gives the history so far. */
async function saver() {
  const repo = await tempRepo().open();
  return async (path: string, tokens?: number) => {
    const { id } = await saveSession(repo, await identifySession(path), { kind: 'stash' });
    let whole = '';
    for await (const piece of streamWholeHistory(repo, [id])) whole += piece;
    return tokens ? (await writeBriefing(repo, [id], { tokens })).markdown : whole;
  };
}

const rewound = (markdown: string) =>
  [...markdown.matchAll(/\*\*User\*\*.*rewound.*\n```\n(.*)/g)].map(([, text]) => text);

describe('a rewind past several prompts marks just those', () => {
  it('in Claude Code, where a built-in command lies between them', async () => {
    const log = new ClaudeTranscript(tempFolder(), '/shop').turn('a', '1');
    const { tip } = log;
    log.turn('b', '2').prompt('<command-name>/cost</command-name>').turn('c', '3').tip = tip;
    const save = await saver();
    assert.deepEqual(rewound(await save(log.turn('d', '4').path)), ['b', '/cost', 'c']);
    log.tip = tip;
    assert.deepEqual(rewound(await save(log.turn('e', '5').path)), ['b', '/cost', 'c', 'd']);
  });

  it('in Codex', async () => {
    const kept = [codex.header('t1', '/shop'), ...codex.turn('a')];
    const first = writeTranscript(codex.name('t1'), [...kept, ...codex.turn('b'), ...codex.turn('c')]);
    const base = { history_base: { thread_id: 't1', end_byte_offset: Buffer.byteLength(jsonLines(kept)) } };
    const path = join(dirname(first), codex.name('t1_t2'));
    writeFileSync(path, jsonLines([codex.header('t1', '/shop', base), ...codex.turn('d')]));
    assert.deepEqual(rewound(await (await saver())(path)), ['ask b', 'ask c']);
  });

  it('in Copilot CLI, which deletes them', async () => {
    const log = new CopilotTranscript(tempFolder(), '/shop').turn('a', '1');
    const [{ size }, save] = [statSync(log.path), await saver()];
    await save(log.turn('b', '2').turn('c', '3').path);
    truncateSync(log.path, size);
    log.record('session.info', { infoType: 'rewind', message: 'Rewound.' });
    assert.deepEqual(rewound(await save(log.turn('d', '4').path)), ['b', 'c']);
  });

  it("in VS Code's chat", async () => {
    const turns = ['a', 'b', 'c'].flatMap((key, index) => vscode.turn(key, index));
    const path = writeTranscript('chat.jsonl', [vscode.header('s1'), ...turns, ...vscode.turn('d', 1)]);
    assert.deepEqual(rewound(await (await saver())(path)), ['ask b', 'ask c']);
  });
});

describe('an edit that failed or was refused', () => {
  it('is not among the files touched', async () => {
    const log = new ClaudeTranscript(tempFolder(), '/shop').turn('Go', 'Thinking it over. '.repeat(900));
    log.write('made.ts', 'x').result(log.call('Write', { file_path: '/shop/refused.ts' }), 'Rejected', 'Error', true);
    const briefing = await (await saver())(log.path, 2000);
    assert.deepEqual(briefing.match(/\w+\.ts/g), ['made.ts']);
  });

  it('is marked in every format', async () => {
    const change = (id, status) => codex.item('FileChange', id, { status, changes: { a: { type: 'add' } } });
    const write = (id, status) => ({ id, status, name: 'write_file', args: { file_path: 'a' } });
    const invoke = (toolCallId, type) => ({ kind: 'toolInvocationSerialized', toolCallId, isConfirmed: { type } });
    const request = vscode.request('a', { modelState: { value: 1 }, response: [invoke('x', 0), invoke('y', 1)] });
    const calls = { ...gemini.answer('m', 1, ''), toolCalls: [write('x', 'cancelled'), write('y', 'success')] };
    for (const path of [
      new CopilotTranscript(tempFolder(), '/shop').tool('edit', {}, { success: false }).tool('edit', {}, {}).path,
      writeTranscript(codex.name('t1'), [
        codex.header('t1', '/shop'),
        change('x', 'declined'),
        change('y', 'completed'),
      ]),
      writeTranscript('session-1.jsonl', [gemini.header('s1'), calls]),
      writeTranscript('chat.jsonl', [vscode.header('s1', [request])]),
    ]) {
      const results = (await readTranscript(path)).events.filter(({ type }) => type === 'tool_result');
      assert.deepEqual(
        results.map(({ tool }) => tool?.failed),
        [true, undefined],
        path,
      );
    }
  });
});
