import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { identifySession } from '../../../core/agents/read';
import type { SessionEvent } from '../../../core/agents/session';
import { showPoint } from '../../../core/briefing/show';
import { readCaptions, setCaption } from '../../../core/checkpoints/captions';
import { applyForget, describeForget, describeForgotten } from '../../../core/forget/apply';
import { planForget } from '../../../core/forget/plan';
import type { Repo } from '../../../core/git/repo';
import { readEvents } from '../../../core/points/events';
import { withoutForgottenTitles } from '../../../core/points/forgotten';
import { quotesPoints } from '../../../core/points/quotations';
import { bindResume } from '../../../core/recording/binding';
import { captionBaseline } from '../../../core/recording/captions';
import { saveSession } from '../../../core/recording/save-session';
import { saveSavepoint } from '../../../core/savepoints/save';
import { writeBriefing } from '../../../core/workflows/briefing';
import { prepareLaunch } from '../../../core/workflows/launch';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { MASTER, prompt, push, reachableText, say, team } from '../../support/team';
import { ClaudeTranscript } from '../../support/transcripts/claude';

const PRIVATE = 'The merger with *Northwind* closes in May, if qty <= 10';

const result = (text: string, tool: Partial<SessionEvent['tool']>): SessionEvent => ({
  id: `result-${JSON.stringify(tool).length}-${text.length}`,
  role: 'tool',
  type: 'tool_result',
  text,
  tool: { name: 'Bash', ...tool },
});

async function forget(repo: Repo, name: string) {
  const plan = await planForget(repo, name);
  const forgotten = await applyForget(repo, plan);
  return { plan, ...forgotten, report: describeForgotten(plan, forgotten) };
}

const save = async (repo: Repo, { path }: ClaudeTranscript, changes?) =>
  (await saveSession(repo, await identifySession(path), { kind: 'stash', changes })).id ?? '';

describe("Cairn's own output", () => {
  it('is known however it was asked for', () => {
    for (const tool of [
      ...[
        'cairn resume && npm test',
        'cd app; cairn --repo . show master | head',
        'NO_COLOR=1 npx -y cairn@latest search x 2>&1',
        'bash -lc "cairn why a.js:1"',
        'echo "$(cairn text)"',
        'for p in a b; do ~/.cairn/bin/cairn log $p; done',
        'node /opt/cairn/dist/cli.js load',
        'sed -n 50,90p .savepoint/briefings/0a1b2c3d.md',
      ].map((command) => ({ command })),
      ...['mcp__cairn__resume', 'mcp_cairn_search', 'cairn-show'].map((name) => ({ name })),
      { name: 'Read', paths: ['C:\\shop\\.savepoint\\SAVEPOINT.md'] },
    ])
      assert.equal(quotesPoints(result('words', tool)), 'surely', JSON.stringify(tool));
  });

  it('is not taken for output that only mentions it', () => {
    for (const command of [
      'git -C cairn log',
      'grep -r "cairn resume" docs',
      'cairn run -- npm test',
      'cairn log --help',
    ])
      assert.equal(quotesPoints(result('words', { command })), undefined, command);
  });

  it('is stored as a reference, also when it is recorded after its source was forgotten', async () => {
    const { ours, remote } = team();
    const repo = await ours.open();
    const point = await say(ours, 'one', PRIVATE);
    const [briefing, shown] = [(await writeBriefing(repo, [point])).markdown, (await showPoint(repo, point)).markdown];
    const reader = new ClaudeTranscript(tempFolder(), ours.root).prompt('Go on');
    reader.bash('cairn resume && npm test', `${briefing}\n1 failing`, 1);
    const [, , stored] = await readEvents(repo, await save(repo, reader));
    assert.deepEqual(
      [stored.text, stored.tool?.exitCode],
      [`[Left out: output with what Cairn quoted from ${point.slice(0, 8)}]`, 1],
    );

    // Neither the call nor the file says that these are Cairn's.
    reader.bash('./catch-up', briefing).tool('Read', { file_path: '/tmp/out.txt' }, shown.replace(/^/gm, '  1\t'));
    reader.bash('cairn sessions', `claude one ${PRIVATE}`).bash('npm test', '3 passing');
    await forget(repo, 'one');
    await save(repo, reader);
    await push(ours);
    assert.doesNotMatch(reachableText(remote), /Northwind/);
    assert.match(reachableText(remote), /3 passing/);
  });

  for (const subject of ['a Session', 'an event']) {
    it(`goes with ${subject} where an earlier version stored it, and other copies are listed`, async () => {
      const { ours, remote } = team();
      const repo = await ours.open();
      const point = await say(ours, 'one', `${PRIVATE}. Tell nobody about that.`);
      const { file } = await prepareLaunch(repo, { points: [point], connected: false });
      const unrelated = result('Goal: Round the totals', { command: 'cairn load' });
      const events = [
        result((await writeBriefing(repo, [point])).markdown, { command: 'cairn resume && npm test', exitCode: 1 }),
        result(`${point.slice(0, 8)}:1  user  …Northwind…`, { name: 'mcp__cairn__search' }),
        result(`- Goal: ${PRIVATE.replace('<', '&lt;').slice(0, 38)} […]`, { command: 'cairn text | head -3' }),
        result(JSON.stringify({ prompt: PRIVATE }), { command: 'cairn why a.js:1 --json' }),
        unrelated,
        { ...prompt('So: the merger with Northwind closes in May, yes?'), role: 'assistant' },
      ];
      await say(ours, 'two', 'Go on', { events, resumedFrom: [point] });

      const { plan, repeatedAt, report } = await forget(repo, subject === 'a Session' ? 'one' : `${point}:1`);
      assert.match(describeForget(plan), /4 quotations/);
      assert.equal(existsSync(file), false);
      const tip = ours.git('rev-parse', MASTER);
      assert.deepEqual(repeatedAt, [`${tip}:6`]);
      assert.match(report, new RegExp(`${tip}:6.*claude/one`, 's'));
      assert.deepEqual(plan.transcripts.toSorted(), ['claude/one', 'claude/two']);
      const after = await readEvents(repo, tip);
      assert.deepEqual([after[0].tool, after[4]], [events[0].tool, unrelated]);

      await forget(repo, repeatedAt[0]);
      await push(ours);
      assert.doesNotMatch(reachableText(remote), /Northwind/);
    });
  }

  it('goes from a worktree whose Git directory is kept apart, as that of a submodule is', async () => {
    const { ours } = team();
    ours.git('init', '--quiet', '--separate-git-dir', `${tempFolder()}/apart`);
    const repo = await ours.open();
    const { file } = await prepareLaunch(repo, { points: [await say(ours, 'one', PRIVATE)], connected: false });
    assert.deepEqual((await forget(repo, 'one')).plan.briefings, [file]);
  });

  it('goes from Savepoints drafted from it, and a later save does not bring it back', async () => {
    const { ours, remote } = team();
    const repo = await ours.open();
    const [first, second] = [1, 2].map(() => new ClaudeTranscript(tempFolder(), ours.root));
    first.turn(`# Plan\n${PRIVATE}.\n${'Rename the reports. '.repeat(50)}`, 'The Contoso bid was withdrawn on Monday.');
    const { point } = await saveSavepoint(repo, {}, { sessionFile: first.path });
    await bindResume(repo, undefined, { points: [point], branch: 'master' });
    second.turn('continue', 'Ready.');
    await saveSavepoint(repo, {}, { sessionFile: second.path });
    assert.match(ours.git('show', `${MASTER}:savepoint/SAVEPOINT.md`), /Northwind.*Contoso/s);

    const { leftOnDisk, report } = await forget(repo, first.id);
    assert.deepEqual(leftOnDisk, [ours.path('.savepoint/SAVEPOINT.md')]);
    assert.match(report, /later turns are not recorded/);
    second.turn('Round the totals to cents', 'Rounded.');
    await saveSavepoint(repo, {}, { sessionFile: second.path, force: true });
    await push(ours);
    assert.doesNotMatch(reachableText(remote), /Northwind|Contoso/);
    assert.match(ours.git('show', `${MASTER}:savepoint/SAVEPOINT.md`), /Round the totals/);
  });
});

