import assert from 'node:assert/strict';
import { cairn, cairnJson } from '../support/cli';
import { HookedClaude } from '../support/hooked';
import { tempRepo } from '../support/repo';
import { SAVEPOINT } from '../support/savepoint';

describe('work that was taken away', function () {
  this.timeout(120_000);

  function worked() {
    const repo = tempRepo({ 'cart.js': 'one\n', 'tax.js': 'one\n' });
    const agent = new HookedClaude(repo);
    const kept = agent.turn('Round the cart', { 'cart.js': 'two\n' }, 'The cart rounds to whole cents.');
    const gone = agent.turn(
      'Rewrite the tax',
      { 'tax.js': 'two\n', 'rates.js': 'new\n' },
      'The tax is rewritten with tables.\n\nNext: extend the rewrite',
    );
    const briefing = (place = repo, name = gone) => cairn(place, ['resume', '--peek', name]).stdout;
    const undone = () =>
      cairnJson(repo, ['log', '--all']).flatMap(({ title, undone }) =>
        undone ? `${title}: ${undone.how} ${undone.paths.join(' ')}` : [],
      );
    return { repo, agent, kept, gone, briefing, undone };
  }

  it('by a revert is not presented as done, here or in a clone, and the agent is told once', () => {
    const { repo, agent, gone, briefing } = worked();
    cairn(repo, ['save']);
    cairnJson(repo, ['revert', gone, '--yes']);
    assert.match(
      briefing(),
      /Rewrite the tax\n {2}Undone\. Its changes were reverted, and are gone from `rates.js`, `tax.js`\./,
    );
    assert.match(cairn(repo, ['log']).stdout, /\[undone\] Rewrite the tax/);
    assert.match(cairn(repo, ['show', gone]).stdout, /\*\*Undone\.\*\* Its changes were reverted/);

    for (const text of [briefing(repo, 'master'), cairn(repo, ['text']).stdout])
      assert.doesNotMatch(text, /extend the rewrite|with tables/);
    cairn(repo, ['save', '--refresh']);
    assert.doesNotMatch(repo.read(SAVEPOINT), /extend the rewrite/);
    cairn(repo, ['save']);
    assert.match(
      repo.read(SAVEPOINT),
      /The work on “Rewrite the tax” was undone[^]*whole cents[^]*Next action: Ask the user how to go on/,
    );

    const clone = repo.clone();
    clone.git('fetch', '-q', repo.root, 'refs/points/heads/*:refs/points/heads/*');
    assert.match(briefing(clone, 'master'), /Rewrite the tax\n {2}Undone/);
    assert.match(JSON.stringify(agent.prompt('Go on')), /reverted a turn: .*tax\.js/);
    agent.stop();
    assert.equal(agent.prompt('And on'), undefined);
  });

  it('by a restore or a rewind is just the later work in those files, and stands again after an undo', () => {
    const { repo, kept, briefing, undone } = worked();
    cairnJson(repo, ['checkpoint', 'restore', '1', '--yes', '--', 'tax.js']);
    assert.deepEqual(undone(), ['Rewrite the tax: restore tax.js']);
    assert.match(briefing(), /Some of its changes were taken back by a restore[^]*Files: `rates.js`/);
    cairnJson(repo, ['undo', '--yes']);
    assert.deepEqual(undone(), []);
    cairnJson(repo, ['rewind', kept, '--branch', 'retry', '--yes']);
    assert.deepEqual(undone(), ['Rewrite the tax: rewind rates.js tax.js']);
    cairnJson(repo, ['undo', '--yes']);
    assert.match(briefing(), /with tables/);
    cairnJson(repo, ['undo', '--yes']);
    assert.deepEqual(undone(), ['Rewrite the tax: rewind rates.js tax.js']);
  });
});
