import assert from 'node:assert/strict';
import { DrawnLists } from '../../../extension/ui/drawn';

const row = (id, item = {}, rest = {}) => ({ repository: null, item: { id, label: id, ...item }, ...rest });

describe('the lists that a view has drawn', () => {
  it('need no redraw for the same items, and take on newer children and data', () => {
    const drawn = new DrawnLists();
    const held = row('closed', {}, { tip: 'old', children: () => ['old'] });
    const fresh = row('closed', {}, { tip: 'new', children: () => ['new'] });
    drawn.add(undefined, [held]);
    assert.equal(drawn.catchUp([fresh], new Map([['never asked for', [row('a')]]])), true);
    assert.deepEqual(held, fresh);
  });

  const changes = {
    'a new description': [row('a', { description: '1↑' }), row('b')],
    'a new command': [row('a', { command: { arguments: [1] } }), row('b')],
    'another order': [row('b'), row('a')],
    'a row more': [row('a'), row('b'), row('c')],
    'a row less': [row('a')],
    'a list that was closed, and so not loaded again': undefined,
  };
  for (const [change, below] of Object.entries(changes))
    it(`need a redraw for ${change}`, () => {
      const drawn = new DrawnLists();
      drawn.add(undefined, [row('open')]);
      drawn.add('open', [row('a'), row('b')]);
      assert.equal(drawn.catchUp([row('open')], new Map(below && [['open', below]])), false);
    });

  it('need a redraw until the editor has asked for the top rows, and when those differ', () => {
    const drawn = new DrawnLists();
    const below = new Map([['open', [row('a')]]]);
    drawn.add('open', [row('a')]);
    assert.equal(drawn.catchUp([row('open')], below), false);
    drawn.add(undefined, [row('open')]);
    assert.equal(drawn.catchUp([row('open')], below), true);
    assert.equal(drawn.catchUp([row('open'), row('new')], below), false);
  });
});
