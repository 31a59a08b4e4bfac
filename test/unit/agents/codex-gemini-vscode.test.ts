import assert from 'node:assert/strict';
import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identifySession } from '../../../core/agents/read';
import { tempFolder } from '../../support/environment';
import { codex } from '../../support/transcripts/codex';
import { writeTranscript } from '../../support/transcripts/files';
import { gemini } from '../../support/transcripts/gemini';
import { readTranscript } from '../../support/transcripts/read';
import { vscode } from '../../support/transcripts/vscode';

const keys = ['a', 'b', 'c', 'd', 'e', 'f'];
const BUILT = {
  Codex: [codex.header('t1', '/shop'), ...keys.flatMap((key) => codex.turn(key))],
  'older Codex': [codex.header('t1', '/shop', { history_mode: undefined }), ...keys.flatMap(codex.legacyTurn)],
  'Gemini CLI': [
    gemini.header('s1'),
    ...keys.flatMap((key, n) => [...gemini.turn(key, n * 10), ...(n % 2 ? gemini.compress(key, n * 10 + 10) : [])]),
  ],
  'VS Code': [vscode.header('s1'), ...keys.flatMap((key, n) => vscode.turn(key, n % 4))],
};

function randomFrom(seed) {
  return (below) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
}

async function assertSameWhenGrowing(path, seeds) {
  const bytes = readFileSync(path);
  const once = await readTranscript(path);
  for (let seed = 1; seed <= seeds; seed++) {
    const random = randomFrom(seed);
    const events = [];
    let position;
    writeFileSync(path, '');
    for (let at = 0; at < bytes.length;) {
      appendFileSync(path, bytes.subarray(at, (at += 1 + random(bytes.length / (seed * 8)))));
      const read = await readTranscript(once.session, position);
      const known = new Set(read.tally.restarted ? events.map(({ id }) => id) : []);
      events.push(...read.events.filter(({ id }) => !known.has(id)));
      position = read.position;
    }
    assert.deepEqual(events, once.events, `seed ${seed}`);
  }
}

const ODD = [null, 0, -1, 1e308, true, '', '__proto__', 'constructor', '../x', [], [null], [[]], {}, { toString: 1 }];
function damage(value, random) {
  if (random(12) === 0) return ODD[random(ODD.length)];
  if (Array.isArray(value)) return value.map((each) => damage(each, random));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, damage(each, random)]));
}

async function assertSurvivesDamage(path, seeds) {
  const [first, ...rest] = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const { session, position } = await readTranscript(path);
  for (let seed = 1; seed <= seeds; seed++) {
    const random = randomFrom(seed);
    const records = [seed % 3 ? first : damage(first, random), ...rest.map((record) => damage(record, random))];
    const damaged = { ...session, path: writeTranscript('damaged.jsonl', records) };
    for (const event of (await readTranscript(damaged, damage(position, random))).events) {
      const { id, text, at = '', tool: { name = '', command = '', paths = [] } = {} } = event;
      assert.ok(
        [id, text, at, name, command, ...paths].every((each) => typeof each === 'string'),
        `seed ${seed}`,
      );
    }
  }
}

describe('Built transcripts', () => {
  for (const [name, records] of Object.entries(BUILT)) {
    it(`${name}: reading at any byte boundaries gives the events of one read`, async () => {
      const path = writeTranscript('built.jsonl', records);
      const { events } = await readTranscript(path);
      assert.equal(events.filter(({ type }) => type !== 'summary' && type !== 'rewind').length, keys.length * 4);
      await assertSameWhenGrowing(path, 8);
    });
    it(`${name}: no damaged record or position stops a read`, () =>
      assertSurvivesDamage(writeTranscript('built.jsonl', records), 60));
  }
});

const SHOP = ['Add a 10% discount', 'Now write the notes', 'Delegate to a helper'];
const TUI = ['Say alpha', 'Say beta', 'Say gamma', 'Run the slow job', 'Continue after compaction'];
const POMODORO = ['Build a simple Pomodoro', 'add smooth transitions', 'add a Pause/Resume'];
const TRIMMED = '[trimmed for fixture]';
const times = (count, value) => Array(count).fill(value);

