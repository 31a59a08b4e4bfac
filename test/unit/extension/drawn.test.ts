import assert from 'node:assert/strict';
import { updateInPlace } from '../../../extension/ui/held-rows';

const row = (id, item = {}, rest = {}) => ({ repository: null, item: { id, label: id, ...item }, ...rest });
const lists = (top, below = {}) => new Map<string, ReturnType<typeof row>[]>(Object.entries({ '': top, ...below }));

describe('the lists that a view has drawn', () => {
  it('need no redraw for the same items, and take on newer children and data', () => {
    const held = row('closed', {}, { tip: 'old', children: () => ['old'] });
    const fresh = row('closed', {}, { tip: 'new', children: () => ['new'] });
    assert.equal(updateInPlace(lists([held]), lists([fresh], { 'never asked for': [row('a')] })), true);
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
      const held = lists([row('open')], { open: [row('a'), row('b')] });
      assert.equal(updateInPlace(held, lists([row('open')], below && { open: below })), false);
    });

  it('need a redraw when the top rows differ', () => {
    const under = (...top) => lists(top, { open: [row('a')] });
    assert.equal(updateInPlace(under(row('open')), under(row('open'))), true);
    assert.equal(updateInPlace(under(row('open')), under(row('open'), row('new'))), false);
  });
});
