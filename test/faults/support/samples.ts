import { readFileSync } from 'node:fs';
import { tempFolder } from '../../support/environment';
import { ClaudeTranscript } from '../../support/transcripts/claude';
import { codex } from '../../support/transcripts/codex';
import { CopilotTranscript } from '../../support/transcripts/copilot';
import { gemini } from '../../support/transcripts/gemini';
import { vscode } from '../../support/transcripts/vscode';

const ID = '0199aaaa-0000-7000-8000-000000000001';

const recordsOf = ({ path }: { path: string }) =>
  readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

const times = <T>(turns: number, turn: (key: string, index: number) => T[]) =>
  Array.from({ length: turns }, (_, index) => turn(`k${index}`, index)).flat();

/** For each format, a file name and the records of a valid transcript with this many turns. */
export const TRANSCRIPTS: Record<string, (turns: number) => { name: string; records: object[] }> = {
  claude(turns) {
    const transcript = new ClaudeTranscript(tempFolder(), '/project', ID);
    for (let turn = 0; turn < turns; turn++) {
      transcript.turn(`ask ${turn}`, 'Looking').bash('npm test', 'failed', 1).edit('a.ts', 'one', 'two');
      if (turn % 10 === 0) transcript.compact('So far');
    }
    return { name: `${ID}.jsonl`, records: recordsOf(transcript) };
  },
  codex: (turns) => ({
    name: codex.name(ID),
    records: [codex.header(ID, '/project'), ...times(turns, (key) => codex.turn(key))],
  }),
  'codex before items': (turns) => ({
    name: codex.name(ID),
    records: [codex.header(ID, '/project', { history_mode: undefined }), ...times(turns, codex.legacyTurn)],
  }),
  gemini: (turns) => ({
    name: 'session-2026-03-01.jsonl',
    records: [
      gemini.header(ID),
      ...times(turns, (key, n) => gemini.turn(key, n * 10)),
      ...gemini.compress('k0', turns * 10),
    ],
  }),
  copilot(turns) {
    const transcript = new CopilotTranscript(tempFolder(), '/project');
    for (let turn = 0; turn < turns; turn++)
      transcript.turn(`ask ${turn}`, 'Looking').tool('bash', { command: 'npm test' }, { result: { content: 'ok' } });
    return { name: 'events.jsonl', records: recordsOf(transcript) };
  },
  vscode: (turns) => ({
    name: `${ID}.jsonl`,
    records: [vscode.header(ID), ...times(turns, (key, n) => vscode.turn(key, n))],
  }),
  jsonl: (turns) => ({
    name: 'chat.jsonl',
    records: times<object>(turns, (key) => [
      { role: 'user', text: `ask ${key}`, timestamp: '2026-03-01T10:00:00Z' },
      { role: 'assistant', content: [{ type: 'text', text: `done ${key}` }] },
      { metric: key, values: [1, 2] },
    ]),
  }),
};

/** A valid manifest of a turn that changed this many files. */
export function manifestOf(files: number) {
  const id = 'a'.repeat(40);
  const file = (_: unknown, n: number) => ({
    path: `${n}.ts`,
    before: id,
    after: null,
    hunks: [[1, 2, 1, 3]],
    lines: ['0a1b2c3d'],
  });
  return {
    ...{ format: 1, kind: 'turn', title: 'Round once', createdAt: '2026-03-01T10:00:00.000Z', events: 2 },
    ...{ parents: [id], resumedFrom: [], branch: 'master', git: { head: id, branch: 'main', checkpoint: id } },
    source: { agent: 'claude', session: ID, position: { offset: 7 } },
    changes: { baseline: id, files: Array.from({ length: files }, file) },
  };
}

/** What means something in a Savepoint. */
export const MARKDOWN = [
  ...[
    '\n',
    '\r\n',
    '\r',
    ' ',
    '\t',
    '`',
    '``',
    '```',
    '\n```text\n',
    '\n~~~\n',
    '\n## ',
    '\n## Markers\n',
    '\n- ',
    '\n  - ',
  ],
  ...[
    '\n- Goal: ',
    '\n1. ',
    ': ',
    ', ',
    '<!--',
    '-->',
    '<',
    '[',
    '](',
    '\\',
    '*',
    'a/',
    'details/',
    'passed: `',
    '\uFEFF',
  ],
  ...['\nSAVEPOINT_V1\n', '\nEND_SAVEPOINT_V1\n', '\nBLOCKERS: ', '\nconstructor: '],
];
