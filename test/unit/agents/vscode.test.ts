import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { findSessions, formatWarning } from '../../../core/agents/read';
import { pathOf } from '../../../core/agents/vscode/parser';
import { storageFolders } from '../../../core/agents/vscode/storage';
import { shortHash } from '../../../core/platform/hash';
import { tempFolder } from '../../support/environment';
import { skipBecause } from '../../support/skip';
import { jsonLines, writeTranscript } from '../../support/transcripts/files';
import { outline, readTranscript } from '../../support/transcripts/read';
import { vscode } from '../../support/transcripts/vscode';

const read = (records, position?) => readTranscript(writeTranscript('chat.jsonl', records), position);
const said = (events) => outline(events.filter(({ tool }) => !tool));

describe('VS Code chats', () => {
  const log = [vscode.header('s1'), ...vscode.turn('a', 0)];

  it('tells a response once it has ended', async () => {
    const growing = await read(log.slice(0, -2));
    assert.deepEqual(outline(growing.events), ['user: ask a']);
    const { events, tally } = await read(log, growing.position);
    assert.deepEqual(outline(events), [
      'tool_call: command: npm run lint',
      'tool_result: lint: 1 problem',
      'assistant: done a 🪨',
    ]);
    assert.deepEqual([events[1].tool.command, events[1].tool.exitCode, tally.restarted], ['npm run lint', 3, false]);
  });

  it('reads on after the log was rewritten', async () => {
    const done = (key) => vscode.request(key, { modelState: { value: 1 }, response: [{ value: 'done' }] });
    const { position } = await read([vscode.header('s1'), { kind: 2, k: ['requests'], v: [done('a')] }]);
    const { events } = await read([vscode.header('s1', [done('a'), done('b')])], position);
    assert.deepEqual(outline(events), ['user: ask b', 'assistant: done']);
  });

  describe('read from where they left off', () => {
    const padding = { kind: 1, k: ['inputState'], v: 'x'.repeat(70_000) };
    const long = [log[0], padding, ...log.slice(1), padding, ...vscode.turn('b', 1), ...vscode.turn('c', 2)];
    const later = async (records) => read([...long, ...records], (await read(long)).position);

    it('leaves the earlier requests unread', async () => {
      let { position } = await read(long);
      const records = [...long];
      for (const [index, key] of ['d', 'e'].entries()) {
        records.push({ kind: 1, k: ['requests', 0, 'vote'], v: 1 }, ...vscode.turn(key, 3 + index));
        // Between the two ends that are checked. A replay of it would miss the first request.
        const spoilt = jsonLines(records).replace('"requestId":"request-a"', '?'.repeat(23));
        const next = await read(spoilt, position);
        assert.deepEqual(said(next.events), [`user: ask ${key}`, `assistant: done ${key} 🪨`]);
        assert.deepEqual(next.tally, { unreadable: 0, unknown: {}, restarted: false });
        position = next.position;
      }
    });

    it('labels a rewind to an earlier request', async () => {
      const { events, tally } = await later(vscode.turn('d', 1));
      assert.deepEqual([events[0].undoes, events[1].text, tally.restarted], [{ from: 'request-b' }, 'ask d', false]);
    });

    it('finds a summary that an earlier request gains', async () => {
      const v = { metadata: { summary: { text: 'So far' } } };
      const { events, tally } = await later([{ kind: 1, k: ['requests', 0, 'result'], v }]);
      assert.deepEqual([outline(events).includes('summary: So far'), tally.restarted], [true, true]);
    });

    it('goes on from a position of version 0.1.0', async () => {
      const ids = (await read(log)).events.map(({ id }) => id);
      const position = { count: ids.length, check: shortHash(JSON.stringify(ids)) };
      const next = await read([...log, ...vscode.turn('b', 1)], position);
      assert.deepEqual([said(next.events), next.tally.restarted], [['user: ask b', 'assistant: done b 🪨'], false]);
      assert.deepEqual((await read([...log, ...vscode.turn('b', 1)], next.position)).events, []);
    });
  });

  it('keeps a request that was taken back, and labels the rewind', async () => {
    assert.deepEqual(said((await read([...log, ...vscode.turn('b', 0)])).events), [
      'user: ask a',
      'assistant: done a 🪨',
      'rewind: Rewound to an earlier prompt.',
      'user: ask b',
      'assistant: done b 🪨',
    ]);
  });

  it('names an edited file when only the edit itself is recorded', async () => {
    const response = [{ kind: 'textEditGroup', uri: { path: '/c:/shop/a.ts' }, edits: [[{ text: 'one' }]] }];
    const { events } = await read([vscode.header('s1', [vscode.request('a', { modelState: { value: 1 }, response })])]);
    assert.deepEqual([events[1].text, events[1].tool.paths, events[1].tool.edits], ['one', ['c:/shop/a.ts'], true]);
  });

  it('counts mutations that aim at a prototype or far past a list', async () => {
    const paths = [[0, '__proto__', 'polluted'], [0, 'constructor', 'prototype', 'polluted'], ['length'], [4e9]];
    const { events, tally } = await read([
      ...log,
      ...paths.map((path) => ({ kind: 1, k: ['requests', ...path], v: 1 })),
    ]);
    assert.deepEqual([events.length, tally.unreadable, 'polluted' in {}], [4, 4, false]);
  });

  it('finds chats by the folders of their workspace', async () => {
    const [storage, folder] = [tempFolder('storage'), tempFolder('projects')];
    const root = join(folder, 'a b');
    const uri = (path) => pathToFileURL(path).href;
    const multi = writeTranscript(
      'all.code-workspace',
      '{ // both\n"folders": [{"path": "a-b"}, {"path": "a b"},] }',
      folder,
    );
    const workspaces = {
      single: { folder: uri(root) },
      remote: { folder: uri(root).replace('file://', 'vscode-remote://wsl%2Bdebian') },
      multi: { workspace: uri(multi) },
      other: { folder: uri(join(folder, 'a-b')) },
    };
    for (const [id, workspace] of Object.entries(workspaces)) {
      writeTranscript(`${id}/workspace.json`, JSON.stringify(workspace), storage);
      writeTranscript(`${id}/chatSessions/${id}.jsonl`, [vscode.header(id), ...vscode.turn('a', 0)], storage);
    }
    const { sessions } = await findSessions({ root, workspaceStorage: [storage] });
    assert.deepEqual(sessions.map(({ id }) => id).sort(), ['multi', 'remote', 'single']);
  });

  it("under WSL, finds this distribution's chats on the Windows side, and no others", async function () {
    if (process.platform !== 'linux') skipBecause(this, 'WSL is Linux');
    const [windows, root] = [tempFolder('windows'), process.cwd()];
    const storage = join(windows, 'AppData/Roaming/Code/User/workspaceStorage');
    const folders = {
      ours: `vscode-remote://wsl%2Bubuntu${root}`,
      debian: `vscode-remote://wsl%2Bdebian${root}`,
      ssh: `vscode-remote://ssh-remote%2Bbuild${root}`,
      local: 'file:///c%3A/src/app',
    };
    for (const [id, folder] of Object.entries(folders)) {
      writeTranscript(`${id}/workspace.json`, JSON.stringify({ folder }), storage);
      writeTranscript(`${id}/chatSessions/${id}.jsonl`, [vscode.header(id), ...vscode.turn('a', 0)], storage);
    }
    const { PATH } = process.env;
    process.env.PATH += `:${windows}/AppData/Local/Microsoft/WindowsApps`;
    process.env.WSL_DISTRO_NAME = 'Ubuntu';
    const { sessions } = await findSessions({ root }).finally(() => {
      process.env.PATH = PATH;
      delete process.env.WSL_DISTRO_NAME;
    });
    assert.deepEqual(
      sessions.map(({ id }) => id),
      ['ours'],
    );
  });

  it('names a remote file as its own machine does', () => {
    assert.equal(pathOf({ scheme: 'vscode-remote', path: '/home/a.js', fsPath: '\\home\\a.js' }), '/home/a.js');
  });

  it('knows where editors keep chats on each system', () => {
    const expected = {
      linux: ['.config/Code - Insiders', '.local/share/code-server', '.vscode-server/data'],
      darwin: ['Library/Application Support/Cursor'],
      win32: ['AppData/Roaming/VSCodium'],
    };
    for (const [platform, folders] of Object.entries(expected)) {
      for (const folder of folders)
        assert.ok(storageFolders(platform, {}, '/h').includes(join('/h', folder, 'User/workspaceStorage')), folder);
    }
  });

  it('names the version that wrote unknown parts', async () => {
    const request = vscode.request('a', { modelState: { value: 1 }, response: [{ kind: 'speech' }] });
    const { session, tally } = await read([vscode.header('s1', [request])]);
    assert.match(formatWarning(session, tally, 1), /^VS Code chat 0\.37\.1 .*speech/);
  });
});