/** By the end of the file's name: how the prompts and the last answer begin, the exit codes, and the edited files. */
const FACTS = {
  '33ccd52f93eb.jsonl': [[...SHOP, TUI[4]], 'FINAL-AFTER-COMPACT', [0, 3, 0, 0], ['cart.js']],
  '65975af7b6ff.jsonl': [[...SHOP, 'Try another approach'], 'FINAL-FORK', [0, 3, 0, 0], ['cart.js']],
  'e9e7930f2dc1.jsonl': [['Discount with direct tools'], 'FINAL-ONE', [0, 3], ['cart.js']],
  'c9ff7650f4a8.jsonl': [TUI.slice(0, 2), 'FINAL-BETA', [], []],
  '4cd79ef7aec2.jsonl': [TUI, 'FINAL-AFTER-COMPACT', [0], []],
  'codex/agentsessions-small.jsonl': [['List the files', TRIMMED, TRIMMED], TRIMMED, [], ['a.txt']],
  'codemie-019e1695.jsonl': [
    ['analyze', 'there is a need', 'use app tools'],
    'I couldn’t directly',
    { 0: 34, 1: 1 },
    [],
  ],
  'pomodoro.jsonl': [POMODORO, 'Added a dedicated pause', times(13, 0), ['index.html', 'styles.css', 'script.js']],
  '7fd607b1.jsonl': [SHOP, 'FINAL-THREE', [0, 3, 0, 0], ['cart.js']],
  '4d06ac5f.jsonl': [[...SHOP.slice(1), 'Try another approach'], 'FINAL-FORK', [0, 3, 0], ['cart.js']],
  'fe7d4a42.jsonl': [TUI, 'FINAL-AFTER-COMPACT', [], []],
  'ee0c9ca6.jsonl': [['Say hello'], 'FINAL-HELLO', [], []],
  'agentsessions-v040.jsonl': [['Say hello and list files.'], 'Hello! I listed', [0], []],
  'pomodoro.json': [
    [...POMODORO, 'Anything else', 'Add a visual progress'],
    'My apologies',
    [],
    ['index.html', 'style.css', 'script.js'],
  ],
  'gitai-multiline.jsonl': [['Add a joke', 'follow up message'], 'The joke about', [], ['jokes.csv']],
  'gitai-simple.json': [
    ['What can you help', 'Change Bonjour', 'Search for any'],
    'I found one more',
    [],
    ['index.ts'],
  ],
};

describe('Real transcripts of Codex, Gemini CLI and VS Code', () => {
  if (!process.env.CAIRN_CORPUS) {
    it.skip('needs CAIRN_CORPUS');
    return;
  }
  const corpus = join(process.env.CAIRN_CORPUS, 'agents');
  const names = readdirSync(corpus, { recursive: true }).map((name) => name.replaceAll('\\', '/'));
  const named = (end) => names.find((name) => name.endsWith(end));

  it("refuses a subagent's file as a Session of its own", async () => {
    for (const end of ['4295c0b39c13.jsonl', '6fa928445a08.jsonl'])
      await assert.rejects(identifySession(join(corpus, named(end))), { code: 'subagent-transcript' });
  });

  it('links each fork to its parent, and shares the ids of their common events', async () => {
    for (const ends of [
      ['33ccd52f93eb.jsonl', '65975af7b6ff.jsonl'],
      ['7fd607b1.jsonl', '4d06ac5f.jsonl'],
    ]) {
      const [parent, fork] = await Promise.all(ends.map((end) => readTranscript(join(corpus, named(end)))));
      const own = fork.events.filter(
        ({ id, role }) => role !== 'system' && !parent.events.some((each) => each.id === id),
      );
      assert.equal(fork.session.forkedFrom, parent.session.id);
      assert.deepEqual(
        own.map(({ text }) => text),
        ['Try another approach', 'FINAL-FORK: another approach.'],
      );
    }
  });

  for (const [end, [prompts, answer, codes, edited]] of Object.entries(FACTS)) {
    it(`imports ${end}`, async () => {
      const { events, tally } = await readTranscript(join(corpus, named(end)));
      const asked = events.filter(({ role }) => role === 'user');
      assert.deepEqual(
        asked.map(({ text }, index) => text.slice(0, prompts[index]?.length)),
        prompts,
      );
      const answers = events
        .filter(({ role, type }) => role === 'assistant' && type === 'message')
        .map(({ text }) => text);
      assert.equal(answers.at(-1).slice(0, answer.length), answer);
      const real = answers.filter((text) => text !== TRIMMED).map((text) => text.split('\n')[0]);
      assert.deepEqual(real, [...new Set(real)]);
      const exits = events.flatMap(({ tool }) => tool?.exitCode ?? []);
      if (Array.isArray(codes)) assert.deepEqual(exits, codes);
      else
        assert.deepEqual(
          exits.sort(),
          Object.entries(codes).flatMap(([code, count]) => times(count, Number(code))),
        );
      const paths = events.flatMap(({ tool }) => (tool?.edits ? tool.paths : []));
      assert.deepEqual([...new Set(paths.map((path) => path.split('/').pop()))], edited);
      assert.doesNotMatch(
        JSON.stringify(events),
        /HIDDEN-REASONING|INJECTED-CONTEXT|<(?:environment|session)_context>/,
      );
      assert.deepEqual([tally.unreadable, tally.unknown], [0, {}]);
    });
    if (end.endsWith('.json')) continue;
    it(`reads ${end} as it grows, and when it is damaged`, async () => {
      const [copy, folder] = [tempFolder('corpus'), named(end).split('/').slice(0, 2).join('/')];
      cpSync(join(corpus, folder), join(copy, folder), { recursive: true });
      const path = join(copy, named(end));
      await assertSurvivesDamage(path, 10);
      // This sampler of record kinds gives most of its calls one and the same id.
      if (!end.includes('agentsessions-small')) await assertSameWhenGrowing(path, 4);
    });
  }
});