describe("the agent's own title for a Session", () => {
  it('goes with the first prompt, which it was made from, in a fork too', async () => {
    const { ours, remote } = team();
    const repo = await ours.open();
    const transcript = new ClaudeTranscript(tempFolder(), ours.root).turn(PRIVATE, 'Noted.').turn('Go on', 'Done.');
    transcript.raw({ type: 'ai-title', aiTitle: 'Plan the Northwind deal', sessionId: transcript.id });
    const title = async ({ path }) => withoutForgottenTitles(repo, [await identifySession(path)])[0].title;
    const point = await save(repo, transcript);
    await forget(repo, `${point}:3`);
    assert.equal(await title(transcript), 'Plan the Northwind deal');

    await forget(repo, `${point}:1`);
    const fork = transcript.fork().turn('continue', 'Ready.');
    assert.deepEqual([await title(transcript), await title(fork)], ['[forgotten]', '[forgotten]']);
    await saveSavepoint(repo, {}, { sessionFile: fork.path });
    await push(ours);
    assert.doesNotMatch(reachableText(remote), /Northwind/);
  });
});

describe("the description of a forgotten prompt's baseline", () => {
  it('goes only if it quotes that prompt', async () => {
    const folder = tempRepo({});
    const repo = await folder.open();
    const [saved, shared, own] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));
    const transcript = new ClaudeTranscript(tempFolder(), folder.root);
    await setCaption(repo, saved, { text: 'Ship the cart' });
    await captionBaseline(repo, shared, transcript.id, 'The next turn, on the same files');
    await captionBaseline(repo, own, transcript.id, `${'<context> '.repeat(7)}${PRIVATE}`);
    for (const baseline of [saved, shared, own]) {
      const point = await save(repo, transcript.turn(PRIVATE, 'Noted.'), { baseline, files: [] });
      await forget(repo, `${point}:1`);
    }
    assert.deepEqual(Object.keys(readCaptions(repo)), [saved, shared]);
  });
});
