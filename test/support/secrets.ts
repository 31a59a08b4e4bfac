import { createHash, generateKeyPairSync, randomInt } from 'node:crypto';

// Built at run time, so that the repository holds nothing that a secret scanner would take for real.

export const DIGITS = '0123456789';
export const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
export const LOWER = UPPER.toLowerCase();
export const HEX = DIGITS + 'abcdef';

export function randomText(length: number, alphabet = UPPER + LOWER + DIGITS) {
  return Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join('');
}

/** As `randomText`, but the same for the same seed, so that a test of thousands of values cannot fail by chance. */
export function seededText(seed: string, length: number, alphabet = UPPER + LOWER + DIGITS) {
  const bytes = createHash('shake256', { outputLength: length }).update(seed).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join('');
}

/** Shaped like a GitHub token: found wherever it stands. */
export const fakeToken = () => 'ghp_' + randomText(36);

/** Found only beside a name such as `password=`, or in a URL. */
export const fakePassword = () =>
  randomText(1, LOWER) + randomText(1, DIGITS) + randomText(14) + randomText(1, DIGITS) + randomText(1, UPPER);

export const fakeDatabaseUrl = (password = fakePassword()) => `postgres://app:${password}@db.example.invalid:5432/app`;

export function fakeJwt() {
  const parts = [JSON.stringify({ alg: 'HS256' }), JSON.stringify({ sub: randomText(12) }), randomText(32)];
  return parts.map((part) => Buffer.from(part).toString('base64url')).join('.');
}

/** A new PEM key that protects nothing, and the lines between its markers. */
export function fakePrivateKey() {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-384' });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  return { pem, body: pem.trim().split('\n').slice(1, -1).join('\n') };
}
