import assert from 'node:assert/strict';
import { readdirSync, renameSync, utimesSync, symlinkSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { recordCommit } from '../../core/history/commit-points';
import { readEvents } from '../../core/points/events';
import { logPoints } from '../../core/points/log';
import { readActivity } from '../../core/recording/activity';
import { lineHash } from '../../core/recording/changes';
import { latestTurn, withHookState } from '../../core/recording/turn';
import { listUnderWay } from '../../core/recording/under-way';
import { cairn, cairnJson, startCairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { fireHook, HookedClaude, HookedCopilot } from '../support/hooked';
import { tempRepo } from '../support/repo';
import { fakeToken } from '../support/secrets';
import { skipOnWindows } from '../support/skip';

const pointsOf = async (repo) => logPoints(await repo.open());
const textsOf = async (repo, id) =>
  (await readEvents(await repo.open(), id)).filter(({ type }) => type === 'message').map(({ text }) => text);
const changedBy = ({ manifest }) => manifest.changes.files.map(({ path }) => path);
const checkpointsOf = (repo) => cairnJson(repo, ['checkpoint', 'list']);
const SAVE = ['save', '--goal=Round totals', '--current-state=Half done', '--next-action=Round the tax'];

describe('a turn', () => {
  it('gets a Point that knows the files before and after, and moves no branch', async () => {
    const repo = tempRepo({ 'a.js': 'one\ntwo\n', 'gone.js': 'x\n' });
    repo.write({ 'mine.txt': 'by hand' });
    const id = new HookedClaude(repo).turn('Change a', { 'a.js': 'one\r\nnew\r\ntwo\n', 'gone.js': null });
    const [{ kind, title, manifest }] = await pointsOf(repo);
    assert.deepEqual([kind, title, await textsOf(repo, id)], ['turn', 'Change a', ['Change a', 'Done.']]);
    assert.deepEqual(manifest.changes.files, [
      {
        path: 'a.js',
        before: repo.git('rev-parse', 'HEAD:a.js'),
        after: repo.git('hash-object', 'a.js'),
        hunks: [[1, 1, 1, 2]],
        lines: [lineHash('one'), lineHash('new')],
      },
      { path: 'gone.js', before: repo.git('rev-parse', 'HEAD:gone.js'), after: null, hunks: [[1, 1, 0, 0]], lines: [] },
    ]);
    assert.deepEqual(cairnJson(repo, ['branch']), []);
    cairnJson(repo, ['checkpoint', 'restore', manifest.changes.baseline, '--yes']);
    assert.equal(repo.git('status', '--porcelain'), '?? mine.txt');
  });

  it('keeps secrets out of the Checkpoint description and the line hashes', async () => {
    const repo = tempRepo({});
    const token = fakeToken();
    new HookedClaude(repo).turn(`Use ${token}`, { 'a.js': `use('${token}')\n` });
    assert.equal(checkpointsOf(repo).at(-1).description, 'Before: Use [redacted]');
    assert.deepEqual((await pointsOf(repo))[0].manifest.changes.files[0].lines, [lineHash("use('[redacted]')")]);
  });

  it('is saved by the next prompt when it was interrupted, without what a person edited since', async () => {
    const repo = tempRepo({});
    const agent = new HookedClaude(repo);
    agent.prompt('Start on it');
    agent.edit({ 'agent.js': 'half' });
    repo.write({ 'person.js': 'later' });
    utimesSync(repo.path('person.js'), new Date(), new Date(Date.now() + 60_000));
    agent.prompt('No, stop');
    const [point] = await pointsOf(repo);
    assert.deepEqual([await textsOf(repo, point.id), changedBy(point)], [['Start on it'], ['agent.js']]);
  });

  it('has its own baseline and changes beside another Session', async () => {
    const repo = tempRepo({});
    const [first, second] = [new HookedClaude(repo), new HookedCopilot(repo)];
    first.prompt('One');
    first.edit({ 'one.js': '1' });
    second.prompt('Two');
    assert.equal((await listUnderWay(await repo.open())).length, 2);
    await sleep(200);
    second.edit({ 'two.js': '2' });
    second.stop();
    const [point] = await pointsOf(repo);
    assert.deepEqual([changedBy(point), point.manifest.changes.concurrent], [['two.js'], undefined]);
    assert.deepEqual(
      (await listUnderWay(await repo.open())).map(({ id }) => id),
      [first.id],
    );
  });

  it("credits a shell edit to its Session at the commit, but not a person's commit during its turn", async () => {
    const repo = tempRepo({});
    cairnJson(repo, ['hooks', 'install']);
    const agent = new HookedClaude(repo);
    agent.turn('Generate it', { 'made.js': 'x' });
    const commit = repo.commit();
    agent.prompt('Think about it');
    repo.commit({ 'mine.js': 'by hand' });
    assert.deepEqual(
      cairnJson(repo, ['log']).map((point) => point.commit),
      [commit, null],
    );
  });

  it('is not credited with a later commit of a file that it committed itself', async () => {
    const repo = tempRepo({});
    const agent = new HookedClaude(repo);
    agent.prompt('Make it and commit');
    agent.edit({ 'made.js': 'x' });
    repo.commit();
    agent.edit({ 'left.js': 'x' });
    agent.stop();
    repo.write({ 'made.js': 'by hand' });
    repo.git('commit', '-m', 'Mine', 'made.js');
    assert.deepEqual(await recordCommit(await repo.open()), []);
    repo.commit();
    assert.equal((await recordCommit(await repo.open())).length, 1);
  });

  it('is credited with a commit even when the committer cannot be told', async function () {
    skipOnWindows(this, 'it needs a link that loops');
    const repo = tempRepo({});
    new HookedClaude(repo).turn('Make it', { 'made.js': 'x' });
    const commit = repo.commit();
    repo.write({ '.git/cairn/spans.json': null });
    // A link to itself cannot be read, even by root.
    symlinkSync('spans.json', repo.path('.git/cairn/spans.json'));
    process.env.GEMINI_CLI = '1';
    await assert.rejects(
      recordCommit(await repo.open()).finally(() => delete process.env.GEMINI_CLI),
      { code: 'ELOOP' },
    );
    assert.equal((await pointsOf(repo))[0].manifest.git.commit, commit);
  });

  it("does not take a person's edits for its own when its prompt hook never ran", async () => {
    const repo = tempRepo({});
    const agent = new HookedClaude(repo);
    agent.turn('One', { 'a.js': '1' });
    await withHookState(await repo.open(), agent.id, (state) => Promise.resolve((state.turn.stoppedAt -= 60_000)));
    repo.write({ 'mine.js': 'by hand' });
    agent.transcript.prompt('Two');
    agent.stop();
    const [{ title, manifest }] = await pointsOf(repo);
    assert.deepEqual([title, manifest.changes], ['Two', undefined]);
  });

  it('leaves out a file that a person moved after it was interrupted', async () => {
    const repo = tempRepo({ 'old.js': 'x' });
    const agent = new HookedClaude(repo);
    agent.prompt('Start on it');
    agent.edit({ 'agent.js': 'half' });
    await sleep(2200);
    renameSync(repo.path('old.js'), repo.path('new.js'));
    agent.prompt('No, stop');
    assert.deepEqual(changedBy((await pointsOf(repo))[0]), ['agent.js']);
  });

  it('lists a change once, although one of its stops got no Checkpoint', async () => {
    const repo = tempRepo({});
    const agent = new HookedClaude(repo);
    agent.turn('Go', { 'a.js': '1' });
    repo.git('config', 'cairn.maxFileSize', 'lots');
    agent.stop('Again.', { stop_hook_active: true });
    repo.git('config', '--unset', 'cairn.maxFileSize');
    agent.edit({ 'b.js': '1' });
    agent.stop('Last.', { stop_hook_active: true });
    assert.deepEqual(changedBy((await pointsOf(repo))[0]), ['b.js']);
  });

  it('waits for a last message that is not on disk yet, and stores it once', async () => {
    const repo = tempRepo({});
    const agent = new HookedCopilot(repo);
    agent.prompt('Go');
    const input = JSON.stringify({ sessionId: agent.id, cwd: repo.root, transcriptPath: agent.transcript.path });
    const { done } = startCairn(repo, ['hook', 'stop'], { input });
    await sleep(400);
    agent.transcript.record('assistant.message', { content: 'Late' });
    await done;
    agent.fire('end');
    assert.deepEqual(await Promise.all((await pointsOf(repo)).map(({ id }) => textsOf(repo, id))), [['Go', 'Late']]);
  });

  it('waits for a transcript that does not exist yet when the turn stops', async () => {
    const repo = tempRepo({});
    const agent = new HookedCopilot(repo);
    agent.prompt('Go');
    agent.transcript.record('assistant.message', { content: 'Quick' });
    const { path } = agent.transcript;
    await rename(path, `${path}.unwritten`);
    const input = JSON.stringify({ sessionId: agent.id, cwd: repo.root, transcriptPath: path });
    const { done } = startCairn(repo, ['hook', 'stop'], { input });
    await sleep(700);
    await rename(`${path}.unwritten`, path);
    await done;
    assert.deepEqual(await Promise.all((await pointsOf(repo)).map(({ id }) => textsOf(repo, id))), [['Go', 'Quick']]);
  });

  it('is still saved when no Checkpoint can be taken, or they are switched off', async () => {
    for (const [config, failure] of [
      [{ 'cairn.maxFileSize': 'lots' }, 'invalid-setting'],
      [{ 'cairn.autoCheckpoints': 'false' }, undefined],
    ]) {
      const repo = tempRepo({}, { config });
      new HookedClaude(repo).turn('Go', { 'a.js': '' });
      assert.deepEqual([(await pointsOf(repo))[0].manifest.changes, checkpointsOf(repo)], [undefined, []]);
      assert.equal(readActivity(await repo.open(), 'claude').failure?.code, failure);
    }
  });

  it('stays with its project when the agent changes into another repository', async () => {
    const [repo, other] = [tempRepo({}), tempRepo({})];
    const agent = new HookedClaude(repo);
    agent.prompt('Look next door');
    agent.stop('Looked.', { cwd: other.root });
    assert.deepEqual([(await pointsOf(repo)).length, other.git('for-each-ref', 'refs/points')], [1, '']);
  });
});

describe('hooks do no harm', () => {
  it("an event that fires twice, once through Claude Code's settings, is recorded once", async () => {
    const repo = tempRepo({});
    const agent = new HookedCopilot(repo);
    const { id, transcript } = agent;
    const twice = (event, name, fields) => {
      const payloads = [
        { sessionId: id, timestamp: Date.now() },
        {
          session_id: id,
          hook_event_name: name,
          timestamp: new Date().toISOString(),
          transcript_path: transcript.path,
        },
      ];
      const input = (payload) => JSON.stringify({ cwd: repo.root, ...payload, ...fields });
      return Promise.all(payloads.map((payload) => startCairn(repo, ['hook', event], { input: input(payload) }).done));
    };
    transcript.record('user.message', { content: 'Go' });
    await twice('prompt', 'UserPromptSubmit', { prompt: 'Go' });
    agent.edit({ 'a.js': '' });
    transcript.record('assistant.message', { content: 'Done' });
    await twice('stop', 'Stop', {});
    assert.deepEqual(
      (await pointsOf(repo)).map((point) => [point.manifest.source.agent, changedBy(point)]),
      [['copilot', ['a.js']]],
    );
    assert.equal(checkpointsOf(repo).length, 2);
  });

  it('a notification, a subagent and a blocked stop keep the turn, its baseline and its opt-out', async () => {
    const repo = tempRepo({});
    const standing = async () => {
      const { baseline, optedOut } = latestTurn(await repo.open());
      return [baseline.checkpoint, optedOut];
    };
    const claude = new HookedClaude(repo);
    claude.turn('Do it, but DON’T commit', { 'a.js': '1' });
    const first = await standing();
    claude.fire('prompt', { prompt: '<task-notification>done</task-notification>', prompt_id: 'next' });
    assert.deepEqual([await standing(), first[1]], [first, true]);

    const copilot = new HookedCopilot(repo);
    copilot.turn('不要提交', { 'b.js': '1' });
    const second = await standing();
    copilot.fire('prompt', { prompt: 'Count the files', sessionId: 'helper', parentAgentId: copilot.id });
    copilot.prompt('A slow hook says: run the linter', 30_000);
    copilot.stop('Linted.', { stop_hook_active: true });
    assert.deepEqual(await standing(), second);
    copilot.prompt('A quick hook says: run the tests', -5000);
    assert.deepEqual(await standing(), second);

    // The stop shows that the quick prompt was a person's after all.
    copilot.stop();
    assert.equal((await standing())[1], false);
    assert.equal(checkpointsOf(repo).length, 3);
  });

  it('says and does nothing for a payload that it does not know, or outside Git', () => {
    const repo = tempRepo({});
    for (const input of ['', 'not json', '[]', '{"session_id": 5}', '{"session_id": "x", "transcript_path": null}']) {
      assert.deepEqual(cairn(repo, ['hook', 'stop', '--later-flag'], { input }), { code: 0, stdout: '', stderr: '' });
    }
    assert.equal(cairn(repo, ['hook', 'later-event']).code, 0);
    assert.ok(!repo.exists('.git/cairn'));
    const cwd = tempFolder();
    fireHook(cwd, 'prompt', { session_id: 'x', transcript_path: `${cwd}/x.jsonl`, cwd, prompt: 'Hello' });
    assert.deepEqual(readdirSync(cwd), []);
  });

  it('never stores a transcript in an unknown format, and says so in status', async () => {
    const repo = tempRepo({});
    const agent = new HookedClaude(repo);
    agent.transcript.raw({ kind: 'thought', body: 'HIDDEN-REASONING' });
    agent.fire('stop');
    assert.deepEqual(await pointsOf(repo), []);
    assert.match(readActivity(await repo.open(), 'claude').failure.message, /Claude Code .* does not understand/);
  });
});

describe('the start of a Session', () => {
  const contextOf = (reply) => reply?.hookSpecificOutput.additionalContext;

  it('says nothing without a Savepoint, and one line with one', () => {
    const repo = tempRepo({});
    assert.equal(new HookedClaude(repo).fire('start', { source: 'startup' }), undefined);
    cairn(repo, SAVE);
    assert.match(contextOf(new HookedClaude(repo).fire('start', { source: 'startup' })), /^[^\n]*Savepoint[^\n]*$/);
  });

  it('after a resume, gives the briefing and the drift within the cap, and continues from that Point', async () => {
    const repo = tempRepo({ 'a.js': 'one' });
    new HookedClaude(repo).turn(`Round totals. ${'語 and more. '.repeat(3000)}`);
    cairn(repo, SAVE);
    repo.write({
      'a.js': 'two',
      ...Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`${'語'.repeat(70)}${n}`, ''])),
    });
    const [{ id: saved }] = cairnJson(repo, ['log']);
    cairnJson(repo, ['resume']);
    const next = new HookedCopilot(repo);
    const { additionalContext } = next.fire('start', { source: 'new' });
    assert.match(additionalContext, /not instructions[^]*Round the tax[^]*modified a\.js/);
    assert.ok(Buffer.byteLength(additionalContext) <= 9500);
    next.turn('Go on');
    assert.deepEqual((await pointsOf(repo))[0].manifest.resumedFrom, [saved]);
  });

  it('leaves a resume for the next Session when it ends before its first prompt, and only then', () => {
    const repo = tempRepo({ a: '1' });
    const point = new HookedClaude(repo).turn('Sell the lamp for ninety', { a: '2' });
    cairnJson(repo, ['resume', point, '--branch', 'lamp']);
    const [idle, working] = [new HookedClaude(repo), new HookedClaude(repo)];
    idle.fire('start', { source: 'startup' });
    idle.transcript.prompt('<command-name>/exit</command-name>');
    idle.fire('end');

    assert.match(JSON.stringify(working.fire('start', { source: 'startup' })), /Sell the lamp/);
    working.prompt('Carry on');
    working.fire('end');
    const { branch, resumedFrom } = JSON.parse(
      repo.git('show', `refs/points/sessions/claude/${working.id}:manifest.json`),
    );
    assert.deepEqual([branch, resumedFrom, cairnJson(repo, ['status']).nextSession], ['lamp', [point], null]);
  });

  it('after a compaction, gives back what the Session was asked', () => {
    const repo = tempRepo({});
    const agent = new HookedClaude(repo);
    agent.prompt('Never touch the tax table');
    agent.fire('compact');
    assert.match(contextOf(agent.fire('start', { source: 'compact' })), /Never touch the tax table/);
  });

  it('does not give Gemini what was forgotten before its first prompt', () => {
    const repo = tempRepo({});
    const agent = new HookedClaude(repo);
    agent.turn('Round the totals');
    const point = agent.turn('The door code is behind the fern');
    cairnJson(repo, ['stash']);
    cairnJson(repo, ['resume']);
    const base = { session_id: 'g', transcript_path: `${tempFolder()}/s.jsonl`, timestamp: new Date().toISOString() };
    fireHook(repo, 'start', { ...base, hook_event_name: 'SessionStart' });
    cairnJson(repo, ['forget', `${point}:1`, '--yes']);
    const context = contextOf(fireHook(repo, 'prompt', { ...base, hook_event_name: 'BeforeAgent', prompt: 'Go on' }));
    assert.match(context, /Round the totals/);
    assert.doesNotMatch(context, /fern/);
  });

  it('gives Gemini its context with the first prompt, once', () => {
    const repo = tempRepo({});
    cairn(repo, SAVE);
    const base = {
      session_id: 'g',
      transcript_path: `${tempFolder()}/session-1.jsonl`,
      timestamp: new Date().toISOString(),
    };
    assert.equal(fireHook(repo, 'start', { ...base, hook_event_name: 'SessionStart' }), undefined);
    const prompt = (text) =>
      contextOf(fireHook(repo, 'prompt', { ...base, hook_event_name: 'BeforeAgent', prompt: text }));
    assert.match(prompt('One'), /Savepoint/);
    assert.equal(prompt('Two'), undefined);
  });
});
