import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inspectSavepoint, validateSavepoint } from '../../../core/savepoints/inspect';

const corpus = process.env.CAIRN_CORPUS && join(process.env.CAIRN_CORPUS, 'savepoint-v1');

describe('SAVEPOINT_V1 conformance', () => {
  if (!corpus) {
    it.skip('needs CAIRN_CORPUS');
    return;
  }
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'cairn-conformance-'))));
  afterEach(() => rmSync(folder, { recursive: true }));

  for (const line of readFileSync(join(corpus, 'cases.jsonl'), 'utf8').trim().split('\n')) {
    const { name, files, expected } = JSON.parse(line);
    it(name, async () => {
      const savepoint = join(folder, 'SAVEPOINT.md');
      for (const [path, text] of Object.entries<string>(files)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), text.replaceAll('@PATH@', savepoint));
      }
      const { valid } = await validateSavepoint(savepoint);
      const { exitCode, report } = await inspectSavepoint(savepoint);
      assert.deepEqual({ validate: valid ? 0 : 1, inspect: exitCode }, expected, report.errors.join('\n'));
    });
  }

  for (const example of readdirSync(join(corpus, 'examples')).filter((name) => name !== 'LICENSE')) {
    it(`accepts the example ${example} only with example paths allowed`, async () => {
      const savepoint = join(corpus, 'examples', example, 'SAVEPOINT.md');
      assert.deepEqual((await validateSavepoint(savepoint, { allowExamplePaths: true })).problems, []);
      const codes = (await validateSavepoint(savepoint)).problems.map(({ code }) => code);
      assert.deepEqual(codes, ['path-mismatch']);
    });
  }
});
