import assert from 'node:assert/strict';
import { writeBriefingAbout } from '../../../core/workflows/briefing';
import { addNote } from '../../../core/workflows/notes';
import { edited, prompt, reply, writeHistory } from '../../support/history';
import { tempRepo } from '../../support/repo';

describe('a briefing on one subject', () => {
  let repo;
  const about = async (subject, tokens = 2000) => (await writeBriefingAbout(repo, subject, { tokens })).markdown;

  before(async () => {
    repo = await tempRepo({ 'src/cart.js': '', 'lib/cart.js': '' }).open();
    const changes = {
      baseline: '1'.repeat(40),
      files: [{ path: 'src/cart.js', before: null, after: null, hunks: [], lines: [] }],
    };
    await writeHistory(repo, [
      {
        events: [
          prompt('Add rate limiting to the login.'),
          ...edited('login.js'),
          reply('Logins allow five tries a minute. Shall I ban addresses too?'),
        ],
      },
      { events: [prompt('No, never ban them.'), reply('Understood.')] },
      { events: [prompt('Generate an accurate, unlimited report.'), reply('The report uses the exchange rate.')] },
      { events: [prompt('Format everything.'), reply('Formatted by the script.')], manifest: { changes } },
      {
        events: [
          prompt('Tidy the library.'),
          ...edited('lib/cart.js'),
          reply('The helpers in lib/cart.js are sorted.'),
        ],
      },
      { events: [prompt('为接口添加速率限制。'), reply('已添加。')] },
      {
        events: [prompt('What is slow?'), reply('The logo is large. `rateLimiter` locks a table on each call.')],
        branch: 'side',
      },
      { parents: [5], events: [prompt('Update the logo.'), reply('The logo is new.')] },
    ]);
    await addNote(repo, { text: 'Totals are whole cents.', kind: 'rule', paths: ['src'] });
    await addNote(repo, { text: 'A rate limit per address broke offices.', kind: 'dead-end' });
  });

  it('takes the turns and notes on a topic from every branch, by its words and not their letters', async () => {
    const markdown = await about('rate limit');
    assert.match(markdown, /broke offices[^]*Add rate limiting[^]*five tries[^]*never ban them[^]*`rateLimiter` locks/);
    assert.doesNotMatch(markdown, /report|logo|whole cents|Format/);
    assert.match(await about('速率限制'), /为接口添加速率限制/);
  });

  it('takes the turns that changed a file, by a tool or not, and the notes on its folder', async () => {
    const markdown = await about('src/cart.js');
    assert.match(markdown, /whole cents[^]*Format everything[^]*Files: `src\/cart.js`/);
    assert.doesNotMatch(markdown, /library|login|offices/);
  });

  it('is empty where nothing is on the subject, and refuses one without words', async () => {
    assert.equal(await about('kubernetes ingress'), '');
    for (const subject of ['', '??', 'x'.repeat(2000)])
      await assert.rejects(about(subject), { code: 'invalid-argument' });
  });
});
