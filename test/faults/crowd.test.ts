import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { readActivity } from '../../core/recording/activity';
import { readStatus } from '../../core/workflows/status';
import { operations } from '../../extension/worker/operations';
import { cairnJson, startCairn } from '../support/cli';
import { HookedClaude } from '../support/hooked';
import { tempRepo, type TestRepo } from '../support/repo';
import { assertSound, storedEvents } from './support/checks';
import { fractions, SEED, TURNS } from './support/sizes';

const AGENTS = 8;
const EACH = Math.ceil(TURNS / AGENTS);

async function converse(agent: HookedClaude, name: string) {
  const fire = async (event: 'prompt' | 'stop', fields: object) => {
    const input = JSON.stringify(agent.payload(event, fields));
    const { code, stderr } = await startCairn(agent.repo, ['hook', event], { input }).done;
    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
  };
  const said: string[] = [];
  for (const [turn, pause] of fractions(name, EACH).entries()) {
    const [prompt, answer, prompt_id] = [`Ask ${name} ${turn}`, `Answer ${name} ${turn}`, randomUUID()];
    await fire('prompt', { prompt, prompt_id });
    agent.transcript.prompt(prompt);
    agent.edit({ [`${name}/${turn % 5}.txt`]: `${answer}\n` });
    await sleep(pause * 100);
    agent.transcript.answer(answer);
    await fire('stop', { prompt_id, last_assistant_message: answer });
    said.push(prompt, answer);
  }
  return said;
}

async function refreshViews(repo: TestRepo) {
  const opened = await repo.open();
  const [status, { points }] = await Promise.all([
    readStatus(opened),
    operations.readGraph(opened),
    operations.branchOverview(opened),
    operations.listPoints(opened, { limit: 50 }),
    operations.listSessions(opened, []),
    operations.listWithRemoved(opened),
    operations.milestoneStatus(opened),
  ]);
  assert.deepEqual([status.problems, points.filter(({ damage }) => damage)], [[], []]);
  if (points[0]) await operations.pointDocument(opened, points[0].id);
}

describe(`Eight agents, the editor's views and a user at once (seed ${SEED})`, () => {
  it(`lose and double no event, and fail no commit, in ${EACH * AGENTS} turns`, async function () {
    this.timeout(120_000 * EACH);
    const repo = tempRepo({ 'user.txt': 'start\n' });
    cairnJson(repo, ['hooks', 'install']);
    const git = (...args: string[]) => promisify(execFile)('git', args, { cwd: repo.root });
    const agents = Array.from({ length: AGENTS }, () => new HookedClaude(repo));
    const failures: unknown[] = [];
    let talking = true;
    const meanwhile = async (action: (count: number) => Promise<unknown>) => {
      let count = 0;
      do {
        await action(++count).catch((error) => failures.push(error));
        await sleep(200);
      } while (talking);
      return count;
    };

    const [said, commits, refreshes] = await Promise.all([
      Promise.all(agents.map((agent, n) => converse(agent, `agent-${n}`))).finally(() => (talking = false)),
      meanwhile(async (count) => {
        repo.write({ 'user.txt': `${count}\n` });
        await git('add', '-A');
        assert.equal((await git('commit', '--quiet', '-m', `Commit ${count}`)).stderr, '');
        // One person does one thing at a time. Git's own commands can trip over `git gc` without Cairn.
        if (count % 2 === 1) await git('gc', '--quiet');
      }),
      meanwhile(() => refreshViews(repo)),
    ]);

    assert.deepEqual(failures, []);
    const opened = await repo.open();
    for (const source of ['claude', 'git']) assert.equal(readActivity(opened, source).failure, null);
    const events = storedEvents(repo, '--glob=refs/points/*');
    assert.equal(new Set(events.map(({ id }) => id)).size, events.length, 'An event is stored twice.');
    assert.equal(events.length, 4 * EACH * AGENTS);
    for (const [n, expected] of said.entries()) {
      const stored = events.map(({ text }) => text).filter((text) => text.includes(` agent-${n} `));
      assert.deepEqual(stored, expected);
    }
    assert.equal(repo.git('rev-list', '--count', 'HEAD'), `${commits + 1}`);
    assertSound(repo);
    console.log(`      ${commits} commits, a git gc after every other one, and ${refreshes} refreshes of the views`);
  });
});
