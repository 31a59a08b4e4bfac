import assert from 'node:assert/strict';
import { glob } from '../../../core/platform/wildcards';

describe('a glob', () => {
  for (const [what, pattern, match, miss] of [
    ['without a slash matches at any depth', '*.log', 'deep/.run.log', 'run.log/a'],
    ['keeps a star within one name', 'src/*.ts', 'src/a.ts', 'src/deep/a.ts'],
    ['takes two stars for any folders', './src/**/*.ts', 'src/a/b/c.ts', 'lib/src/c.ts'],
    ['takes two stars for no folder too', 'src/**/*.ts', 'src/c.ts', 'src/c.js'],
    ['is not slowed by many stars', `${'**/a/'.repeat(30)}b`, `${'a/'.repeat(99)}b`, `${'a/'.repeat(99)}c`],
  ]) {
    it(what, () => assert.deepEqual([match, miss].map(glob(pattern)), [true, false]));
  }
});
