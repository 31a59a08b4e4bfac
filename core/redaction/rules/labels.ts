import { AFTER_ESCAPE, anyOf, endOfMatch, lazyPattern, matchAt } from '../rule';
import { HARMLESS_KEYS, HARMLESS_TOKENS, sensitivityOf, type Sensitivity } from './names';

// Reads the name that stands at an anchor.

export interface Name {
  name: string;
  sensitivity: Sensitivity;
  /** The few characters before the name. */
  before: string;
}

export const NAME_ANCHORS = [
  ...['pass', 'pwd', 'bindpw', 'rootpw', '_pw', ' pw', 'pw:', 'pw=', 'psk', 'mnemonic'],
  ...['secret', 'token', 'key', 'auth', 'cred', 'bearer', 'jwt', '_pat', 'salt', 'pepper', '_seed'],
  ...['sessid', 'session_cookie', 'hmac', 'signing', 'license', 'login'],
  ...['kennwort', 'senha', 'wachtwoord'],
];

/** "API key" is one name, though it has a space. */
const SECRET_KINDS = anyOf(`
  api access secret private license signing encryption master unseal recovery admin service role client subscription
  db smtp root`);
const nameStart = lazyPattern(
  String.raw`(?<=(?:(?<![\w\\-])|${AFTER_ESCAPE}|(?<=\\))((?:${HARMLESS_KEYS} (?=key)|${HARMLESS_TOKENS} (?=token)|${SECRET_KINDS} (?=key|token|secret|pass|pwd)|checksum/)?(?:[\w-]{1,48}\.)?[\w-]{0,64}))`,
  'i',
);

/** The names that are plain enough to look for their value at a distance. Alone, `key` and `pass` are not. */
export const PLAIN_NAME_ANCHORS = ['pass', 'pwd', 'secret', 'token', 'key'];
const plainNameTail = lazyPattern(
  String.raw`(?:pass(?:wor[dt]|wd|phrase|code|(?<=(?:[\w-]|${SECRET_KINDS} )pass))|pwd|secret|token|(?<=[\w-]|${SECRET_KINDS} )key)s?(?:key|value|string)?(?![a-z])[\w-]{0,40}(?![\w-])`,
  'i',
);
/** Part of nearly anything that looks like a secret. Without it ahead, no larger pattern need be compiled or run. */
const UNWORDLIKE_AHEAD = /[^\d!@#%^]{0,200}[\d!@#%^]|[^]{0,80}?(?:\w[$&*]\w|[a-z][A-Z]{2})/y;

/** The rest of a plain name from its anchor, if a value may follow. */
export function readPlainTail(text: string, at: number): string | undefined {
  const end = endOfMatch(plainNameTail(), text, at);
  return end > at && endOfMatch(UNWORDLIKE_AHEAD, text, end) > end ? text.slice(at, end) : undefined;
}

/** The name whose `tail` stands at an anchor, if it is one for a secret. */
export function readName(text: string, at: number, tail: string): Name | undefined {
  const head = matchAt(nameStart(), text, at)?.[1] ?? '';
  const before = text.slice(Math.max(0, at - head.length - 4), at - head.length);
  // The letter of an escape such as `\n` is no part of the name.
  const name = (before.endsWith('\\') ? head.replace(/^[nrt]/, '') : head) + tail;
  const sensitivity = sensitivityOf(name);
  return sensitivity && { name, sensitivity, before };
}
