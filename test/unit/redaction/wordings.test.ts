import assert from 'node:assert/strict';
import { join } from 'node:path';
import { measureRows } from './rows';

// The rows are model-labelled, and a few are beyond the rules.
describe('the redactor on varied wordings', () => {
  it('removes 97% of secrets and changes at most 1% of harmless rows', () => {
    const seeds = Array.from({ length: 20 }, (_, seed) => String(seed));
    const { secrets, missed, harmless, changed } = measureRows(join(__dirname, 'wordings.jsonl'), seeds);
    assert.ok(secrets > 0 && missed.length <= 0.03 * secrets, `missed:\n${missed.join('\n')}`);
    assert.ok(harmless > 0 && changed.length <= 0.01 * harmless, `changed:\n${changed.join('\n')}`);
  });
});
