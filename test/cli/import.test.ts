import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { countUnimported, importSessions } from '../../core/recording/import';
import { cairn, cairnJson } from '../support/cli';
import { tempFolder, useFreshHome } from '../support/environment';
import { HookedClaude } from '../support/hooked';
import { CART, projectWithPast } from '../support/past';
import { tempRepo, TestRepo } from '../support/repo';
import { fakeToken } from '../support/secrets';
import { reachableText } from '../support/team';
import { ClaudeTranscript } from '../support/transcripts/claude';
import { CopilotTranscript } from '../support/transcripts/copilot';
import { writeTranscript } from '../support/transcripts/files';
import { gemini } from '../support/transcripts/gemini';

const NOTHING = { sessions: 0, points: 0, events: 0 };
const pointsOf = (repo) => cairnJson(repo, ['log', '--all']).reverse();
const titlesOf = (repo) => pointsOf(repo).map(({ title }) => title);
const promptOf = (repo, place) => cairnJson(repo, ['why', place]).prompt;
const eventsOf = (repo) =>
  pointsOf(repo).map(({ id }) =>
    repo
      .git('show', `${id}:session.jsonl`)
      .split('\n')
      .map((line) => JSON.parse(line)),
  );
const pastSession = (cwd) => Object.assign(new ClaudeTranscript(process.env.HOME, cwd), { daysAgo: 3 });

