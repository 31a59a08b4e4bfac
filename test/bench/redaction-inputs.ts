import { fakeDatabaseUrl, fakePassword, fakeToken, HEX, randomText } from '../support/secrets';

const transcript = () =>
  [
    'The checkout test fails because the total is rounded before the discount is applied.',
    `commit ${randomText(40, HEX)}`,
    '    const token = await session.refresh(request.headers.authorization);',
    '    at Cart.total (/srv/shop/src/cart.js:41:17)',
    `export GITHUB_TOKEN=${fakeToken()}`,
    JSON.stringify({ output: `DATABASE_URL=${fakeDatabaseUrl()}\npassword: "${fakePassword()}"` }),
    '',
  ].join('\n');

/** Each gives a piece of text to repeat. All but the first begin something that a scanner could chase to the end. */
export const INPUTS: Record<string, () => string> = {
  'a transcript': transcript,
  'one endless word': () => randomText(1000),
  'secret names without values': () => 'api_key_secret_token_',
  'chained assignments': () => 'password=',
  'escaped quotes': () => 'token: \\"',
  'URLs without a host': () => 'https://user:',
  'one vendor prefix': () => 'ghp_',
  'blocks without a default': () => `token" {${`${' '.repeat(30)}type a\n`.repeat(4)}`,
  'vendor prefixes': () => 'sk-eyJ-',
  'private keys that never end': () => ['-----BEGIN', 'PRIVATE KEY-----\n'].join(' '),
  'calls that never close': () => 'login("a", token(',
  'headings without rows': () => 'name | password | token | ',
  'tables without secrets': () => 'user,password\n',
  'data without a kind': () => `data:\n  a: ${randomText(24)}\n`,
  'names over indentation': () => `password:\n${' '.repeat(39)}`,
  'sentences that never point': () => 'the password token a1b2c3d4 of my-own-key in ',
  'names among literals': () => 'key auth, "a1b2c3d4" ',
  'nouns without spaces': () => '密码令牌a1',
  'nouns before hashes': () => `пароль хеш ${randomText(32, HEX)} `,
  'a noun, then backslashes': () => `my password ${'\\'.repeat(100)}a1`,
  'a flag, then blanks': () => `--password${' '.repeat(50_000)}`,
};
