import assert from 'node:assert/strict';
import { pi } from '../support/agents/clis/pi';
import { connectedProject, conversation, FIX } from '../support/agents/project';

const SETTINGS = '.pi/agent/settings.json';

describe('Pi', () => {
  it('is briefed after a compaction, of which the summary is kept', async () => {
    const project = connectedProject(pi);
    const compaction = { keepRecentTokens: 1, reserveTokens: 127_900 };
    project.home.write({ [SETTINGS]: JSON.stringify({ ...JSON.parse(pi.settings[SETTINGS]), compaction }) });
    await project.ask(pi, 'Sell the lamp for ninety', [{ say: 'Agreed.' }]);
    project.home.write(pi.settings);
    const { requests } = await project.askAgain(pi, 'Carry on', [FIX, { say: 'Done.' }]);
    assert.match(requests[0], /A side answer[^]*# Briefing[^]*Sell the lamp for ninety/);
    const events = project.points().flatMap((point) => point.events);
    assert.equal(events.filter(({ type }) => type === 'summary').length, 1);
    assert.deepEqual(conversation(events), [
      'user: Sell the lamp for ninety',
      'assistant: Agreed.',
      'user: Carry on',
      'assistant: Done.',
    ]);
  });
});
