import assert from 'node:assert/strict';
import { openReader, pointDocument, readEventText, readHindsight, readPage } from '../../../core/workflows/reader/read';
import { renderPage } from '../../../extension/graph/reader-markdown';
import { prompt, ran, reply, writeHistory, type PointSketch } from '../../support/history';
import { tempRepo } from '../../support/repo';

async function history(...sketches: PointSketch[]) {
  const repo = await tempRepo({ 'app.js': 'one' }).open();
  return { repo, ids: await writeHistory(repo, sketches) };
}

async function pageOf(events) {
  const { repo, ids } = await history({ events });
  return (await openReader(repo, ids[0])).page;
}

const edit = (path) =>
  ({ role: 'assistant', type: 'tool_call', text: '', tool: { name: 'Edit', paths: [path], edits: true } }) as const;

describe('the reader model', () => {
  it('joins parallel calls with their results, and keeps a result whose call is in another Point', async () => {
    const [lint, test] = [ran('npm run lint', 0, 'clean'), ran('npm test', 1, '\u001b[31mone\ntwo')];
    const { rows } = await pageOf([ran('ls', 0, 'app.js')[1], lint[0], test[0], test[1], lint[1]]);
    assert.deepEqual(
      rows.map((row) => row.kind === 'tool' && [row.call?.line, row.result?.line, row.outcome, row.exitCode]),
      [
        [undefined, 1, 'app.js', 0],
        [2, 5, 'clean', 0],
        [3, 4, '2 lines', 1],
      ],
    );
    assert.equal(rows[2].kind === 'tool' && rows[2].result.text, 'one\ntwo');
  });

  it('finds the page of an event, also inside a subagent', async () => {
    const steps = Array.from({ length: 100 }, (_, at) => reply(`Step ${at}`));
    const { repo, ids } = await history({ events: [...steps, ...steps.map((step) => ({ ...step, subagent: 'a' }))] });
    const { page } = await openReader(repo, ids[0], 170);
    assert.deepEqual([page.index, page.count, page.rows.length, page.rows.at(-1).kind], [3, 4, 11, 'subagent']);
    const nested = await readPage(repo, ids[0], { subagent: 'a', event: 170 });
    assert.ok(nested.rows.some((row) => row.kind === 'event' && row.event.line === 170));
  });

  it('cuts a long text, and gives all of it on request', async () => {
    const text = 'x'.repeat(1_000_000);
    const { repo, ids } = await history({ events: [reply(text)] });
    const [row] = (await openReader(repo, ids[0])).page.rows;
    assert.deepEqual(row.kind === 'event' && [row.event.text.length, row.event.rest], [20_000, 980_000]);
    assert.equal(await readEventText(repo, ids[0], 1), text);
  });

  it("gives paths from the worktree, also a teammate's, and says which files are gone", async () => {
    const repo = await tempRepo({ 'app.js': 'one' }).open();
    const gone = '1'.repeat(40);
    const files = [{ path: 'src/a.js', before: null, after: gone, hunks: [[0, 0, 1, 3]], lines: [] }];
    const paths = [`${repo.root}/app.js`, '/their/shop/src/a.js', `/backup${repo.root}/app.js`];
    const changes = { baseline: gone, files } as PointSketch['manifest']['changes'];
    const [id] = await writeHistory(repo, [{ events: paths.map(edit), manifest: { changes } }]);
    const point = await openReader(repo, id);
    assert.deepEqual(
      point.page.rows.map((row) => row.kind === 'tool' && row.subject),
      ['app.js', 'src/a.js', paths[2]],
    );
    assert.deepEqual(point.files, [{ path: 'src/a.js', change: 'added', added: 3, removed: 0, available: false }]);
    assert.equal(point.filesMissing, true);
  });

  it("gives a handoff's latest request a part of its own", async () => {
    const text = 'Goal: Ship\nLatest request: Add a test\nCurrent state: Done\nNext action: Tag it';
    const { repo, ids } = await history({
      events: [{ role: 'system', type: 'handoff', text }],
      manifest: { kind: 'savepoint' },
    });
    assert.deepEqual((await openReader(repo, ids[0])).handoff.parts, [
      { label: 'Goal', text: 'Ship' },
      { label: 'Latest request', text: 'Add a test' },
      { label: 'Current state', text: 'Done' },
      { label: 'Next action', text: 'Tag it' },
    ]);
  });

  it('keeps the end of a very long path, and tells a call that failed', async () => {
    const call = edit(`${'folder/'.repeat(400)}cart.js`);
    const { rows } = await pageOf([
      call,
      { ...call, role: 'tool', type: 'tool_result', tool: { ...call.tool, failed: true } },
      call,
    ]);
    const tools = rows.filter((row) => row.kind === 'tool');
    assert.match(tools[0].subject, /^folder\/.{73}….{111}\/cart\.js$/);
    assert.deepEqual(
      tools.map(({ failed }) => failed),
      [true, false],
    );
  });

  it('shows a stash without a prompt as the turns that it accepts, and none that were accepted before', async () => {
    const turn = (title) =>
      ({ manifest: { kind: 'turn', title }, events: [prompt(`${title}, please`)] }) as PointSketch;
    const { repo, ids } = await history(
      turn('Earlier'),
      { manifest: { kind: 'note', source: null } },
      { ...turn('First'), parents: [0] },
      turn('Second'),
      { parents: [1, 3], manifest: { title: 'Claude Code Session session-' }, events: [] },
      turn('Third'),
      { events: [prompt('A prompt of its own')] },
    );
    const stash = await openReader(repo, ids[4]);
    assert.deepEqual([stash.title, stash.accepts.map(({ id }) => id)], ['First', [ids[2], ids[3]]]);
    assert.deepEqual((await pointDocument(repo, ids[4])).match(/\w+, please/g), ['First, please', 'Second, please']);
    assert.deepEqual((await openReader(repo, ids[6])).accepts, []);
  });

  it('says why a damaged Point has no events', async () => {
    const { repo, ids } = await history({ files: { 'session.jsonl': 'nonsense\n' } });
    assert.match((await openReader(repo, ids[0])).damage, /line 1 of session.jsonl is not an event/);
  });

  it('learns from a later Point that a turn was rewound', async () => {
    const { repo, ids } = await history(
      { events: [prompt('Keep this'), prompt('Undo this'), reply('Done')] },
      { events: [{ role: 'system', type: 'rewind', text: 'Went back', undoes: { prompts: 1 } }] },
    );
    assert.deepEqual((await readHindsight(repo, ids[0])).rewound, [2, 3]);
  });
});

