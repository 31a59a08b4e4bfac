import fc from 'fast-check';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { showPoint } from '../../../core/briefing/show';
import { MAX_POINT_BYTES, streamHistory } from '../../../core/points/events';
import { logPoints } from '../../../core/points/log';
import { searchPoints } from '../../../core/points/search';
import { appendPoint } from '../../../core/points/store';
import { writeBriefing } from '../../../core/workflows/briefing';
import { prompt, reply, turn, writeHistory, type PointSketch } from '../../support/history';
import { tempRepo } from '../../support/repo';

async function history(sketches: PointSketch[]) {
  const repo = await tempRepo().open();
  const ids = await writeHistory(repo, sketches);
  return { repo, ids, tips: ids.slice(-1) };
}

async function read(repo, tips) {
  const points = [];
  for await (const point of streamHistory(repo, tips)) points.push(point);
  return points;
}

const turns = (count: number) => Array.from({ length: count }, () => ({}));
const touched = (path: string, edits?: true) =>
  ({ role: 'assistant', type: 'tool_call', text: '', tool: { name: 'File', paths: [path], edits } }) as const;

describe('reading a history', () => {
  it('gives any history with parents first and no Point twice, whatever the clocks said', async () => {
    const repo = await tempRepo().open();
    const node = fc.record({ parents: fc.array(fc.nat(), { maxLength: 3 }), minute: fc.nat(5), tip: fc.boolean() });
    let run = 0;
    const property = fc.asyncProperty(fc.array(node, { minLength: 1, maxLength: 25, size: 'max' }), async (nodes) => {
      const sketches = nodes.map(({ parents, minute }, at) => ({
        parents: at === 0 ? [] : [...new Set(parents.map((parent) => parent % at))],
        minute,
        branch: `run-${run++}`,
      }));
      const ids = await writeHistory(repo, sketches);
      const tips = ids.filter((_, at) => nodes[at]!.tip);
      const reachable = new Set(tips);
      for (let at = ids.length - 1; at >= 0; at--) {
        if (reachable.has(ids[at]!)) sketches[at]!.parents.forEach((parent) => reachable.add(ids[parent]!));
      }
      const seen = new Set();
      for (const { id, parents, events } of await read(repo, tips)) {
        assert.ok(!seen.has(id) && parents.every((parent) => seen.has(parent)));
        assert.equal(events[0].text, turn(ids.indexOf(id))[0]!.text);
        seen.add(id);
      }
      assert.deepEqual(seen, reachable);
    });
    await fc.assert(property, { seed: 4, numRuns: 30 });
  });

  it('lists a history longer than a pipe holds, and any page of it', async () => {
    const { repo, ids } = await history(turns(1500));
    const listed = async (query) => (await logPoints(repo, query)).map(({ id, title }) => [id, title]);
    const expected = ids.map((id, at) => [id, `Turn ${at}`]).reverse();
    assert.deepEqual(await listed({}), expected);
    assert.deepEqual(await listed({ skip: 700, limit: 3 }), expected.slice(700, 703));
    await assert.rejects(logPoints(repo, { from: ['1'.repeat(40)] }), { code: 'git-failed' });
  });

  it('names each damaged or oversized Point and reads the rest', async () => {
    const { repo, ids, tips } = await history([
      {},
      { files: { 'manifest.json': '{' } },
      { files: { 'session.jsonl': 'report\n' } },
      { files: { 'session.jsonl': Buffer.alloc(MAX_POINT_BYTES + 1) } },
      {},
    ]);
    assert.deepEqual(
      (await read(repo, tips)).map(({ events }) => events.length),
      [4, 0, 0, 0, 4],
    );
    for (const tokens of [600, 20_000]) {
      const { markdown, damaged } = await writeBriefing(repo, tips, { tokens });
      assert.equal(damaged.length, 3);
      for (const id of ids.slice(1, 4)) assert.ok(markdown.includes(id.slice(0, 8)));
      assert.match(markdown, /Report 4 now rounds/);
    }
    const { matches, damaged } = await searchPoints(repo, { text: 'report' });
    assert.deepEqual([matches.at(-1)?.point, damaged.length], [ids[0], 2]);
    await assert.rejects(showPoint(repo, ids[2]!), /line 1 of session.jsonl/);
  });
});

