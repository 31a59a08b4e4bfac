import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentCli } from '../support/agents/agents';
import { cline } from '../support/agents/clis/cline';
import { connectedProject, conversation, FIX, type Project } from '../support/agents/project';

const headless: AgentCli = {
  ...cline,
  terminal: undefined,
  launch(launch) {
    const { args, ...rest } = cline.launch(launch);
    return { ...rest, args: args.map((arg) => (arg === '--tui' ? '--act' : arg)) };
  },
};

/** On a slow machine the stop hook outlives it. */
async function recorded(project: Project, answer: string) {
  const deadline = Date.now() + 30_000;
  while (!JSON.stringify(project.points()).includes(answer) && Date.now() < deadline) await sleep(200);
}

describe('Cline without a terminal', () => {
  it('records the turn, though it exits at once', async () => {
    const project = connectedProject(headless);
    await project.ask(headless, 'Take ten off the price', [FIX, { say: 'The price is now 90.' }]);
    await recorded(project, 'The price is now 90.');
    const [{ events, changes }] = project.points();
    assert.deepEqual(conversation(events), ['user: Take ten off the price', 'assistant: The price is now 90.']);
    assert.deepEqual(
      changes.files.map(({ path }) => path),
      ['price.js'],
    );
  });

  it('is briefed after a compaction in mid-turn', async () => {
    const cramped: AgentCli = {
      ...headless,
      launch(launch) {
        const { files = {}, ...rest } = headless.launch(launch);
        const [[name, text]] = Object.entries(files);
        return { ...rest, files: { [name]: text.replace('"model":', '"contextWindow":16000,"model":') } };
      },
    };
    const long = (from: number) => ({ shell: `seq ${from} ${from + 2500}` });
    const steps = [long(100_000), long(200_000), long(300_000), long(400_000), { say: 'Counted.' }];
    const project = connectedProject(cramped);
    const { requests } = await project.ask(cramped, 'Count the lamps', steps);
    assert.match(requests.at(-1)!, /A side answer[^]*# Briefing[^]*Count the lamps/);
    await recorded(project, 'Counted.');
    assert.ok(project.points().some(({ events }) => events.some(({ type }) => type === 'summary')));
  });
});
