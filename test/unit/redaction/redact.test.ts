import fc from 'fast-check';
import assert from 'node:assert/strict';
import { findSecrets, redact } from '../../../core/redaction/redact';
import { fakeDatabaseUrl, fakeJwt, fakePassword, fakePrivateKey, fakeToken, randomText } from '../../support/secrets';
import { HARMLESS, KEY_PLACES, PASSWORD_PLACES } from './cases';

const { pem } = fakePrivateKey();
const piece = fc.oneof(
  fc.constantFrom(...[...PASSWORD_PLACES, ...KEY_PLACES].flatMap((place) => place.split('§')), ...HARMLESS),
  fc.constantFrom(
    fakeToken(),
    fakePassword(),
    fakeJwt(),
    randomText(200),
    pem,
    ...pem.split('\n'),
    `pm_${randomText(36)}`,
  ),
  fc.constantFrom(...'"\'`\\\n\r\t\b\f :=,;@/{}[]<>', 'password', 'token', '[redacted]', '\u001b'),
  fc.string({ unit: 'binary', maxLength: 4 }),
);
const anyText = fc.array(piece, { maxLength: 10 }).map((pieces) => pieces.join(''));
const numRuns = Number(process.env.CAIRN_FUZZ_RUNS ?? 3000);

describe('redact', () => {
  it('removes the password of a database URL, and counts', () => {
    assert.deepEqual(redact(`${fakeDatabaseUrl()} ${fakeToken()}`), {
      text: `${fakeDatabaseUrl('[redacted]')} [redacted]`,
      count: 2,
    });
  });

  it('leaves nothing to find', () => {
    fc.assert(
      fc.property(anyText, (text) => assert.deepEqual(findSecrets(redact(text).text), [])),
      { numRuns },
    );
  });

  it('works from spans that are sorted, apart and inside the text', () => {
    const check = (text) => {
      let position = 0;
      for (const { start, end } of findSecrets(text)) {
        assert.ok(position <= start && start < end && end <= text.length);
        position = end;
      }
    };
    fc.assert(fc.property(anyText, check), { numRuns });
  });

  it('keeps JSON valid and its shape, at one and two levels', () => {
    const check = (first, second, indent) => {
      const json = JSON.stringify([first, second, { password: first, [second]: 1 }, 7], null, indent);
      assert.equal(JSON.parse(redact(json).text).length, 4);
      assert.equal(JSON.parse(JSON.parse(redact(JSON.stringify(json)).text)).length, 4);
    };
    fc.assert(fc.property(anyText, anyText, fc.constantFrom(0, 2), check), { numRuns });
  });

  it('copes with a secret of 20 MB on one line', () => {
    const long = randomText(1000).repeat(20_000);
    for (const label of [
      'ghp_',
      'password=',
      'token: "',
      `${fakeJwt()}`,
      'Authorization: Bearer ',
      `${pem.split('\n')[0]}\n`,
    ]) {
      assert.ok(redact(label + long).text.length < 100, label);
    }
  });
});
