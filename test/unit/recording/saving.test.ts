import fc from 'fast-check';
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identifySession } from '../../../core/agents/read';
import { MB } from '../../../core/platform/text';
import { createBranch, findBranch } from '../../../core/points/branches';
import { MAX_POINT_BYTES, readEvents } from '../../../core/points/events';
import { addForgotten } from '../../../core/points/forgotten';
import { logPoints } from '../../../core/points/log';
import { appendPoint } from '../../../core/points/store';
import {
  bindResume,
  claimPendingResume,
  deleteBranch,
  nextSession,
  renameBranch,
} from '../../../core/recording/binding';
import { saveSession } from '../../../core/recording/save-session';
import { readUnsavedEvents } from '../../../core/recording/unsaved';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { fakeDatabaseUrl, fakePassword, fakeToken } from '../../support/secrets';
import { ClaudeTranscript } from '../../support/transcripts/claude';

const talk = (repo, prompt = 'one') => new ClaudeTranscript(tempFolder(), repo.root).turn(prompt, `did ${prompt}`);
const save = async (repo, { path }, request = {}) =>
  saveSession(await repo.open(), await identifySession(path), { kind: 'stash', ...request });
const bind = async (repo, transcript, points, branch) =>
  bindResume(await repo.open(), transcript && { agent: 'claude', id: transcript.id }, { points, branch });
const manifest = (repo, id) => JSON.parse(repo.git('show', `${id}:manifest.json`));
const tip = (repo, name = 'master') => repo.git('for-each-ref', '--format=%(objectname)', `refs/points/heads/${name}`);
const sessionRefs = (repo) => repo.git('for-each-ref', 'refs/points/sessions').split('\n').length;

async function stored(repo) {
  const opened = await repo.open();
  const points = (await logPoints(opened)).reverse();
  return (await Promise.all(points.map(({ id }) => readEvents(opened, id)))).flat();
}
const texts = async (repo) => (await stored(repo)).map(({ text }) => text);