describe('cairn import', () => {
  useFreshHome();

  it("stores each agent's turns with their own date, Git branch and files, once, and moves no branch", () => {
    const { repo } = projectWithPast();
    const counts = { sessions: 3, points: 4, events: 16 };
    assert.deepEqual(cairnJson(repo, ['import', '--dry-run']), counts);
    assert.equal(repo.git('for-each-ref', 'refs/points'), '');
    assert.deepEqual(cairnJson(repo, ['import']), counts);
    assert.deepEqual(cairnJson(repo, ['import']), NOTHING);

    const byTitle = Object.fromEntries(pointsOf(repo).map((point) => [point.title, point]));
    const facts = Object.entries(byTitle).map(([title, { kind, agent, gitBranch, files }]) => [
      title,
      kind,
      agent,
      gitBranch,
      ...files,
    ]);
    assert.deepEqual(facts.sort(), [
      ['Add up the cart', 'turn', 'claude', 'main', 'src/cart.js'],
      ['Let customers enter a discount code', 'turn', 'claude', 'discounts', 'src/cart.js'],
      ['Thank the customer on the receipt', 'turn', 'gemini', null, 'src/receipt.js'],
      ["Use banker's rounding for money", 'turn', 'codex', 'main', 'src/money.js'],
    ]);
    assert.equal(byTitle["Use banker's rounding for money"].createdAt, '2026-03-01T10:00:00.000Z');
    assert.equal(Math.round((Date.now() - Date.parse(byTitle['Add up the cart'].createdAt)) / 86_400_000), 20);
    assert.equal(repo.git('for-each-ref', 'refs/points/heads', 'refs/checkpoints'), '');
    repo.git('fsck', '--strict');
    assert.ok(cairnJson(repo, ['sessions']).every(({ unsavedEvents }) => unsavedEvents === 0));
    assert.match(cairn(repo, ['resume', '--about', 'src/money.js']).stdout, /banker's rounding[^]*even cent/);
  });

  it("says which turn wrote a line, after it has moved too, and credits nobody with a person's", () => {
    const { repo } = projectWithPast();
    cairnJson(repo, ['import']);
    repo.git('mv', 'src/money.js', 'src/cents.js');
    repo.commit({ 'src/cart.js': `// Amounts are in cents, as the bank wants.\n${CART}` });
    assert.deepEqual(
      ['cart.js:1', 'cart.js:5', 'cart.js:6', 'cart.js:7', 'cents.js:2', 'receipt.js:1'].map((place) =>
        promptOf(repo, `src/${place}`),
      ),
      [
        null,
        'Add up the cart',
        'Let customers enter a discount code',
        'Let customers enter a discount code',
        "Use banker's rounding for money",
        'Thank the customer on the receipt',
      ],
    );
  });

  it('credits a call only with what it added: not its context, a failed edit, or what a rewritten file held', () => {
    const repo = tempRepo();
    const [old, added] = ['const timeoutInSeconds = 30;\n', 'const retriesBeforeFailing = 5;\n'];
    repo.write({ 'a.js': old, 'b.js': old });
    repo.git('add', '.');
    process.env.GIT_COMMITTER_DATE = '2020-01-01T00:00:00Z';
    repo.commit();
    delete process.env.GIT_COMMITTER_DATE;
    repo.write({ 'a.js': old + added, 'b.js': old + added, 'c.js': added, 'd.js': 'call(first, maximumOfRetries);\n' });
    const session = pastSession(repo.root)
      .prompt('Retry')
      .edit('a.js', old, old + added);
    session.tool('Write', { content: old + added, file_path: repo.path('b.js') }, 'The file has been updated.');
    session.result(
      session.call('Write', { file_path: repo.path('c.js'), content: added }),
      'Refused.',
      undefined,
      true,
    );
    session.edit('d.js', 'first)', 'first, maximumOfRetries)').answer('Done.');
    cairnJson(repo, ['import']);
    assert.deepEqual(
      ['a.js:1', 'a.js:2', 'b.js:1', 'b.js:2', 'c.js:1', 'd.js:1'].map((place) => promptOf(repo, place)),
      [null, 'Retry', null, 'Retry', null, 'Retry'],
    );
  });

  it("finds other worktrees' Sessions, and of one from the folder above only the turns that wrote here", () => {
    const parent = new TestRepo(tempFolder());
    tempRepo({ 'a.js': '' }).git('clone', '-q', '.', parent.path('api'));
    const repo = new TestRepo(parent.path('api'));
    const linked = join(tempFolder(), 'linked');
    repo.git('worktree', 'add', '-q', linked);
    new CopilotTranscript(process.env.HOME, linked).turn('In the worktree', 'Yes.');
    const above = pastSession(parent.root);
    above.prompt('In the other').write('web/b.js', 'b').answer('Done.');
    above.prompt('In this one').write('api/a.js', 'a').answer('Done.').turn('Only talk', 'Yes.');
    pastSession(tempRepo().root).turn('Another project', 'Yes.');
    cairnJson(repo, ['import']);
    assert.deepEqual(
      pointsOf(repo).map(({ title, files }) => [title, ...files]),
      [['In this one', 'a.js'], ['In the worktree']],
    );
  });

  it('stores what a fork shares with its origin once, and makes no turn of a command', () => {
    const repo = tempRepo({ 'a.js': '' });
    const origin = pastSession(repo.root).prompt('<command-name>/clear</command-name>');
    origin.turn('Plan the cache', 'Shall I use Redis?');
    origin.fork().turn('Use a map instead', 'Done.');
    origin.turn('yes', 'Done.').prompt('<command-name>/exit</command-name>');
    const counts = cairnJson(repo, ['import', '--dry-run']);
    assert.deepEqual(cairnJson(repo, ['import']), counts);
    const [plan, agreed, forked] = pointsOf(repo);
    assert.deepEqual(titlesOf(repo), ['Plan the cache', 'Shall I use Redis? (yes)', 'Use a map instead']);
    assert.deepEqual([agreed.parents, forked.parents], [[plan.id], [plan.id]]);
  });

  it('counts in a dry run as it would store, where a fork begins otherwise than its origin', () => {
    const repo = tempRepo({ 'a.js': '' });
    const write = (path, content) => writeTranscript(`.gemini/tmp/shop/${path}`, content, process.env.HOME);
    write('.project_root', repo.root);
    const shared = gemini.turn('one', 1);
    write('chats/session-1.jsonl', [gemini.header(randomUUID()), ...shared]);
    const notice = { id: 'i', type: 'info', content: 'Imported session from session-1.jsonl' };
    write('chats/session-2.jsonl', [gemini.header(randomUUID()), notice, ...shared, ...gemini.turn('two', 9)]);
    const counts = cairnJson(repo, ['import', '--dry-run']);
    assert.deepEqual([cairnJson(repo, ['import']), counts.points], [counts, 2]);
  });

  it('offers the Sessions that it would import, those from the folder above too', async () => {
    const parent = new TestRepo(tempFolder());
    tempRepo({ 'a.js': '' }).git('clone', '-q', '.', parent.path('api'));
    const repo = new TestRepo(parent.path('api'));
    for (const path of ['api/a.js', 'api/b.js', 'web/a.js'])
      pastSession(parent.root).prompt('Change it').write(path, 'a').answer('Done.');
    pastSession(repo.root).prompt('<command-name>/exit</command-name>');
    assert.equal(await countUnimported(await repo.open()), 2);
    assert.equal(cairnJson(repo, ['import']).sessions, 2);
    assert.equal(await countUnimported(await repo.open()), 0);
  });

  it('redacts, takes only Sessions since a date, and refuses what is no date', () => {
    const { repo } = projectWithPast();
    const token = fakeToken();
    pastSession(repo.root).turn(`Deploy with ${token}`, 'Done.');
    const since = new Date(Date.now() - 10 * 86_400_000).toISOString().slice(0, 10);
    assert.deepEqual(cairnJson(repo, ['import', '--since', since]), { sessions: 1, points: 1, events: 2 });
    assert.ok(!reachableText(repo).includes(token));
    for (const date of ['yesterday', '2026-02-30', '12', '2026-13-01']) {
      const { code, stderr } = cairn(repo, ['import', '--since', date]);
      assert.deepEqual([code, /is not a date/.test(stderr)], [1, true], date);
    }
  });

  it('does not bring back a forgotten Session or event', () => {
    const { repo, claude } = projectWithPast();
    cairnJson(repo, ['import']);
    const [{ address }] = cairnJson(repo, ['search', 'rounding for money']);
    cairnJson(repo, ['forget', address, '--yes']);
    cairnJson(repo, ['forget', `claude/${claude.id}`, '--yes']);
    claude.turn('More about discounts', 'Done.');
    for (const ref of repo.git('for-each-ref', '--format=%(refname)', 'refs/points').split('\n'))
      repo.git('update-ref', '-d', ref);
    assert.equal(cairnJson(repo, ['import']).sessions, 2);
    assert.doesNotMatch(reachableText(repo), /discount code|about discounts|rounding for money/);
  });

  it('leaves a turn under way to the hooks, which go on from the imported ones', () => {
    const repo = tempRepo({ 'a.js': 'one\n' });
    const agent = new HookedClaude(repo);
    agent.transcript.turn('First', 'Done.').turn('Second', 'Done.');
    agent.prompt('Third');
    agent.edit({ 'a.js': 'three\n' });
    assert.equal(cairnJson(repo, ['import']).points, 2);
    agent.stop();
    agent.turn('Fourth', { 'a.js': 'four\n' });
    assert.deepEqual(cairnJson(repo, ['import']), NOTHING);
    assert.deepEqual(titlesOf(repo), ['First', 'Second', 'Third', 'Fourth']);
    assert.deepEqual(
      eventsOf(repo).map((events) => events.length),
      [2, 2, 4, 4],
    );
    assert.deepEqual(pointsOf(repo)[2].files, ['a.js']);
  });

  it('keeps what it had stored when it is interrupted, and ends the same when run again', async () => {
    const repo = tempRepo({ 'a.js': '' });
    for (let count = 0; count < 110; count++) pastSession(repo.root).turn(`Task ${count}`, 'Done.');
    const stop = new AbortController();
    const onProgress = (done) => done === 105 && stop.abort();
    await assert.rejects(importSessions({ ...(await repo.open()), signal: stop.signal }, { onProgress }), /abort/i);
    const stored = titlesOf(repo).length;
    assert.ok(stored > 0 && stored < 110);
    assert.equal(cairnJson(repo, ['import']).points, 110 - stored);
    assert.equal(new Set(titlesOf(repo)).size, 110);
  });

  it('names a damaged line, and imports the rest', () => {
    const repo = tempRepo({ 'a.js': '' });
    const session = pastSession(repo.root).turn('First', 'Done.');
    appendFileSync(session.path, '{"cut\n');
    session.turn('Second', 'Done.');
    const { code, stdout, stderr } = cairn(repo, ['import']);
    assert.deepEqual([code, stdout.split('\n')[0]], [0, 'Imported 2 turns from 1 Session.']);
    assert.match(stderr, /Skipped 1 unreadable record/);
  });
});
