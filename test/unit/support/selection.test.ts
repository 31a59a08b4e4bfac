import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { tempFolder } from '../../support/environment';
import { selectTests } from '../../../scripts/selection';

describe('the arguments of npm test', () => {
  const root = tempFolder();
  for (const file of ['unit/git/a.test.ts', 'unit/b.test.ts', 'unit/fixture.ts', 'cli/c.test.ts']) {
    mkdirSync(path.dirname(path.join(root, 'test', file)), { recursive: true });
    writeFileSync(path.join(root, 'test', file), '');
  }

  function select(...args) {
    const { files, mochaArgs } = selectTests(args, ['unit', 'cli'], path.join(root, 'test'), root);
    return { tests: [...files.values()].flat().map((file) => path.basename(file, '.test.ts')), mochaArgs };
  }

  it('run every suite when none is named', () => {
    assert.deepEqual(select(), { tests: ['b', 'a', 'c'], mochaArgs: [] });
  });

  it('pick a suite by name, or part of one by path', () => {
    assert.deepEqual(select('cli').tests, ['c']);
    assert.deepEqual(select('test/unit/git').tests, ['a']);
    assert.deepEqual(select('unit', '--bail', 'test/unit/b.test.ts'), { tests: ['b'], mochaArgs: ['--bail'] });
  });

  it("leave an option's value to mocha, even a suite's name", () => {
    assert.deepEqual(select('unit', '--grep', 'cli'), { tests: ['b', 'a'], mochaArgs: ['--grep', 'cli'] });
  });

  it('refuse a mistyped suite or path', () => {
    assert.throws(() => select('units'), /is neither a suite nor a path in one/);
    assert.throws(() => select('test/unit/gone.test.ts'), /is neither a suite nor a path in one/);
  });
});
