import assert from 'node:assert/strict';
import { findSecrets, redact, REDACTED } from '../../../core/redaction/redact';
import {
  DIGITS,
  fakeJwt,
  fakePassword,
  fakePrivateKey,
  fakeToken,
  HEX,
  randomText,
  seededText,
  UPPER,
} from '../../support/secrets';
import { HARMLESS, HUMAN_PASSWORDS, KEY_PLACES, LOOSE_KEY_PLACES, PASSWORD_PLACES } from './cases';

const inJson = (text) => JSON.stringify({ output: text, next: 'kept' });
const LEVELS = [(text) => text, inJson, (text) => inJson(inJson(text))];

/** Exactly the secret goes, from plain text and from inside one and two levels of JSON. */
function assertRedacts(template, secret) {
  for (const wrap of LEVELS) {
    assert.equal(redact(wrap(template.replace('§', () => secret))).text, wrap(template.replace('§', REDACTED)));
  }
}

describe('findSecrets', () => {
  it('gives sorted UTF-16 offsets and the most specific kind', () => {
    const text = `😀 GITHUB_TOKEN=${fakeToken()} password=${fakePassword()}`;
    assert.deepEqual(findSecrets(text), [
      { start: 16, end: 56, kind: 'github-token' },
      { start: 66, end: 84, kind: 'password' },
    ]);
  });

  for (const place of PASSWORD_PLACES) {
    it(`finds a password in ${JSON.stringify(place)}`, () => assertRedacts(place, fakePassword()));
  }
  for (const place of KEY_PLACES) {
    it(`finds a key in ${JSON.stringify(place)}`, () => {
      assertRedacts(place, fakePassword() + randomText(22));
      assertRedacts(place, 'c4' + randomText(30, HEX));
    });
  }
  for (const place of LOOSE_KEY_PLACES) {
    it(`finds a generated key, and leaves a hash, in ${JSON.stringify(place)}`, () => {
      assertRedacts(place, seededText(place, 40));
      assert.deepEqual(findSecrets(place.replace('§', seededText(place, 40, HEX))), []);
    });
  }
  for (const [place, password] of HUMAN_PASSWORDS) {
    it(`finds a made-up password in ${JSON.stringify(place)}`, () => assertRedacts(place, password));
  }
  for (const text of HARMLESS) {
    it(`leaves ${JSON.stringify(text)} alone`, () => {
      for (const wrap of LEVELS) assert.deepEqual(findSecrets(wrap(text)), []);
    });
  }

  it('finds a vendor token with no name beside it', () => {
    const tokens = [
      fakeToken(),
      fakeJwt(),
      'AKIA' + randomText(16, UPPER),
      'glrt-' + fakePassword() + randomText(8),
      'glpat-' + ['deBOyf', 'WEhueVN', 'APh73'].join('-'),
      'tskey-auth-' + randomText(40),
      'sk_test_' + randomText(400),
      'pul-' + randomText(40, HEX),
      randomText(32, HEX) + '-us14',
      randomText(10, DIGITS) + ':AA' + randomText(33),
      randomText(14) + '.atlasv1.' + randomText(67),
      randomText(3) + '8Q~' + randomText(34),
      'MTE' + randomText(23) + '.' + randomText(6) + '.' + randomText(38),
    ];
    for (const token of tokens) {
      for (const place of ['§', 'Use §.', 'one\n§\ntwo', '\u001b[32m§\u001b[0m', '("§")']) assertRedacts(place, token);
    }
  });

  it('finds a generated value near a telling word, whatever the wording', () => {
    const places = [
      'Your token (shown once):\n\n  §',
      'Key created!\n§',
      'try this secret instead `§`',
      '§ is the prod key',
      "why does § fail? it's the API token",
      'WEATHER=§ # api key',
      'echo § > ~/.app/token',
      'let secret = String::from("§");',
      "ENV['PAYMENT_SECRET'] ||= '§'",
    ];
    for (const place of places) assertRedacts(place, 'X7qR2'.repeat(2) + fakePassword() + randomText(12));
  });

  it('finds a token after its prefix is repeated', () => assertRedacts('ghp_ghp_§', fakeToken()));

  it('never ends in the middle of a word', () => assertRedacts('use § now', `pul-${randomText(40, HEX)}Zq9`));

  it('takes a very long value whole', () => assertRedacts('API_TOKEN="§" next', randomText(20_000)));

  it('takes a quoted password with a quote in it whole', () => {
    const text = JSON.stringify({ password: `${fakePassword()}"x\\`, user: 'me' });
    for (const wrap of LEVELS) assert.equal(redact(wrap(text)).text, wrap(`{"password":"${REDACTED}","user":"me"}`));
  });

  describe('private keys', () => {
    const { pem, body } = fakePrivateKey();
    const eachLine = (change) => pem.trim().split('\n').map(change).join('\n');
    const short = randomText(6) + '==';
    const armour = (label, text) => `-----BEGIN ${label}-----\n${text}\n-----END ${label}-----`;

    it('keeps the markers', () => assertRedacts(pem.replace(body, '§'), body));
    it('finds a key that is cut off', () => assertRedacts(`${pem.split('\n')[0]}\n§`, body.slice(0, 70)));
    it('finds the end of a key', () => assertRedacts(`$ tail key\n§\n${pem.trim().split('\n').at(-1)}`, body));
    it('finds a key file in Base64', () => assertRedacts('data: §\n', btoa(pem)));

    const shapes = {
      'with CRLF': pem.replaceAll('\n', '\r\n'),
      'on one line': pem.replaceAll('\n', ' '),
      indented: eachLine((line) => `    ${line}  `),
      'with line numbers': eachLine((line, index) => `   ${index + 1}→${line}`),
      'from cat -n': eachLine((line, index) => `     ${index + 1}\t${line}`),
      'from grep': eachLine((line, index) => `deploy/server.pem-${index + 1}-${line}`),
      'in a diff': eachLine((line) => `-${line}`),
      'in joined strings': eachLine((line) => `  "${line}\\n" +`),
      'in an array': JSON.stringify(pem.split('\n')),
      'with headers': armour(
        'RSA PRIVATE KEY',
        `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n${body}\n${short}`,
      ),
      'from PGP': armour('PGP PRIVATE KEY BLOCK', `Version: 2\n\n${body}\n${short}\n=AbC1`),
      'from PuTTY': `Private-Lines: 5\n${body}\n${short}\nPrivate-MAC: 00`,
    };
    for (const [shape, text] of Object.entries(shapes)) {
      it(`leaves no line of a key ${shape}`, () => {
        for (const wrap of LEVELS) {
          const result = redact(wrap(text)).text;
          for (const line of [...body.split('\n'), short]) assert.ok(!result.includes(line), result);
          assert.match(result, /END|Private-MAC/);
          if (wrap !== LEVELS[0]) assert.equal(JSON.parse(result).next, 'kept');
        }
      });
    }
  });
});
