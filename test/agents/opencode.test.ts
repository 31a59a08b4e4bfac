import assert from 'node:assert/strict';
import { opencode, opencodeServer } from '../support/agents/clis/opencode';
import { connectedProject, conversation, FIX, TEST } from '../support/agents/project';

const say = (text: string) => ({ say: text });

describe('OpenCode, while its server keeps the database open', () => {
  it('records a command as typed, a rewind, a compaction with its briefing, and a fork', async () => {
    const project = connectedProject(opencode);
    project.cairn('setup', '--agent', 'opencode', '--scope', 'repo', '--apply');
    const typed = ['Sell the lamp', '/savepoint load', '/undo', '/compact', 'Carry on', '/fork', 'Try a vase'];
    const { requests } = await project.ask(
      opencodeServer,
      typed.join('\n'),
      ['One.', 'Two.', 'Three.', 'Four.'].map(say),
    );
    assert.match(requests[1], /run `cairn load`[^]*Arguments: load/);

    const points = project.points();
    const events = points.flatMap(({ events }) => events);
    assert.deepEqual(
      events.map(({ type, text }) => (type === 'message' ? text : type)),
      [
        'Sell the lamp',
        'One.',
        '/savepoint load',
        'Two.',
        'rewind',
        'summary',
        'Carry on',
        'Three.',
        'Try a vase',
        'Four.',
      ],
    );
    assert.equal(events[4].undoes.after, events[1].id);
    // The plugin is there twice, and briefs once.
    const briefed = requests.map((request) => request.split(/^# (?:Briefing|Resumed history)$/m).length - 1);
    assert.deepEqual(briefed.slice(0, 3), [0, 0, 1]);
    const [origin, fork] = points.slice(-2);
    assert.notEqual(fork.source.session, origin.source.session);
    assert.deepEqual(fork.parents, [origin.id]);
  });
});

describe('OpenCode, run for one prompt', () => {
  it("keeps a subagent's work and tokens in its parent's turn, and closes a turn that it cannot ask", async () => {
    const project = connectedProject(opencode);
    project.cairn('milestone', 'init', '--mode', 'smart');
    // The scripted model has no step for a subagent, so this one's `mcp` step starts it.
    const delegating = { ...opencode, mcp: (name, input) => ({ name, input }) };
    const task = { mcp: 'task', input: { description: 'Fix', prompt: 'Make it 90', subagent_type: 'general' } };
    const { tokens } = await project.ask(delegating, 'Lower the price', [task, FIX, say('Made.'), TEST, say('Done.')]);

    const [point, ...others] = project.points();
    assert.deepEqual(others, []);
    assert.deepEqual(conversation(point.events.filter(({ subagent }) => subagent === 'general')), [
      'system: Make it 90',
      'assistant: Made.',
    ]);
    assert.equal(
      point.usage[0].output,
      tokens.reduce((sum, { output }) => sum + output, 0),
    );
    assert.match(JSON.stringify(project.cairn('why', 'price.js:1')), /Lower the price/);
    assert.equal(project.repo.git('log', '--format=%s'), 'Start');
    assert.equal(project.cairn('sessions').length, 1);
  });
});
