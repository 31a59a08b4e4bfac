import assert from 'node:assert/strict';
import { phrasePattern } from '../../../core/points/phrase';
import { searchPoints, searchWithTitles } from '../../../core/points/search';
import { prompt, reply, writeHistory } from '../../support/history';
import { tempRepo } from '../../support/repo';

describe('searching for a phrase', () => {
  const HELD = [
    ['the wombat', 'Feed the **wombat** now'],
    ['the wombat digs', '_The_ ~~`wombat`~~\ndigs'],
    ['the wombat, twice', 'the [wombat](https://example.invalid/a_b), twice'],
    ['the __init__ method', 'the `__init__` method'],
    ['use rules[i] "here"', 'use `rules[i]` *"here"*'],
    ['the **wombat**', 'the **wombat**'],
    ['这是袋熊', '这是**袋熊**'],
  ];

  it('finds it with Markdown or a line break between its words', async () => {
    const repo = await tempRepo().open();
    const ids = await writeHistory(
      repo,
      HELD.map(([, text]) => ({ events: [reply(text)] })),
    );
    for (const [at, [text]] of HELD.entries()) {
      assert.ok(
        (await searchPoints(repo, { text })).matches.some(({ point }) => point === ids[at]),
        text,
      );
    }
  });

  it('needs every character that was typed, and splits no word', () => {
    for (const [phrase, text] of [
      ['__init__', 'init'],
      ['maxsize', 'max_size'],
      ['ab', 'a*b'],
      ['the wombat', 'the**wombat**'],
      ['the wombat', 'the old wombat'],
    ]) {
      assert.doesNotMatch(text, phrasePattern(phrase));
    }
  });

  it('ends on the longest phrases, against text that nearly holds them', () => {
    for (const unit of ['*', '* ', '_*', ' ', '](a)', '熊']) {
      const phrase = `${unit.repeat(999 / unit.length)}!`;
      assert.doesNotMatch(unit.repeat(5000), phrasePattern(phrase));
      assert.match(phrase, phrasePattern(phrase));
    }
  });

  it('adds the Points whose titles hold it, unless they only repeat a matching prompt', async () => {
    const repo = await tempRepo().open();
    const ids = await writeHistory(repo, [
      { manifest: { title: 'Feed the wombat' }, events: [prompt('Feed the wombat')] },
      { manifest: { title: 'Feed the wombat' }, events: [] },
      { manifest: { title: 'The wombat is fed' } },
      { manifest: { title: 'The emu is fed' } },
    ]);
    const { titled, matches } = await searchWithTitles(repo, 'the wombat');
    assert.deepEqual([titled.map(({ id }) => id), matches.map(({ address }) => address)], [[ids[2]], [`${ids[0]}:1`]]);
  });
});