describe("the reader's Markdown", () => {
  it('keeps raw HTML as text', async () => {
    const { html } = renderPage(await pageOf([reply('<pre><img src=x> **bold**</pre>')]));
    assert.equal(html[1], '<p>&lt;pre&gt;&lt;img src=x&gt; <strong>bold</strong>&lt;/pre&gt;</p>\n');
  });

  it('leaves what a person wrote as typed, but for its fenced code', async () => {
    const typed = '# Fix __init__ &amp; <b>\n  - a * b * c\n```py\npass\n```\n\n[a](b)\n```\nnever closed';
    const { html } = renderPage(await pageOf([prompt(typed), { ...prompt('__init__'), type: 'note' }]));
    assert.deepEqual(html, {
      1: [
        '<p># Fix __init__ &amp;amp; &lt;b>\n  - a * b * c</p>\n',
        '<pre><code><span class="hljs-keyword">pass</span>\n</code></pre>\n',
        '<p>[a](b)\n```\nnever closed</p>\n',
      ].join(''),
      2: '<p>__init__</p>\n',
    });
  });

  it('colours code in a language that it knows, and keeps it text', async () => {
    const fenced = (label) => reply(`\`\`\`${label}\nreturn '<b>';\n\`\`\``);
    const { html } = renderPage(await pageOf([fenced('js title=a.js'), fenced('cobol'), fenced('constructor')]));
    assert.equal(
      html[1],
      '<pre><code><span class="hljs-keyword">return</span> <span class="hljs-string">&#x27;&lt;b&gt;&#x27;</span>;\n</code></pre>\n',
    );
    for (const line of [2, 3]) assert.match(html[line], /^<pre><code [^>]+>return &#39;&lt;b&gt;&#39;;\n<\/code>/);
  });

  it('still formats a page with more code than it colours', async () => {
    const block = reply(`\`\`\`json\n${`[1,2,3,4]${' '.repeat(30)}\n`.repeat(250)}\`\`\``);
    const { html } = renderPage(await pageOf([block, block, reply('*fine*')]));
    assert.deepEqual(
      Object.values(html).map((message) => message.includes('hljs-number')),
      [true, false, false],
    );
  });

  it('gives up on text that is too deep or that multiplies, and formats the next message', async () => {
    const table = `${'|a'.repeat(2000)}\n${'|-'.repeat(2000)}\n${'a\n'.repeat(5000)}`;
    const { html } = renderPage(await pageOf([reply('>'.repeat(19_000)), reply(table), reply('*fine*')]));
    assert.deepEqual(html, { 3: '<p><em>fine</em></p>\n' });
  });
});
