import assert from 'node:assert/strict';
import { findSecrets } from '../../../core/redaction/redact';
import { DIGITS, HEX, LOWER, seededText, UPPER } from '../../support/secrets';
import { KEYS, LOOK_ALIKES, PASSWORDS } from './held-out';

const twenty = (make) => Array.from({ length: 20 }, (_, n) => make(n));

/** Half are hexadecimal, which nothing but its place tells from a hash. */
const keys = twenty((n) => (n % 2 ? seededText(`k${n}`, 32) : seededText(`k${n}`, n % 4 ? 32 : 40, HEX)));
const passwords = twenty((n) =>
  n % 2
    ? seededText(`p${n}`, 16)
    : seededText(`p${n}`, 7, UPPER + LOWER) +
      seededText(`q${n}`, 1, '!#%^*') +
      seededText(`r${n}`, 4, LOWER + DIGITS) +
      seededText(`s${n}`, 2, DIGITS),
);

function samples(templates, values) {
  return templates.flatMap((template) =>
    values.map((value) => ({ at: template.indexOf('§'), value, spans: findSecrets(template.replace('§', value)) })),
  );
}

describe('the redactor on held-out wording', () => {
  it('gives the figures of docs/redaction.md', () => {
    const covered = [...samples(KEYS, keys), ...samples(PASSWORDS, passwords)].filter(({ at, value, spans }) =>
      spans.some(({ start, end }) => start <= at && end >= at + value.length),
    );
    const touched = samples(LOOK_ALIKES, keys).filter(({ spans }) => spans.length > 0);
    assert.deepEqual({ covered: covered.length, touched: touched.length }, { covered: 895, touched: 20 });
  });
});
