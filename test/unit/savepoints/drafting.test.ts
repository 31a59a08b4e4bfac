import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { identifySession } from '../../../core/agents/read';
import { rewindEvent } from '../../../core/agents/session';
import { addEvent, standing } from '../../../core/briefing/outline';
import { openItems, planAfter } from '../../../core/briefing/plan';
import { listCheckpoints } from '../../../core/checkpoints/store';
import { listRuns } from '../../../core/evidence/runs';
import { bindResume } from '../../../core/recording/binding';
import { recordTurn } from '../../../core/recording/record';
import { stash } from '../../../core/recording/stash';
import { draftSavepoint } from '../../../core/savepoints/draft';
import { closingQuestion, FINISHED, statedNextStep } from '../../../core/savepoints/drafting/next-action';
import { excerpt, plainText } from '../../../core/savepoints/drafting/wording';
import { validateSavepoint } from '../../../core/savepoints/inspect';
import { renderReport } from '../../../core/savepoints/report';
import { refreshSavepoint } from '../../../core/savepoints/refresh';
import { saveSavepoint } from '../../../core/savepoints/save';
import { draftText } from '../../../core/savepoints/text';
import { olderValidatorFaults } from '../../support/older-validator';
import { tempRepo } from '../../support/repo';
import { load, SAVEPOINT } from '../../support/savepoint';
import { ClaudeTranscript } from '../../support/transcripts/claude';

async function worked(command = 'npm test') {
  const repo = tempRepo({ 'cart.js': 'one\n', 'tax.js': 'tax\n' });
  const chat = new ClaudeTranscript(homedir(), (await repo.open()).root);
  chat.turn('Add a discount to the cart', 'Shall I round too?').prompt('yes').edit('cart.js', 'one', 'two');
  repo.write({ 'cart.js': 'two\n' });
  await pause(20);
  chat.bash(command).answer('The discount is in.\n\n## Next steps\n1. Round the tax');
  await pause(40);
  const save = async (input = {}, options = {}) => saveSavepoint(await repo.open(), input, options);
  return { repo, chat, save };
}