describe('saving a Session', () => {
  for (const objectFormat of ['sha1', 'sha256']) {
    it(`stores only what is new, titled by its first prompt (${objectFormat})`, async () => {
      const repo = tempRepo(undefined, { objectFormat });
      const session = talk(repo);
      const first = await save(repo, session);
      assert.equal((await save(repo, session)).id, null);
      const second = await save(repo, session.turn('two', 'did two'));
      assert.deepEqual([second.parents, second.events, second.branch], [[first.id], 2, 'master']);
      assert.equal(manifest(repo, second.id).title, 'two');
      assert.equal(repo.git('rev-parse', `refs/points/sessions/claude/${session.id}`), tip(repo));
      assert.deepEqual(await texts(repo), ['one', 'did one', 'two', 'did two']);
    });
  }

  it('keeps what a call ran, edited and returned', async () => {
    const repo = tempRepo();
    await save(repo, talk(repo).edit('a.ts', 'a', 'b').bash('npm test', 'failed', 3));
    const [edit, , , result] = (await stored(repo)).slice(2).map(({ tool }) => tool);
    assert.deepEqual([edit.paths, edit.edits], [[repo.path('a.ts')], true]);
    assert.deepEqual([result.command, result.exitCode], ['npm test', 3]);
  });

  it('leaves the branch alone for a turn, until a stash accepts it', async () => {
    const repo = tempRepo();
    const session = talk(repo);
    const turn = await save(repo, session, { kind: 'turn' });
    assert.equal(tip(repo), '');
    const accepted = await save(repo, session);
    assert.deepEqual([accepted.events, accepted.parents, tip(repo)], [0, [turn.id], accepted.id]);
    assert.equal((await save(repo, session)).id, null);
  });

  it('titles a stash that has no prompt by the first turn that it accepts', async () => {
    const repo = tempRepo();
    const session = talk(repo);
    await save(repo, session);
    await save(repo, session.turn('Add a tax', 'Added.'), { kind: 'turn' });
    await save(repo, session.turn('Round it', 'Rounded.'), { kind: 'turn' });
    const { id } = await save(repo, session);
    assert.equal(repo.git('log', '-1', '--format=%s', id), 'Add a tax');
  });

  it('makes a turn without events a Point only for its changes', async () => {
    const repo = tempRepo();
    const session = talk(repo);
    const { id } = await save(repo, session, { kind: 'turn' });
    assert.equal((await save(repo, session, { kind: 'turn' })).id, null);
    const changes = {
      baseline: id,
      files: [{ path: 'a', before: null, after: id, hunks: [[0, 0, 1, 1]], lines: ['f'] }],
    };
    await save(repo, session, { kind: 'turn', changes });
    assert.deepEqual((await logPoints(await repo.open()))[0].manifest.changes, changes);
  });

  it("puts another Session's tip first, without claiming to have read it", async () => {
    const repo = tempRepo();
    const session = talk(repo);
    const own = await save(repo, session, { kind: 'turn' });
    const other = await save(repo, talk(repo, 'other'));
    const { id, parents } = await save(repo, session);
    assert.deepEqual([parents, manifest(repo, id).resumedFrom], [[other.id, own.id], []]);
  });

  it('drops what is stored when the transcript was rewritten', async () => {
    const repo = tempRepo();
    const session = talk(repo);
    await save(repo, session);
    writeFileSync(session.path, readFileSync(session.path, 'utf8').replaceAll('\n', ' \r\n'));
    await save(repo, session.turn('two', 'did two'));
    assert.deepEqual(await texts(repo), ['one', 'did one', 'two', 'did two']);
  });

  it('shows unsaved events without storing them', async () => {
    const repo = tempRepo();
    const session = talk(repo);
    await save(repo, session);
    const seen = [];
    const { path } = session.turn('two', 'did two');
    for await (const batch of readUnsavedEvents(await repo.open(), await identifySession(path))) seen.push(...batch);
    assert.deepEqual(
      seen.map(({ text }) => text),
      ['two', 'did two'],
    );
    assert.equal((await save(repo, session)).events, 2);
  });

  it('never imports a forgotten Session or event', async () => {
    const repo = tempRepo();
    const [gone, kept] = [talk(repo, 'gone'), talk(repo).prompt('private')];
    const elsewhere = tempRepo();
    await save(elsewhere, kept);
    const { id } = (await stored(elsewhere)).at(-1);
    await addForgotten(await repo.open(), { sessions: [`claude/${gone.id}`], events: [`claude/${id}`] });
    assert.match((await save(repo, gone)).warnings[0], /was forgotten/);
    await save(repo, kept);
    assert.deepEqual(await texts(repo), ['one', 'did one']);
  });

  it('keeps a secret out of every object, wherever it stood', async () => {
    const repo = tempRepo();
    const [password, token] = [fakePassword(), fakeToken()];
    const url = fakeDatabaseUrl(password);
    const session = talk(repo, `Connect to ${url}`).bash(`psql ${url}`, url).tool(token, { file_path: token }, url);
    session
      .assistant({ type: 'tool_use', id: token, name: 'Read', input: {} })
      .record({ type: 'user', uuid: token, message: { content: 'hi' } });
    session.subagent(token).turn(url, url);
    assert.ok((await save(repo, session, { git: { branch: token } })).redactions >= 6);
    assert.equal((await save(repo, session.prompt('more'), { title: url })).events, 1);
    const objects = repo.git('cat-file', '--batch', '--batch-all-objects');
    assert.ok(objects.includes('db.example.invalid') && objects.includes('"subagent"'));
    assert.ok(!objects.includes(password) && !objects.includes(token));
  });

  it('splits more than 40 MB into a chain, and cuts a 20 MB line', async function () {
    this.timeout(120_000);
    const repo = tempRepo();
    const session = talk(repo).answer('. '.repeat(10 * MB));
    for (let part = 0; part < 45; part++) session.answer(`${part} `.padEnd(MB - 10, '. '));
    const saved = await save(repo, session, { kind: 'savepoint', files: { 'savepoint/a.md': 'a' } });
    const points = await logPoints(await repo.open());
    assert.deepEqual(
      points.map(({ kind }) => kind),
      ['savepoint', 'stash'],
    );
    assert.equal(points[0].manifest.events + points[1].manifest.events, saved.events);
    for (const { id } of points)
      assert.ok(Number(repo.git('cat-file', '-s', `${id}:session.jsonl`)) <= MAX_POINT_BYTES);
    const [, , long, ...rest] = await texts(repo);
    assert.match(long, /19 MB cut/);
    assert.deepEqual(
      rest.map((text) => parseInt(text)),
      [...Array(45).keys()],
    );
    assert.equal((await save(repo, session)).id, null);
  });

  it('stores a few megabytes, which are compressed as they are read, byte for byte', async () => {
    const repo = tempRepo();
    const session = talk(repo);
    const answers = Array.from({ length: 40 }, (_, part) => `${part} `.padEnd(MB / 16, 'größer → '));
    for (const answer of answers) session.answer(answer);
    await save(repo, session);
    assert.deepEqual((await texts(repo)).slice(2), answers);
    repo.git('fsck', '--strict');
  });

  it('counts damaged records, and stores an unfinished last message once it is whole', async () => {
    const repo = tempRepo();
    const session = talk(repo);
    appendFileSync(session.path, '{"type":"user",\n\0\0\0\0');
    const whole = readFileSync(session.turn('two', 'did two').path);
    writeFileSync(session.path, whole.subarray(0, -20));
    const first = await save(repo, session, { kind: 'turn' });
    assert.deepEqual([first.events, first.unreadable], [3, 2]);
    writeFileSync(session.path, whole);
    const second = await save(repo, session, { kind: 'turn' });
    assert.deepEqual([second.events, second.unreadable], [1, 0]);
    assert.deepEqual(await texts(repo), ['one', 'did one', 'two', 'did two']);
  });

  it('gives the same events wherever a growing transcript is cut', async function () {
    this.timeout(120_000);
    const once = tempRepo();
    const session = talk(once, 'naïve 🪨 \u2028 text').bash('npm test', 'failed', 3).edit('a.ts', 'a', 'b');
    const before = session.tip;
    session.turn('wrong', 'did wrong').tip = before;
    const whole = readFileSync(session.turn('right', 'did right').compact('So far').turn('last', 'done').path);
    await save(once, session);
    const expected = await stored(once);
    const cuts = fc.array(fc.integer({ min: whole.indexOf(10), max: whole.length }), { minLength: 2, maxLength: 6 });
    const property = fc.asyncProperty(cuts, async (ends) => {
      const repo = tempRepo();
      for (const end of [...ends.sort((a, b) => a - b), whole.length]) {
        writeFileSync(session.path, whole.subarray(0, end));
        await save(repo, session);
      }
      assert.deepEqual(await stored(repo), expected);
    });
    await fc.assert(property, { seed: 4, numRuns: 12 });
  });
});

