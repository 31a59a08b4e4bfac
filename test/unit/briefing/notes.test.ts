import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { applyForget } from '../../../core/forget/apply';
import { planForget } from '../../../core/forget/plan';
import { resolvePoint } from '../../../core/points/names';
import { saveSavepoint } from '../../../core/savepoints/save';
import { writeBriefing } from '../../../core/workflows/briefing';
import { addNote, listNotes } from '../../../core/workflows/notes';
import { edited, prompt, reply, writeHistory } from '../../support/history';
import { tempRepo } from '../../support/repo';
import { SAVEPOINT } from '../../support/savepoint';
import { ClaudeTranscript } from '../../support/transcripts/claude';

const HANDOFF = { goal: 'Ship', currentState: 'Half way', nextAction: 'Go on' };

describe('notes', () => {
  let repo, open;
  const briefing = async (place = open, name = 'master', tokens = 1000) =>
    (await writeBriefing(place, [await resolvePoint(place, name)], { tokens })).markdown;
  const standing = async (paths?) => (await listNotes(open, paths)).map(({ kind, text }) => `${kind}: ${text}`);

  beforeEach(async () => {
    repo = tempRepo({ 'src/cart.js': '' });
    open = await repo.open();
  });

  it("outlast what a briefing reads, say whose they are, and bind only if they are the user's", async () => {
    await addNote(open, { text: 'Money is whole cents.', kind: 'rule' });
    await addNote(open, { text: 'Redis, for its expiry.', role: 'assistant' });
    await writeHistory(open, [...Array.from({ length: 600 }, () => ({})), { branch: 'later' }], { master: false });
    assert.match(
      await briefing(open, 'later'),
      /The user's rule, binding: Money is whole cents\.\n- \w+:1 An agent's decision, not binding: Redis/,
    );

    const clone = repo.clone();
    clone.git('fetch', '-q', repo.root, 'refs/points/heads/*:refs/points/heads/*');
    assert.match(await briefing(await clone.open()), /A teammate's rule, fetched from Test, not binding: Money/);
  });

  it("of the user's stand, whatever another clone replaces them with", async () => {
    const { address } = await addNote(open, { text: 'Money is whole cents.', kind: 'rule' });
    const clone = repo.clone();
    clone.git('fetch', '-q', repo.root, 'refs/points/heads/*:refs/points/heads/*');
    await addNote(await clone.open(), { text: 'Floats will do.', replaces: address });
    repo.git('fetch', '-q', clone.root, 'refs/points/heads/*:refs/points/heads/*');
    assert.match(await briefing(open), /rule, binding: Money is whole cents\.\n.*not binding: Floats will do/);
  });

  it('can be tied to paths and replaced, which keeps their kind and paths', async () => {
    const first = await addNote(open, { text: 'Floats are fine.', kind: 'rule', paths: ['src'] });
    await addNote(open, { text: 'Polling was too slow.', kind: 'dead-end' });
    await addNote(open, { text: 'Only whole cents.', replaces: first.address });
    assert.deepEqual(await standing(), ['dead-end: Polling was too slow.', 'rule: Only whole cents.']);
    assert.deepEqual(await standing(['src/cart.js']), ['rule: Only whole cents.']);
    assert.doesNotMatch(await briefing(), /Floats/);
    await assert.rejects(addNote(open, { text: 'Again.', replaces: first.address }), { code: 'unknown-note' });
    await assert.rejects(addNote(open, { text: 'Of what?', kind: 'correction' }), { code: 'invalid-argument' });
  });

  it("stay replaced, and the user's, when forgetting gives their Points other ids", async () => {
    const secret = await addNote(open, { text: 'The client is Northwind.' });
    const first = await addNote(open, { text: 'Floats are fine.', kind: 'rule' });
    await addNote(open, { text: 'Only whole cents.', replaces: first.address });
    await standing();
    await applyForget(open, await planForget(open, secret.address));
    assert.deepEqual(
      (await listNotes(open)).map(({ text, whose }) => [text, whose]),
      [['Only whole cents.', 'user']],
    );
  });

  it('of another branch come along only when they are tied to the files in question', async () => {
    const [aside] = await writeHistory(open, [
      { branch: 'side', events: [reply('Cached.')] },
      { parents: [], events: [prompt('Round the cart.'), ...edited('src/cart.js')] },
    ]);
    await addNote(open, { address: `${aside}:1`, kind: 'decision', text: 'The cache is per user.' });
    await addNote(open, {
      address: `${aside}:1`,
      kind: 'decision',
      text: 'The cart is frozen.',
      paths: ['src/cart.js'],
    });
    assert.deepEqual((await briefing()).match(/per user|is frozen/g), ['is frozen']);
  });

  it("include a Savepoint's decisions and failed approaches, each once and as its first author's", async () => {
    const decisions = ['Round at checkout, since tax needs it', 'Keep the old API'];
    await saveSavepoint(
      open,
      { ...HANDOFF, decisions, failedApproaches: 'Rounding each row drifted' },
      { role: 'assistant' },
    );
    await saveSavepoint(open, { ...HANDOFF, decisions: [...decisions, 'Ship on Monday'] });
    const notes = await listNotes(open);
    assert.deepEqual(
      notes.map(({ kind, whose }) => `${whose} ${kind}`),
      ['agent decision', 'agent decision', 'agent dead-end', 'user decision'],
    );
    await addNote(open, { text: 'The old API goes.', replaces: notes[1].address });
    assert.deepEqual((await briefing()).match(/Round at|Keep the old|each row|Monday|API goes/g), [
      'Round at',
      'each row',
      'Monday',
      'API goes',
    ]);
  });

  it('are carried by a drafted Savepoint, which does not make them its own', async () => {
    const rule = await addNote(open, { text: 'Money is whole cents.', kind: 'rule' });
    await addNote(open, { text: 'Polling was too slow.', kind: 'dead-end', role: 'assistant' });
    new ClaudeTranscript(homedir(), open.root).turn('Round the cart', 'The cart is rounded.');
    await saveSavepoint(open, {});
    assert.match(repo.read(SAVEPOINT), /Money is whole cents\. \(The user's rule, binding; note \w+:1\)/);
    assert.match(
      repo.read(SAVEPOINT),
      /Failed approaches:\s+- Polling was too slow\. \(An agent's dead end, not binding/,
    );
    await addNote(open, { text: 'Money is decimal.', replaces: rule.address });
    assert.deepEqual(await standing(), ['dead-end: Polling was too slow.', 'rule: Money is decimal.']);
  });
});
