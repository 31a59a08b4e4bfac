import assert from 'node:assert/strict';
import fc from 'fast-check';
import { literal } from '../../../extension/ui/text';

describe('text shown in the editor', () => {
  it('holds no link or icon, and reads the same', () => {
    const pieces = fc.constantFrom(
      '[',
      ']',
      '(',
      ')',
      '$',
      '\\',
      'a',
      '$(bug)',
      '[run](command:workbench.action.quit)',
    );
    fc.assert(
      fc.property(fc.string({ unit: pieces }), (text) => {
        assert.doesNotMatch(literal(text), /\]\(|\$\(/);
        assert.equal(literal(text).replaceAll('\u200b', ''), text);
      }),
      { seed: 1 },
    );
  });
});