describe('forks and clones', () => {
  for (const order of ['origin first', 'fork first']) {
    it(`links a fork and its origin, with no event twice (${order})`, async () => {
      const repo = tempRepo();
      const origin = talk(repo);
      const fork = origin.fork().turn('fork', 'did fork');
      origin.turn('origin', 'did origin');
      const [a, b] = order === 'origin first' ? [origin, fork] : [fork, origin];
      const first = await save(repo, a, { kind: 'turn' });
      assert.deepEqual((await save(repo, b, { kind: 'turn' })).parents, [first.id]);
      for (const session of [a, b]) assert.equal((await save(repo, session, { kind: 'turn' })).id, null);
      assert.deepEqual((await texts(repo)).sort(), ['did fork', 'did one', 'did origin', 'fork', 'one', 'origin']);
      assert.equal(sessionRefs(repo), 2);
    });
  }

  it('skips what a fork stored before its origin got that far', async () => {
    const repo = tempRepo();
    const origin = talk(repo);
    await save(repo, origin, { branch: 'try' });
    const fork = origin.turn('two', 'did two').fork().prompt('fork');
    assert.equal((await save(repo, fork)).branch, 'try');
    assert.equal((await save(repo, origin)).id, null);
    await save(repo, origin.prompt('three'));
    assert.deepEqual(await texts(repo), ['one', 'did one', 'two', 'did two', 'fork', 'three']);
  });

  it('stores shared events once when a fork and its origin are saved at the same moment', async () => {
    const repo = tempRepo();
    const origin = talk(repo);
    await Promise.all([origin.fork().prompt('fork'), origin.prompt('origin')].map((each) => save(repo, each)));
    assert.deepEqual((await texts(repo)).sort(), ['did one', 'fork', 'one', 'origin']);
  });

  it('reads on from the Points that another clone saved of the same transcript', async () => {
    const [there, here] = [tempRepo(), tempRepo()];
    const session = talk(there);
    for (const next of ['two', 'three']) {
      const theirs = await save(there, session);
      here.git('fetch', '--quiet', there.root, 'refs/points/heads/*:refs/points/remotes/origin/*');
      const ours = await save(here, session.prompt(next), { kind: 'turn' });
      assert.equal(ours.events, 1);
      assert.ok(ours.parents.includes(theirs.id));
      session.answer(`did ${next}`);
    }
  });
});

