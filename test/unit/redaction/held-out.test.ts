import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { findSecrets } from '../../../core/redaction/find';
import { LOOK_ALIKES, SECRETS } from './held-out';

const VALUES = Array.from({ length: 20 }, (_, n) =>
  createHash('sha256').update(String(n)).digest('base64').replace(/\W/g, '').slice(0, 32),
);

function samples(templates) {
  return templates.flatMap((template) =>
    VALUES.map((value) => ({ at: template.indexOf('§'), spans: findSecrets(template.replace('§', value)) })),
  );
}

describe('the redactor on held-out wording', () => {
  it('gives the figures of docs/redaction.md', () => {
    const covered = samples(SECRETS).filter(({ at, spans }) =>
      spans.some(({ start, end }) => start <= at && end >= at + 32),
    );
    const touched = samples(LOOK_ALIKES).filter(({ spans }) => spans.length > 0);
    assert.deepEqual({ covered: covered.length, touched: touched.length }, { covered: 520, touched: 0 });
  });
});