describe('drafting a Savepoint', () => {
  it('is ready with no input, from stored and unsaved turns, less the rewound ones', async () => {
    const { repo, chat, save } = await worked();
    await stash(await repo.open(), {});
    const before = chat.tip;
    chat.turn('Delete the shop', 'Deleted. Next: panic');
    chat.tip = before;
    chat.turn('thanks', 'You are welcome.').prompt('/savepoint').call('Bash', { command: 'cairn save' });
    assert.match((await draftText(await repo.open())).text, /Next action: Round the tax[^]*passed \(observed\)/);
    const saved = await save();
    assert.deepEqual(
      [saved.reasons, (await validateSavepoint(saved.path)).problems, olderValidatorFaults(saved.path)],
      [[], [], []],
    );
    assert.match(repo.read(SAVEPOINT), /Current state: The discount is in[^]*inspect first:\s+- `cart.js`/);
    const report = await load(repo);
    assert.deepEqual([report.goal, report.nextAction], ['Add a discount to the cart', 'Round the tax']);
    assert.match(renderReport(report), /goal, from the first request[^]*observed in the agent's transcript/);
  });

  it('needs no check of a Session that finished without changing a file', async () => {
    const repo = tempRepo({ 'cart.js': 'one\n' });
    new ClaudeTranscript(homedir(), repo.root).turn('Explain the cart', 'It sums the rows, then rounds once.');
    const { blockers, validation } = await saveSavepoint(await repo.open(), {});
    assert.deepEqual([blockers, validation.status], [[], 'not-run-justified']);
    repo.write({ 'cart.js': 'two\n' });
    assert.deepEqual((await saveSavepoint(await repo.open(), {})).blockers, ['validation-not-run-unknown']);
  });

  it('takes the goal of a long Session from its main request, and its state from more than an aside', async () => {
    const repo = tempRepo({ 'cart.js': 'one\n' });
    const chat = new ClaudeTranscript(homedir(), repo.root).turn('Delete the stale branches', 'They are gone.');
    chat.turn('Build an invoice export for accountants', 'The invoice export has a skeleton.');
    for (const part of ['header', 'rows', 'footer', 'totals', 'signature'])
      chat.turn(`Add the ${part}`, `The invoice export has its ${part}.`);
    chat.turn('What time is it?', 'It is late.');
    const { goal, currentState } = (await draftSavepoint(await repo.open())).session;
    assert.equal(goal, 'Build an invoice export for accountants\nLatest request: Add the signature');
    assert.equal(currentState, 'The invoice export has its signature.\n\nLater: It is late.');
  });

  it('marks only what nobody gave or rewrote', async () => {
    const { repo, save } = await worked();
    const { path, drafted } = await save({ goal: 'Mine', filesToInspectFirst: [] });
    assert.deepEqual(Object.keys(drafted), ['currentState', 'nextAction']);
    repo.write({ [SAVEPOINT]: repo.read(SAVEPOINT).replace('action: Round the tax', 'action: Ship') });
    assert.deepEqual((await refreshSavepoint(await repo.open(), path)).drafted.nextAction, undefined);
    assert.match(repo.read(SAVEPOINT), /Session:\n {2}- current state, from the agent's last answer\n\n/);
    assert.ok((await save({}, { draft: 'never' })).blockers.includes('missing-goal'));
  });

  it('is ready on finished work and says so, and takes the open item of a plan', async () => {
    const { repo, chat, save } = await worked();
    chat.turn('Rename the total', 'Renamed. Want anything else?');
    assert.deepEqual([(await save()).blockers, (await load(repo)).nextAction], [[], FINISHED]);
    const todos = [
      { content: 'Rename', status: 'completed' },
      { content: 'Update the docs', status: 'pending' },
    ];
    chat.prompt('continue').tool('TodoWrite', { todos }, 'ok');
    await save();
    assert.equal((await load(repo)).nextAction, 'Update the docs');
  });

  it('gives the latest request a field of its own, which a refresh and the next draft keep', async () => {
    const { repo, chat, save } = await worked();
    chat.turn('Rename the total', 'Renamed. Next: ship it');
    const { path } = await save();
    const opening = /Goal: Add a discount to the cart\n- Latest request: Rename the total\n- Current state:/;
    assert.match(repo.read(SAVEPOINT), opening);
    assert.equal((await listCheckpoints(await repo.open()))[0].description, 'Add a discount to the cart');
    assert.match(
      renderReport(await load(repo)),
      /^Goal: Add a discount to the cart\nLatest request: Rename the total\n/,
    );
    await refreshSavepoint(await repo.open(), path);
    assert.match(repo.read(SAVEPOINT), opening);
    assert.equal(repo.read(SAVEPOINT).split('Latest request').length, 2);
    assert.match((await draftText(await repo.open())).text, opening);
  });

  it("quotes an answer's Markdown as it was typed, but for its headings", async () => {
    const { repo, chat, save } = await worked();
    const answer = ['## Summary', '---', '1. **Cart**', '   * rounds, see [the rule](docs/tax.md)', '> Careful', ''];
    answer.push('| File | Lines |', '| --- | --: |', '| a.js | 3 |', '```sh', '# twice', 'make', '```', 'Next: ship');
    chat.turn('\t•\tRound it\n\t•\tTest it', answer.join('\n'));
    const { path } = await save();
    const [, quoted] = /Latest request:([^]*)\n- Next action/.exec(repo.read(SAVEPOINT));
    assert.deepEqual(quoted.split(/\n(?: {2})?/), [
      ' •\tRound it',
      '•\tTest it',
      '- Current state: **Summary**',
      ...answer.slice(1),
    ]);
    assert.deepEqual(olderValidatorFaults(path), []);
  });

  it('cuts a long quotation at a line, and leaves no title hanging', () => {
    assert.equal(excerpt('The cart rounds.\n\n## Tax\n\nIt is not rounded yet.', 30), 'The cart rounds. […]');
  });

  it("leaves the agent's offer to the user, until the user takes it up and the work is done", async () => {
    const { repo, chat } = await worked();
    const next = async () => (await draftSavepoint(await repo.open())).session.nextAction;
    chat.turn('Rename the total', 'Renamed. Shall I rename the tax too?').prompt('/savepoint');
    assert.equal(await next(), "Get the user's answer to “Shall I rename the tax too?”");
    const offered = chat.tip;
    chat.prompt('no');
    assert.equal(await next(), FINISHED);
    chat.tip = offered;
    chat.prompt('yes please');
    assert.equal(await next(), 'Finish what the user said yes to: “Shall I rename the tax too?”');
    chat.answer('Done.');
    assert.equal(await next(), FINISHED);
  });

  it('takes a request that was interrupted while the agent spoke', async () => {
    const { repo, chat, save } = await worked();
    chat.turn('Rename the total', 'I will look at the cart.').prompt('[Request interrupted by user]');
    assert.match((await save()).drafted.currentState, /a turn that had not ended/);
    assert.equal((await load(repo)).nextAction, 'Rename the total');
  });

  it('falls back on a check that fails, while it does', async () => {
    const { repo, chat, save } = await worked();
    chat.prompt('Check it').bash('npm test', '1 failing', 1).answer('One test fails.');
    await pause(40);
    const expected = 'Find out why `npm test` fails';
    assert.equal((await draftSavepoint(await repo.open())).session.nextAction, expected);
    assert.ok((await draftText(await repo.open())).text.includes(expected));
    chat.prompt('Check it again').bash('npm test').answer('It passes.');
    await pause(40);
    assert.deepEqual((await save()).blockers, []);
    chat.prompt('And once more').bash('npm test', '1 failing', 1).answer('It fails.');
    await pause(40);
    await save();
    assert.equal((await load(repo)).nextAction, expected);
  });

  it('does not call work finished that the agent gave up on, and frames a reply that is the latest request', async () => {
    const { repo, chat } = await worked();
    chat.turn('Speed up the cart', 'Two ways:\n\nA. Cache the rates\nB. Batch the calls');
    chat.turn('A is fine', "I added the cache. I couldn't get the eviction to work.");
    const { goal, nextAction } = (await draftSavepoint(await repo.open())).session;
    assert.match(goal, /A is fine \(in answer to “A\. Cache the rates”\)/);
    assert.equal(nextAction, "Take up what the agent left open: “I couldn't get the eviction to work.”");
  });

  it('quotes a closing question or offer, but no courtesy', () => {
    for (const [answer, question] of [
      ['Found one more.\n\nShould I change it? It is unused.', 'Should I change it? It is unused.'],
      ['Done. If you want, I can add a test.', 'If you want, I can add a test.'],
      ['Would you like me to:\n1. Keep it\n2. Drop it', 'Would you like me to: Keep it / Drop it'],
      ['直しました。コミットしますか？', 'コミットしますか？'],
      ['Should I change it?\n\nI did, as the tests demand it.', undefined],
      ['Why did it fail? The cache was stale.', undefined],
      ['What changed?\n- The cart', undefined],
      ['Done. Is there anything else?', undefined],
      ['What would you like help with today?', undefined],
      ['Done. Let me know if you need further assistance!', undefined],
    ])
      assert.equal(closingQuestion(plainText(answer)), question, answer);
  });

  it('quotes a closing instruction, but no offer and no account of finished work', () => {
    for (const [answer, step] of [
      ['Added it. Open `a.html` to check the layout.', 'Open `a.html` to check the layout.'],
      ['Done.\n\nYou will need to restart the server.', 'You will need to restart the server.'],
      ['So the action item is:\n\n**Draft the demo.**', 'Draft the demo.'],
      ['已完成。\n\n下一步：更新文档。', '更新文档。'],
      ['## 次のステップ\n- 税を丸める', '税を丸める'],
      ['Nächster Schritt: die Steuer runden', 'die Steuer runden'],
      ['Next: ship it\nRun `make` to see.', 'ship it'],
      ['### 🚀 Next Steps\n\n1. Review the spec\n2. Build it\n\nIt is all there.', 'Review the spec'],
      ['## To do\n- ✅ Round\n- **Tax:**\n  - use cents', 'Tax: use cents'],
      ['- [x] Round\n- [ ] Tax\n- [ ] Ship', 'Tax'],
      ['Next steps:\n```sh\nnpm run migrate\n```\nThat is all.', '`npm run migrate`'],
      ['It is in. Run:\n```sh\nnpm ci\nnpm start\n```', 'Run: `npm ci`, `npm start`'],
      ['Remaining:\n- [x] Round\n\nThat is all.', undefined],
      ['It has this:\n```\nTODO: round\n```', undefined],
      ['Next steps: if you like, I can ship it.', undefined],
      ['The script now does this:\n- Run the tests', undefined],
      ['Run time fell by half. Let me know if you want more.', undefined],
    ])
      assert.equal(statedNextStep(plainText(answer)), step, answer);
  });

  it('drops all that a rewind undid, however the agent recorded it', () => {
    for (const undoes of [{ from: 'p2' }, { after: 'a1' }, { prompts: 2 }]) {
      const outline = [];
      for (const n of [1, 2, 3]) {
        addEvent(outline, { id: `p${n}`, type: 'message', role: 'user', text: `Task ${n}` });
        addEvent(outline, { id: `a${n}`, type: 'message', role: 'assistant', text: 'Done' });
      }
      addEvent(outline, rewindEvent('segment', undoes));
      assert.deepEqual(
        standing(outline).map(({ text }) => text),
        ['Task 1'],
      );
    }
  });

  it('goes on from a handoff that a new Session resumed', async () => {
    const { repo, chat, save } = await worked();
    const { point } = await save({ goal: 'Ship discounts', nextAction: 'Ask finance' });
    const next = new ClaudeTranscript(homedir(), chat.cwd).turn('/savepoint load', 'Loaded.');
    await bindResume(await repo.open(), { agent: 'claude', id: next.id }, { points: [point], branch: 'master' });
    const { drafted } = await save({}, { session: next.id });
    const { goal, nextAction } = await load(repo);
    assert.deepEqual([goal, nextAction, drafted.currentState], ['Ship discounts', 'Ask finance', 'the last handoff']);
  });

  it("reads each agent's plan", () => {
    const open = (name, ...texts) =>
      openItems(
        texts.reduce(
          (plan, text) => planAfter({ id: '', role: 'assistant', type: 'tool_call', text, tool: { name } }, plan),
          [],
        ),
      )[0];
    const script = 'await tools.update_plan({plan:[{step:"A: b",status:"completed"},{step:"C: d",status:"pending"}]});';
    assert.equal(open('update_plan', script), 'C: d');
    const rows = "query: INSERT INTO todos (id, title) VALUES ('a', 'One'), ('b', 'It''s (two)')";
    assert.equal(open('sql', rows, "query: UPDATE todos SET status = 'done' WHERE id = 'a'"), "It's (two)");
  });

  it('is not ready until a background command has ended', async () => {
    const { chat, save } = await worked();
    chat.tool('Bash', { command: 'sleep 99' }, 'Command running in background with ID: b1', { backgroundTaskId: 'b1' });
    assert.match(JSON.stringify((await save()).reasons), /`sleep 99` may still be running/);
    chat.prompt('<task-notification><task-id>b1</task-id><status>completed</status></task-notification>');
    assert.ok(!(await save()).blockers.includes('active-commands-not-asserted'));
  });
});

describe('a test in the transcript', () => {
  const doubts = {
    'an unknown command': ({ chat }) => chat.bash('./generate'),
    "a person's edit": ({ repo }) => repo.write({ 'tax.js': 'new\n' }),
    'a file put back as committed': ({ repo }) => repo.git('checkout', 'cart.js'),
    'a deletion': ({ repo }) => repo.write({ 'tax.js': null }),
  };
  for (const [name, follow] of Object.entries(doubts)) {
    it(`does not count after ${name}`, async () => {
      const work = await worked();
      follow(work);
      assert.equal((await work.save()).validation.status, 'not-run-unknown');
    });
  }

  it('is recorded when the turn stops, unless masked or run by `cairn run`', async () => {
    for (const [command, count] of [
      ['npm test', 1],
      ['npm test | tail', 0],
      ['cairn run -- npm test', 0],
    ] as const) {
      const { repo, chat } = await worked(command);
      const end = { files: Promise.resolve(undefined), interrupted: false };
      await recordTurn(await repo.open(), await identifySession(chat.path), undefined, end);
      assert.equal(listRuns(await repo.open()).length, count, command);
    }
  });

  it('is only a claim in a clone that fetched the Point, which says whose', async () => {
    const { repo, save } = await worked();
    await save();
    const clone = repo.clone();
    clone.git('fetch', '-q', repo.root, 'refs/points/heads/*:refs/points/heads/*');
    clone.write({ 'cart.js': 'two\n', [SAVEPOINT]: repo.read(SAVEPOINT) });
    const report = await load(clone);
    assert.equal(report.validation.evidence, 'claimed');
    assert.match(renderReport(report), /observed by \S.* in another clone, not here/);
  });
});