describe('plain JSON Lines', () => {
  const path = join(tempFolder(), 'chat.jsonl');
  const write = (contents, end = '\n') => {
    writeFileSync(path, contents.map((content) => JSON.stringify({ role: 'user', content }) + end).join(''));
    return { path };
  };

  it('continues a file that starts with the saved events, whatever its bytes', async () => {
    const repo = tempRepo();
    await save(repo, write(['a', 'a']), { extraEvents: [{ id: 'h', role: 'system', type: 'handoff', text: 'h' }] });
    await save(repo, write(['a', 'a', 'b']));
    await save(repo, write(['a', 'a', 'b', 'a'], '\r\n'));
    assert.deepEqual([await texts(repo), sessionRefs(repo)], [['a', 'a', 'h', 'b', 'a'], 1]);
  });

  it('still knows a file after one of its events was forgotten', async () => {
    const repo = tempRepo();
    await save(repo, write(['a', 'private']));
    await addForgotten(await repo.open(), { events: [`jsonl/${(await stored(repo))[1].id}`] });
    assert.equal((await save(repo, write(['a', 'private', 'b'], '\r\n'))).events, 1);
    assert.equal(sessionRefs(repo), 1);
  });

  it('takes a file that starts otherwise for a new Session, and follows that one', async () => {
    const repo = tempRepo();
    await save(repo, write(['a', 'b']), { branch: 'try' });
    const second = await save(repo, write(['a', 'c']));
    assert.deepEqual([second.events, second.parents, second.branch], [2, [], 'master']);
    assert.equal((await save(repo, write(['a', 'c', 'd']))).events, 1);
    assert.equal((await save(repo, write(['a']))).events, 1);
    assert.equal(sessionRefs(repo), 3);
  });
});

