import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { findSecrets, redact } from '../../../core/redaction/redact';
import { measureRows } from './rows';

const corpus = process.env.CAIRN_CORPUS;

(corpus ? describe : describe.skip)('the redactor on the generated corpus', () => {
  for (const seed of ['1', '2', '3', 'granite', 'basalt']) {
    it(`covers 98% of secrets, touches at most 1% of look-alikes and keeps JSON valid (seed ${seed})`, () => {
      const rows = execFileSync('python3', [join(corpus, 'secrets/generate.py'), seed], { encoding: 'utf8' })
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const secrets = rows.filter((row) => row.secret);
      const lookAlikes = rows.filter((row) => !row.secret);

      const missed = secrets.filter(({ text, secret }) => {
        const at = text.indexOf(secret);
        return !findSecrets(text).some(({ start, end }) => start <= at && end >= at + secret.length);
      });
      const touched = lookAlikes.filter(({ text }) => findSecrets(text).length > 0);
      assert.ok(missed.length <= 0.02 * secrets.length, `missed ${missed.map((row) => row.kind)}`);
      assert.ok(touched.length <= 0.01 * lookAlikes.length, `touched ${touched.map((row) => row.kind)}`);
      for (const { text } of rows.filter((row) => row.kind.endsWith('escaped'))) JSON.parse(redact(text).text);
    });
  }
});

(corpus ? describe : describe.skip)('the redactor on secrets in their contexts', () => {
  for (const seed of ['1', '2', '3', 'granite', 'basalt']) {
    it(`removes 97% of secrets and changes at most 1% of harmless rows (seed ${seed})`, () => {
      const { secrets, missed, harmless, changed } = measureRows(join(corpus, 'secrets/contexts.jsonl'), [seed]);
      assert.ok(secrets > 0 && missed.length <= 0.03 * secrets, `missed:\n${missed.join('\n')}`);
      assert.ok(harmless > 0 && changed.length <= 0.01 * harmless, `changed:\n${changed.join('\n')}`);
    });
  }
});
