import assert from 'node:assert/strict';
import { statSync, truncateSync } from 'node:fs';
import { tempFolder } from '../../support/environment';
import { CopilotTranscript } from '../../support/transcripts/copilot';
import { outline, readTranscript } from '../../support/transcripts/read';

const start = () => new CopilotTranscript(tempFolder('home'), '/work/shop');

describe('Copilot CLI transcripts', () => {
  it("tells a blocked stop's reason from the same words typed later", async () => {
    const log = start().record('hook.end', { output: { decision: 'block', reason: 'Save' } });
    const { events } = await readTranscript(log.turn('Save', '1').turn('Save', '2').path);
    assert.deepEqual(outline(events), ['system: Save', 'assistant: 1', 'user: Save', 'assistant: 2']);
  });

  it('never takes success for exit code 0', async () => {
    const log = start().tool('bash', { command: 'a' }, { shellExecution: { exitCode: 3 } });
    log.tool('bash', { command: 'b' }, { result: { content: 'x\n<exited with exit code 1>' } });
    log.tool('bash', { command: 'c' }, { result: { content: 'still running' } });
    const results = (await readTranscript(log.path)).events.filter(({ type }) => type === 'tool_result');
    assert.deepEqual(
      results.map(({ tool }) => [tool?.command, tool?.exitCode]),
      [
        ['a', 3],
        ['b', 1],
        ['c', undefined],
      ],
    );
  });

  it('lists the files of a patch', async () => {
    const log = start().tool('apply_patch', '*** Begin Patch\n*** Add File: a.ts\n+1\n*** Delete File: b.ts\n', {});
    const [call] = (await readTranscript(log.path)).events;
    assert.deepEqual([call?.tool?.paths, call?.tool?.edits], [['a.ts', 'b.ts'], true]);
  });

  it('starts again after a rewind cut the file, with the same ids', async () => {
    const log = start().turn('One', '1');
    const { size } = statSync(log.path);
    const before = await readTranscript(log.turn('Two', '2').path);
    truncateSync(log.path, size);
    log.record('session.info', { infoType: 'rewind', message: 'Rewound.' }).turn('Three', '3');
    const after = await readTranscript(log.path, before.position);
    assert.equal(after.tally.restarted, true);
    const fresh = after.events.filter(({ id }) => !before.events.some((event) => event.id === id));
    assert.deepEqual(outline(fresh), ['rewind: Rewound.', 'user: Three', 'assistant: 3']);
  });
});
