import assert from 'node:assert/strict';
import { appendPoint } from '../../core/points/store';
import { eventually } from '../support/editor/eventually';
import { openReaderOn, type ReaderView } from '../support/editor/reader';
import { prompt, ran, reply, writeHistory, type PointSketch } from '../support/history';
import { tempRepo } from '../support/repo';
import { copyOf } from './fixtures';

describe('the reader', () => {
  let view: ReaderView;
  let repo;
  let ids: string[];
  let commit: string;

  before(async () => {
    repo = tempRepo({ 'src/cart.js': 'const total = 1;\n' });
    const before = repo.git('rev-parse', 'HEAD:src/cart.js');
    commit = repo.commit({ 'src/cart.js': 'const total = 2;\n' }, 'Double the total');
    const file = { path: 'src/cart.js', before, after: repo.git('rev-parse', 'HEAD:src/cart.js'), lines: [] };
    const changes = (each) => ({ baseline: commit, files: [{ ...each, hunks: [[1, 1, 1, 1]] }] });
    const edit = { name: 'Edit', callId: 'edit', paths: [repo.path('src/cart.js')], edits: true } as const;
    const deep = { ...edit, paths: [repo.path(`${'packages/enclosures/'.repeat(4)}burrow.py`)] };
    const steps = (count) => Array.from({ length: count }, (_, at) => reply(`Step ${at + 1}`));
    const sketches = [
      {
        manifest: { title: 'A turn', changes: changes(file) },
        events: [
          prompt('Double the total. The key is [redacted].'),
          ...ran('npm test', 1, 'expected 2\nreceived 1'),
          { role: 'assistant', type: 'tool_call', text: 'old_string: = 1\nnew_string: = 2', tool: edit },
          { role: 'system', type: 'message', text: 'Check the receipts', subagent: 'a' },
          { ...reply('Receipts are fine'), subagent: 'a' },
          reply('It is **doubled** now:\n\n```js\nconst total = 2;\n```\n\n```js\nuse([redacted], 1);\n```'),
          prompt('Triple it'),
          { role: 'system', type: 'rewind', text: 'Went back one prompt.', undoes: { prompts: 1 } },
          { role: 'system', type: 'summary', text: 'The total was doubled.' },
        ],
      },
      {
        manifest: { title: 'A long one' },
        events: [
          ...steps(4000),
          ...[...steps(100), ...ran('make', 0, `${'compiling\n'.repeat(90_000)}a needle\n`)].map((event) => ({
            ...event,
            subagent: 'b',
          })),
          ...steps(898),
        ],
      },
      { manifest: { title: 'Pruned', changes: changes({ ...file, after: '1'.repeat(commit.length) }) } },
      { manifest: { title: 'Committed', kind: 'commit', git: { commit } } },
      {
        manifest: { title: 'Handed off', kind: 'savepoint' },
        events: [{ role: 'system', type: 'handoff', text: 'Goal: Ship\nCurrent state: Done\nNext action: Tag it' }],
        files: { 'savepoint/SAVEPOINT.md': '# The whole handoff\n' },
      },
      {
        manifest: { title: 'Mend the burrow', kind: 'turn' },
        events: [
          { ...prompt('Mend __init__:\n  # keep a * b * c\n```py\nreturn 1\n```'), at: '2024-03-15T12:00:00Z' },
          { role: 'assistant', type: 'tool_call', text: 'old_string: a', tool: deep, at: new Date().toISOString() },
          { role: 'tool', type: 'tool_result', text: 'String to replace not found', tool: { ...deep, failed: true } },
          reply('I fed the **wombat** instead.'),
        ],
      },
      { manifest: { title: 'Try again', kind: 'turn' }, events: [prompt('Try again'), reply('It holds now.')] },
      { manifest: { title: 'Burrow mended' }, events: [] },
      { manifest: { title: 'Broken' }, files: { 'session.jsonl': 'nonsense\n' } },
    ];
    ids = await writeHistory(await repo.open(), sketches as PointSketch[]);
  });

  async function read(title: string, { root } = repo) {
    view = await openReaderOn(root);
    await view.select(title);
    return view;
  }

  async function unfoldTests() {
    await view.reader.getByRole('button', { name: 'Bash npm test 2 lines exit 1' }).click();
    await view.event(3).getByText('received 1').waitFor();
  }

  const backToGraph = () => view.workbench.runCommand('Cairn: Show Graph');

  it('shows the conversation, with tool calls and subagents folded', async () => {
    const { reader, event } = await read('A turn');
    assert.equal(await event(1).locator('.redacted').innerText(), '[redacted]');
    assert.deepEqual(await event(7).locator('pre code').allInnerTexts(), [
      'const total = 2;\n',
      'use([redacted], 1);\n',
    ]);
    assert.equal(await event(7).locator('.hljs-keyword').innerText(), 'const');
    assert.equal(await event(7).locator('pre .redacted').innerText(), '[redacted]');
    await reader.getByRole('button', { name: 'Edit src/cart.js', exact: true }).waitFor();
    await event(8).getByText('Rewound').waitFor();
    await event(10).getByText('Summary by the agent').waitFor();
    assert.equal(await reader.getByText(/received 1|Receipts are fine/).count(), 0);
    await unfoldTests();
    await reader.getByRole('button', { name: /Subagent Check the receipts/ }).click();
    await reader.locator('.subagent').getByText('Receipts are fine').waitFor();
  });

  it('shows a prompt as typed, and the date of a message from another day', async () => {
    const { event, reader } = await read('Mend the burrow');
    assert.equal(await event(1).locator('.said p').innerText(), 'Mend __init__:\n  # keep a * b * c');
    assert.equal(await event(1).locator('pre .hljs-keyword').innerText(), 'return');
    const [then, today] = await reader.locator('time').allInnerTexts();
    assert.match(then, /^Mar 1\d, 2024, \d+:\d\d/);
    assert.match(today, /^\d+:\d\d/);
  });

  it("keeps a file's name in sight in a tool's row, and marks a failure", async () => {
    const { event, workbench } = await read('Mend the burrow');
    const isCut = (part) =>
      event(2)
        .locator(part)
        .evaluate((each) => each.scrollWidth > each.clientWidth);
    assert.match(await event(2).locator('.path').textContent(), /^packages\/.*\/burrow\.py$/);
    assert.deepEqual([await isCut('.path-folder'), await isCut('.path-name')], [true, false]);
    assert.equal((await event(2).locator('.exit.failed').innerText()).trim(), 'failed');
    await workbench.screenshot('reader-failure');
  });

  it('finds and marks a phrase that runs through emphasis', async () => {
    await read('A turn');
    await view.find('the wombat');
    const marks = view.reader.locator('[aria-current][data-line="4"] mark');
    await eventually(async () => assert.deepEqual(await marks.allTextContents(), ['the ', 'wombat']));
  });

  it('shows the turns that a stash accepts, each with its own addresses', async () => {
    const { reader, workbench } = await read('Burrow mended');
    const turns = reader.getByRole('region', { name: 'Accepted turn' });
    await turns.first().getByText('I fed the').waitFor();
    await workbench.contextMenu(turns.last().getByText('It holds now.'), 'Copy Address');
    await eventually(async () => assert.equal(await workbench.clipboard(), `${ids[6]}:2`));
    await workbench.screenshot('reader-accepted');
    await turns.getByRole('button', { name: 'Try again' }).click();
    await reader.getByRole('heading', { name: 'Try again', level: 2 }).waitFor();
  });

  it('opens at what Search Points found, and a quick Enter waits for the text as it is now', async () => {
    const { reader, workbench } = await read('A turn');
    const input = workbench.quickInput.locator('input[type=text]');
    await view.find('Receipts');
    await reader.locator('mark').first().waitFor();
    await workbench.runCommand('Cairn: Search Points…');
    await workbench.quickInputStep('Search Points');
    await input.fill('Triple it');
    await workbench.quickPickRow('Triple it').waitFor();
    await input.fill('the wombat');
    await workbench.page.keyboard.press('Enter');
    await reader.locator('[aria-current][data-line="4"] mark').getByText('wombat').waitFor();

    await workbench.runCommand('Cairn: Search Points…');
    await workbench.quickInputStep('Search Points');
    await input.fill('burrow mended');
    await workbench.pick('Burrow mended');
    await reader.getByRole('heading', { name: 'Burrow mended', level: 2 }).locator('mark').waitFor();
    assert.deepEqual(await workbench.page.locator('.tab .label-name').allInnerTexts(), ['Cairn Graph']);
  });

  it('shows a new note beside the event that it corrects', async () => {
    const own = copyOf(repo);
    await read('A turn', own);
    const note = { id: 'n', role: 'user', type: 'note', text: 'Only for orders', target: `${ids[0]}:7` } as const;
    await appendPoint(await own.open(), { kind: 'note', title: 'A note', git: {}, events: [note] });
    await view.event(7).getByRole('note').getByText('Only for orders').waitFor();
    await view.workbench.screenshot('reader');
  });

  it("copies an address by its button and by the editor's menu", async () => {
    const { workbench, event } = await read('A turn');
    await unfoldTests();
    await event(1).getByRole('button', { name: 'Copy the address of event 1' }).click();
    await eventually(async () => assert.equal(await workbench.clipboard(), `${ids[0]}:1`));
    await workbench.contextMenu(event(3), 'Copy Address');
    await eventually(async () => assert.equal(await workbench.clipboard(), `${ids[0]}:3`));
    await workbench.contextMenu(event(3), 'Forget Event…');
    await workbench.press(workbench.dialog('Forget this event'), 'Cancel');
  });

  it('steps through events and unfolds them by keyboard', async () => {
    const { keyboard } = (await read('A turn')).workbench.page;
    await unfoldTests();
    await view.event(1).click();
    for (const key of ['ArrowDown', 'ArrowLeft', 'ArrowDown', 'ArrowRight']) await keyboard.press(key);
    await view.event(3).waitFor({ state: 'detached' });
    await view.reader.locator('.added').getByText('new_string: = 2').waitFor();
  });

  it('opens a changed file in the diff editor', async () => {
    await read('A turn');
    await view.reader.getByRole('button', { name: /src\/cart.js, modified/ }).click();
    const diff = view.workbench.page.locator('.monaco-diff-editor');
    await diff
      .getByText(/total\s=\s1/)
      .first()
      .waitFor();
    await diff
      .getByText(/total\s=\s2/)
      .first()
      .waitFor();
  });

  it('says when files are gone, and when a Point is damaged', async () => {
    await read('Pruned');
    await view.reader.getByText('These files were pruned or never fetched').waitFor();
    await view.select('Broken');
    await view.reader.getByRole('alert').getByText('line 1 of session.jsonl is not an event').waitFor();
  });

  it('shows the commit of a commit Point and the handoff of a Savepoint', async () => {
    const { reader, workbench } = await read('Committed');
    await reader.getByRole('region', { name: 'Commit' }).getByText('Double the total').waitFor();
    await reader.getByRole('button', { name: 'Open Commit' }).click();
    await workbench.activeTab(commit.slice(0, 8)).waitFor();
    await backToGraph();
    await view.select('Handed off');
    await reader.getByRole('region', { name: 'Handoff' }).getByText('Tag it').waitFor();
    await reader.getByRole('button', { name: 'Open SAVEPOINT.md' }).click();
    await workbench.editor.getByText(/The\swhole\shandoff/).waitFor();
  });

  it('loads a long conversation as it scrolls, and comes back to the same place', async () => {
    const { reader, workbench } = await read('A long one');
    assert.ok((await reader.getByRole('article').count()) < 100);
    // End goes as far as what has loaded, which loads more.
    await eventually(async () => {
      await reader.press('End');
      assert.ok(await view.isInView(view.event(5000)));
    });
    assert.ok((await reader.getByRole('article').count()) < 400);
    await workbench.openFile('src/cart.js');
    await backToGraph();
    await eventually(async () => assert.ok(await view.isInView(view.event(4995))));
  });

  it('jumps to a match at the end of a huge result inside a subagent', async () => {
    await read('A turn');
    await view.find('a needle');
    const match = view.reader.locator('[aria-current][data-line="4102"] mark');
    await eventually(async () => assert.ok(await view.isInView(match)));
    await view.workbench.screenshot('reader-match');
  });
});
