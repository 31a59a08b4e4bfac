import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { MCP_VARIABLE } from '../../../core/agents/profiles';
import { chooseSession } from '../../../core/recording/choose';
import { recordSpan } from '../../../core/recording/under-way';
import { tempRepo } from '../../support/repo';
import { ClaudeTranscript } from '../../support/transcripts/claude';

describe('choosing the calling Session', () => {
  async function twoSessions() {
    const repo = tempRepo();
    const [older, newer] = [0, 1].map((age) => {
      const { id, path } = new ClaudeTranscript(homedir(), repo.root).turn('Ask', 'Answer');
      utimesSync(path, 1000 + age, 1000 + age);
      return { agent: 'claude' as const, id };
    });
    return { repo: await repo.open(), older, newer };
  }

  it('takes the newest only where that is allowed', async () => {
    const { repo, newer } = await twoSessions();
    assert.equal(await chooseSession(repo, { newest: false }), undefined);
    const { session, foundBy } = await chooseSession(repo, { newest: true });
    assert.deepEqual([session.id, foundBy], [newer.id, 'newest']);
  });

  it('takes the only one with a turn under way for an unnamed agent, and lists them when there are several', async () => {
    const { repo, older, newer } = await twoSessions();
    await recordSpan(repo, { ...older, path: '' }, 'begin');
    assert.equal(await chooseSession(repo, { newest: false }), undefined);
    process.env[MCP_VARIABLE] = '1';
    try {
      const { session, foundBy } = await chooseSession(repo, { newest: true });
      assert.deepEqual([session.id, foundBy], [older.id, 'turn']);
      await recordSpan(repo, { ...newer, path: '' }, 'begin');
      await assert.rejects(chooseSession(repo, { newest: true }), {
        code: 'ambiguous-session',
        message: new RegExp(`${newer.id}.*${older.id}`),
      });
    } finally {
      delete process.env[MCP_VARIABLE];
    }
  });
});