describe("a Point's document", () => {
  it("names the agent as people do, and this worktree's files from its root", async () => {
    const repo = await tempRepo().open();
    const [inside, beside] = [join(repo.root, 'cart.js'), join(`${repo.root}-other`, 'tax.js')];
    await writeHistory(repo, [{ events: [touched(inside), touched(beside)] }]);
    const { markdown, events } = await showPoint(repo, 'master');
    assert.match(markdown, / · Claude Code · [^]* · `cart\.js` · /);
    assert.ok(markdown.includes(beside));
    assert.deepEqual(events[0].tool.paths, [inside]);
  });
});

describe('later corrections', () => {
  it('shows a note beside what it corrects, even from another branch', async () => {
    const { repo, ids, tips } = await history([
      { events: [reply('The cache is safe.'), reply('Next.')] },
      ...turns(300),
    ]);
    const note = { id: 'n', role: 'user', type: 'note', text: 'It races.', target: `${ids[0]}:1` } as const;
    await appendPoint(repo, { kind: 'note', title: 'Note', branch: 'side', parents: tips, git: {}, events: [note] });
    for (const { markdown } of [await showPoint(repo, ids[0]!), await showPoint(repo, `${ids[0]}:1`)])
      assert.match(markdown, /The cache is safe\.\s?`+\n\*\*Note\*\* by Test.*\n```\nIt races\./);
    const correction = new RegExp(`correction of ${ids[0]!.slice(0, 8)}:1: It races\\.`);
    assert.match((await writeBriefing(repo, tips, { tokens: 800 })).markdown, correction);
    assert.match(
      (await writeBriefing(repo, ids.slice(0, 1))).markdown,
      /Corrected by the note[^]*The cache is safe[^]*It races/,
    );
  });

  it('marks the turns that a later Point rewound, and no others', async () => {
    const rewind = { id: 'r', role: 'system', type: 'rewind', text: 'Rewound.', undoes: { from: '1-0' } } as const;
    const { repo, ids, tips } = await history([...turns(2), { events: [rewind, prompt('Try again.')] }]);
    const marks = async (id) => (await showPoint(repo, id)).events.map(({ rewound }) => rewound === true);
    assert.deepEqual(await Promise.all(ids.map(marks)), [Array(4).fill(false), Array(4).fill(true), [false, false]]);
    const { markdown } = await writeBriefing(repo, tips, { tokens: 700 });
    assert.deepEqual(markdown.match(/(?<=User: ).*(?=\n {2}Rewound)/g), [turn(1)[0]!.text]);
    assert.doesNotMatch(markdown, /Report 1 now/);
  });
});

describe('search', () => {
  it('takes text literally and in any case, however the file spells it', async () => {
    const escaped = `${JSON.stringify({ id: 'e', ...prompt('CAF?') }).replace('?', '\\u00c9')}\n`;
    const { repo } = await history([
      {
        events: [prompt('Is "a.*b" in C:\\Temp?'), reply('axxb'), reply(`${'x '.repeat(900)}Café${' y'.repeat(900)}`)],
      },
      { files: { 'session.jsonl': escaped } },
    ]);
    const found = async (text) => (await searchPoints(repo, { text })).matches.map((match) => match.text);
    assert.deepEqual(await found('"A.*B" in c:\\t'), ['Is "a.*b" in C:\\Temp?']);
    assert.deepEqual(await found('café'), ['CAFÉ', `…${'x '.repeat(40)}Café${' y'.repeat(40)}…`]);
    assert.deepEqual(await found('assistant'), []);
    await assert.rejects(found(' '), { code: 'invalid-argument' });
  });

  it('pages through every branch newest first, each event once', async () => {
    const shared = { id: 'shared', ...prompt('Round it.') };
    const { repo, ids } = await history([{}, { events: [shared], branch: 'side' }, { events: [shared], parents: [0] }]);
    const page = async (offset) => {
      const { matches, more } = await searchPoints(repo, { text: 'round', limit: 2, offset });
      return [...matches.map(({ address }) => address), more];
    };
    assert.deepEqual(await page(0), [`${ids[2]}:1`, `${ids[0]}:4`, true]);
    assert.deepEqual(await page(2), [`${ids[0]}:1`, false]);
  });
});