describe('what resume binds', () => {
  const point = async (repo, branch) =>
    (await appendPoint(await repo.open(), { kind: 'note', title: branch, git: {}, events: [], branch })).id;

  it('makes the resumed Points parents once, and keeps the Session on its branch', async () => {
    const repo = tempRepo();
    const [a, b] = [await point(repo, 'a'), await point(repo, 'b')];
    const session = talk(repo);
    await bind(repo, session, [a], 'a');
    await bind(repo, session, [b], 'both');
    const first = await save(repo, session, { kind: 'turn' });
    assert.deepEqual(
      [first.parents, manifest(repo, first.id).resumedFrom],
      [
        [a, b],
        [a, b],
      ],
    );
    const second = await save(repo, session.prompt('two'));
    assert.deepEqual([second.parents, second.branch, manifest(repo, second.id).resumedFrom], [[first.id], 'both', []]);
  });

  it('moves no branch for a detached Session', async () => {
    const repo = tempRepo();
    const start = await point(repo, 'master');
    const session = talk(repo);
    await bind(repo, session, [start], null);
    await save(repo, session);
    assert.equal((await save(repo, session.prompt('two'))).branch, null);
    assert.equal(tip(repo), start);
    assert.equal((await save(repo, session, { branch: 'kept' })).id, tip(repo, 'kept'));
  });

  it('gives a pending resume to one explicit save of a Session with no Point', async () => {
    const repo = tempRepo();
    const older = talk(repo, 'older');
    await save(repo, older);
    const start = await point(repo, 'try');
    await bind(repo, undefined, [start], 'try');
    assert.equal((await save(repo, older.prompt('more'))).branch, 'master');
    assert.equal((await save(repo, talk(repo), { kind: 'turn' })).branch, 'master');
    assert.deepEqual((await save(repo, talk(repo))).parents, [start]);
    assert.equal((await save(repo, talk(repo))).branch, 'master');
  });

  it('keeps a pending resume until a Session starts, however late', async () => {
    const repo = tempRepo();
    const start = await point(repo, 'try');
    await bind(repo, undefined, [start], 'try');
    const pending = JSON.parse(repo.read('.git/cairn/resumed.json'));
    repo.write({ '.git/cairn/resumed.json': JSON.stringify({ ...pending, at: new Date(0) }) });
    const [opened, session] = [await repo.open(), talk(repo)];
    assert.equal((await nextSession(opened)).branch, 'try');
    const claimed = await claimPendingResume(opened, { agent: 'claude', id: session.id });
    assert.deepEqual(claimed, { points: [start], branch: 'try' });
    assert.equal((await save(repo, session, { kind: 'turn' })).branch, 'try');
    assert.equal(await nextSession(opened), null);
  });

  it('starts the next Session detached when its branch was deleted and pruned meanwhile', async () => {
    const repo = tempRepo();
    const start = await point(repo, 'try');
    await bind(repo, undefined, [start], 'try');
    const opened = await repo.open();
    await deleteBranch(opened, { name: 'try', tip: start });
    repo.git('gc', '--quiet', '--prune=now');
    const { points, branch } = await nextSession(opened);
    assert.deepEqual([points, branch], [[], null]);
    assert.deepEqual((await claimPendingResume(opened, { agent: 'claude', id: 'late' })).points, []);
  });

  it('gives a pending resume to just one of the Sessions that start', async () => {
    const repo = tempRepo();
    await bind(repo, undefined, [await point(repo, 'try')], 'try');
    const [opened, sessions] = [await repo.open(), [talk(repo), talk(repo)]];
    await Promise.all(sessions.map(({ id }) => claimPendingResume(opened, { agent: 'claude', id })));
    const saved = await Promise.all(sessions.map((session) => save(repo, session)));
    assert.deepEqual(saved.map(({ branch }) => branch).sort(), ['master', 'try']);
  });

  it('follows a renamed branch, and neither revives a deleted one nor falls onto master', async () => {
    const repo = tempRepo();
    const [opened, session] = [await repo.open(), talk(repo)];
    await save(repo, session, { branch: 'try' });
    await renameBranch(opened, 'try', 'better');
    const renamed = await save(repo, session.prompt('two'));
    assert.deepEqual([tip(repo, 'better'), tip(repo, 'try')], [renamed.id, '']);
    await deleteBranch(opened, await findBranch(opened, 'better'));
    assert.match((await save(repo, session.prompt('three'))).warnings[0], /better was deleted/);
    assert.equal(tip(repo, '*'), '');
    await createBranch(opened, 'better', renamed.id);
    assert.equal((await save(repo, session)).id, tip(repo, 'better'));
  });

  it('does not bring back a resumed Point that forget replaced', async () => {
    const repo = tempRepo();
    const session = talk(repo);
    await bind(repo, session, [await point(repo, 'try')], 'master');
    repo.git('update-ref', '-d', 'refs/points/heads/try');
    await addForgotten(await repo.open(), { events: ['claude/other'] });
    assert.deepEqual((await save(repo, session)).parents, []);
  });
});
