import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { cairn, cairnJson, startCairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { tempRepo } from '../support/repo';
import { fakeToken } from '../support/secrets';
import { ClaudeTranscript } from '../support/transcripts/claude';

const SAVE = ['save', '--goal', 'Round totals', '--current-state', 'Half done', '--next-action', 'Run the tests'];

function project() {
  const repo = tempRepo({ 'app.ts': 'one' });
  const env = { HOME: tempFolder(), USERPROFILE: '' };
  env.USERPROFILE = env.HOME;
  const talk = (prompt, minutesAgo = 0, cwd = repo.root) => {
    const transcript = new ClaudeTranscript(env.HOME, cwd).turn(prompt, `did ${prompt}`);
    const time = new Date(Date.now() - minutesAgo * 60_000);
    utimesSync(transcript.path, time, time);
    return transcript;
  };
  const run = (args, variables = {}) => cairn(repo, args, { env: { ...env, ...variables } });
  const json = (args, variables = {}) => cairnJson(repo, args, { env: { ...env, ...variables } });
  const events = (id) =>
    repo
      .git('show', `${id}:session.jsonl`)
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { repo, env, talk, run, json, events };
}

describe('cairn stash', () => {
  it('names the line of a plain file that it skips, and a last one that it leaves', () => {
    const { repo, run } = project();
    const line = JSON.stringify({ role: 'user', text: 'Hi' });
    repo.write({ 'chat.jsonl': `${line}\n\n[${line}]\n${line}\n${line},` });
    const { stdout, stderr } = run(['stash', '--session-file', 'chat.jsonl']);
    assert.match(stdout, /Saved 2 events/);
    assert.match(stderr, /1 unreadable record.*first is line 3\..*last line.*left for the next save/s);
  });

  it('takes the newest Session, says so, and cites a Checkpoint of the files', () => {
    const { repo, talk, run } = project();
    talk('older', 5);
    talk('newer');
    repo.write({ 'app.ts': 'two' });
    const { stdout, stderr } = run(['stash']);
    assert.match(stderr, /newest Session here: Claude Code .*"newer"/);
    assert.match(stdout, /^Saved 2 events .* on master/);
    const { git } = JSON.parse(repo.git('show', 'refs/points/heads/master:manifest.json'));
    assert.equal(repo.git('show', `${git.checkpoint}:app.ts`), 'two');
    assert.match(run(['stash']).stdout, /^Nothing new/);
  });

  it('saves the conversation when the Checkpoint is refused', () => {
    const { repo, talk, json } = project();
    talk('one');
    repo.write({ '.git/index': 'damaged' });
    const { events, warnings } = json(['stash']);
    assert.equal(events, 2);
    assert.match(warnings[0], /no Checkpoint of the files/);
  });

  it("takes the Session that a flag or the agent's variable names, also one started in a folder above", () => {
    const { repo, talk, json } = project();
    const [named, calling, above] = [talk('named', 9), talk('calling', 5), talk('above', 3, join(repo.root, '..'))];
    talk('newest');
    const variables = { CLAUDE_CODE_SESSION_ID: calling.id, CODEX_THREAD_ID: 'of-an-outer-agent' };
    assert.equal(json(['stash'], variables).session.id, calling.id);
    assert.equal(json(['stash', '--session', named.id.slice(0, 8)], variables).session.id, named.id);
    assert.equal(json(['stash'], { CLAUDE_CODE_SESSION_ID: above.id }).session.id, above.id);
  });

  it("refuses rather than save someone else's Session, and names the cause", () => {
    const { repo, talk, run } = project();
    assert.match(run(['stash']).stderr, /No agent's Session was found/);
    talk('other');
    assert.match(run(['stash'], { CLAUDE_CODE_SESSION_ID: 'lost' }).stderr, /calling Claude Code Session lost/);
    assert.match(run(['stash', '--session', 'nope']).stderr, /no Session "nope"/);
    assert.match(run(['stash', '--session-file', 'nope.jsonl']).stderr, /does not exist/);
    assert.equal(run(['stash', '--branch', 'a b']).code, 1);
    assert.equal(repo.git('for-each-ref', 'refs/points'), '');
  });

  for (const sessions of [8, 1]) {
    it(`loses and doubles nothing when eight processes save ${sessions} Session(s) at once`, async function () {
      this.timeout(120_000);
      const { repo, env, talk, events } = project();
      const transcripts = Array.from({ length: sessions }, (_, index) => talk(`task ${index}`));
      const runs = Array.from(
        { length: 8 },
        (_, index) => startCairn(repo, ['stash', '--session-file', transcripts[index % sessions].path], { env }).done,
      );
      for (const { code, stderr } of await Promise.all(runs)) assert.equal(code, 0, stderr);
      const texts = repo
        .git('rev-list', 'refs/points/heads/master')
        .split('\n')
        .flatMap(events)
        .map(({ text }) => text);
      assert.deepEqual(texts.sort(), transcripts.flatMap((_, index) => [`task ${index}`, `did task ${index}`]).sort());
    });
  }
});

describe('cairn sessions', () => {
  it('counts unsaved events as the transcript grows and is saved, under a redacted title', () => {
    const { repo, talk, json } = project();
    const session = talk(`Use ${fakeToken()}`, 0, repo.path('src'));
    const listed = () =>
      json(['sessions']).map(({ agent, id, title, unsavedEvents }) => [agent, id, title, unsavedEvents]);
    assert.deepEqual(listed(), [['claude', session.id, 'Use [redacted]', 2]]);
    json(['stash']);
    assert.equal(listed()[0][3], 0);
    session.prompt('more');
    assert.equal(listed()[0][3], 1);
  });
});

describe('cairn save in a Session', () => {
  it("ends the Session's new events with the handoff, and says which Session it took", () => {
    const { talk, run, events } = project();
    talk('one');
    assert.match(run(SAVE).stdout, /Recorded 2 new events of Claude Code Session \w+, the newest here/);
    assert.deepEqual(
      events('refs/points/heads/master').map(({ type }) => type),
      ['message', 'message', 'handoff'],
    );
  });

  it("moves the Session's branch, where load finds the Point", () => {
    const { repo, talk, run, json } = project();
    talk('one');
    json(['stash', '--branch', 'try']);
    const { point } = JSON.parse(run([...SAVE, '--json']).stdout);
    assert.equal(repo.git('rev-parse', 'refs/points/heads/try'), point);
    assert.equal(JSON.parse(run(['load', '--json']).stdout).point, point);
  });

  it('writes the Savepoint when the transcript cannot be read', () => {
    const { repo, run, events } = project();
    assert.match(run([...SAVE, '--session-file', 'app.ts']).stderr, /recorded without its Session/);
    assert.ok(repo.exists('.savepoint/SAVEPOINT.md'));
    assert.deepEqual(
      events('refs/points/heads/master').map(({ type }) => type),
      ['handoff'],
    );
  });
});
