import { isGenerated, isHexadecimal, isMadeUp, isPassphrase, isRandom, isScrambled, isSlug } from '../appearance';
import { AFTER_ESCAPE, anyOf, endOfMatch, lazyPattern, matchAt, NEWLINE, type Rule, type SecretSpan } from '../rule';

/**
 * How much a name says about its value.
 * - `password`: any literal is the secret, even a plain word.
 * - `secret`: the value is one unless it reads like a name.
 * - `token`: the word has harmless senses too, so the value must look generated.
 */
export type Sensitivity = 'password' | 'secret' | 'token';

const HAS_PASSWORD = anyOf(
  '(?:src|dest|trust)?(?:store|key) pg db ssh root admin user smtp mail ftp sql mysql redis proxy wifi require auth',
);
const PASSWORD = new RegExp(
  `(?:pass_?(?:wor[dt]|wd|phrase|code)|kennwort|wachtwoord|de_passe|(?:^|_)(?:senha|${HAS_PASSWORD}?pass|(?:db|user|admin)?pwd|(?:bind|root)?pw|psk|mnemonic))$`,
);
const SECRET = new RegExp(
  `secret$|${anyOf('api access secret private signing encryption master auth account app client license subscription shared consumer admin service role unseal recovery hmac')}_?key$|${anyOf('api access auth refresh bearer bot private personal security')}_?token$`,
);
const TOKEN =
  /(?:token|key|pass|(?:^|_)(?:auth|authorization|credentials?|creds|bearer|jwt|salt|pepper)|_(?:pat|private|hmac|signing|license|cookie)|(?:encryption|wallet|otp|signing|key)_seed|sonar_login|sessid|(?:(?:api|access|secret|signing|encryption)_?key|token|secret|password)s)$/;
/** Kinds of key and of token that open nothing. */
const HARMLESS_KEYS = anyOf(`
  public pub publishable site host ssh gpg rsa dsa ecdsa ed25519 kms recv web_?socket cache restore idempotency primary
  foreign partition sort row hash range object s3 storage bucket file dedupe? unique lookup index map group routing shard
  query react item translation i18n message event lock flag project issue request state node entry record asset content
  build trace span job task source target parent avatar image photo thumbnail media upload blob attachment document`);
const HARMLESS_TOKENS = anyOf(`
  page pagination next prev continuation cursor sync resume cancel cancellation idempotency request change lock progress
  result bos eos pad unk contract public_key`);
const NOT_SECRET = new RegExp(
  [
    `(?:^|_)(?:${HARMLESS_KEYS}_?keys?|${HARMLESS_TOKENS}_token)$`,
    `^${anyOf('has is show hide use should no forgot invalid missing wrong hashed checksum existing')}_|(?:^|_)${anyOf('first second render by multi compiler depth lint tests? all any')}_pass$`,
  ].join('|'),
);
/** A compound such as "always-pass" or "two-pass", unlike the flag or setting of something that has a password. */
const PASS_IN_PROSE = new RegExp(`^[A-Za-z]+-(?<!${HAS_PASSWORD}-)pass$`, 'i');
/** Endings that leave the meaning as it is: `SECRET_KEY_BASE`, `DB_PASSWORD_PROD`. */
const VARIANT = new RegExp(
  `(?:_?\\d|_${anyOf('base value data string str plain raw hex b64 prod production staging dev test live old new confirm confirmation')})+$`,
);
/** `API_KEY_MAPS` is a key; `API_KEY_ID` is about one. */
const QUALIFIED = new RegExp(
  `(?:(?:password|secret|api_?key|token_for)(?:_[a-z\\d]+){1,3}|token_[a-z]+)$(?<!_${anyOf(`
    ids? uuid guid hash digest sha checksum fingerprint thumbprint name file path dir ur[il] arn ref type version prefix
    header address endpoint regex pattern chars alphabet etag commit revision mint account owner hint label class
    policy rules symbols charset`)})`,
);

/** Code uses the same few names again and again, and nothing but the name decides. */
const judged = new Map<string, Sensitivity | undefined>();
const MAX_JUDGED = 100;

export function sensitivityOf(name: string): Sensitivity | undefined {
  if (judged.has(name)) return judged.get(name);
  if (judged.size >= MAX_JUDGED) judged.clear();
  const sensitivity = judge(name);
  // A copy, since a slice would keep its whole text alive.
  judged.set(structuredClone(name), sensitivity);
  return sensitivity;
}

function judge(name: string): Sensitivity | undefined {
  const full = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[ ./_-]+/g, '_')
    .toLowerCase();
  const stem = full.replace(VARIANT, '');
  // Where a usually harmless kind opens something: Vault's AppRole logs in with a secret's id.
  if (/(?:vault|role)_secret_id$|azure_storage_key$|(?:pagerduty|pd)_routing_key$/.test(stem)) return 'secret';
  if (NOT_SECRET.test(stem) || PASS_IN_PROSE.test(name)) return undefined;
  // Alone, these are also the working directory and a test's result.
  if (stem === 'pwd' || stem === 'pass') return 'secret';
  if (PASSWORD.test(stem)) return 'password';
  if (SECRET.test(stem)) return 'secret';
  return TOKEN.test(stem) || QUALIFIED.test(stem) ? 'token' : undefined;
}

// Words around a telling name which say that the value is not the secret.

export const NAMES_AN_ID = /(?:\b|_)(?:id|uuid|hash|sha\d*|md5|digest|commit|etag|fingerprint)\b|[a-z](?:Id|ID|Hash)\b/;

const DIGEST = anyOf(String.raw`hash checksum digest fingerprint sha-?\d{1,3} md5`);
const subject = lazyPattern(
  String.raw` ?(?<!${HARMLESS_KEYS}[ _-](?=key)|${HARMLESS_TOKENS}[ _-](?=token)|checksum/|\b(?:commit|id|${DIGEST}) (?:that|which|of|for|with) [a-z ]{0,32}|${DIGEST}\()(?! )`,
  'i',
);
/** Whether the sentence is about a secret, unlike "the cache key is …" and "the commit that removed the token is …". */
export const isSubject = (text: string, at: number): boolean => matchAt(subject(), text, at) !== null;

/** A function that fetches or removes a secret takes its id. */
export const LOOKUP = /(?:^|[^a-z])(?:get|find|load|read|fetch|lookup|describe|delete|remove|revoke|rotate)/i;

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
  ...['sessid', '_cookie', '_private', 'hmac', 'signing', 'license', 'login'],
  ...['kennwort', 'senha', 'wachtwoord'],
];

/** "API key" is one name, though it has a space. */
const SECRET_KINDS = anyOf(`
  api access secret private license signing encryption master unseal recovery admin service role client subscription
  auth db smtp root wifi`);
const nameStart = lazyPattern(
  String.raw`(?<=(?:(?<![\w\\-])|${AFTER_ESCAPE}|(?<=\\))((?:${HARMLESS_KEYS} (?=key)|${HARMLESS_TOKENS} (?=token)|${SECRET_KINDS} (?=key|token|secret|pass|pwd)|checksum/)?(?:[\w-]{1,48}\.)?[\w-]{0,64}))`,
  'i',
);

/** The names that are plain enough to look for their value at a distance. Alone, `key` and `pass` are not. */
const PLAIN_NAME_ANCHORS = ['pass', 'pwd', 'secret', 'token', 'key'];
const plainNameTail = lazyPattern(
  String.raw`(?:pass(?:wor[dt]|wd|phrase|code|(?=\[\])|(?<=(?:[\w-]|${SECRET_KINDS} )pass))|pwd|secret|token|(?<=[\w-]|${SECRET_KINDS} )key|key(?= :?= |${NEWLINE}))s?(?:key|value|string|input|field)?(?![a-z])[\w-]{0,40}(?![\w-])`,
  'i',
);
/** Part of nearly anything that looks like a secret. Without it ahead, no larger pattern need be compiled or run. */
const UNWORDLIKE_AHEAD = /[^\d!@#%^]{0,200}[\d!@#%^]|[^]{0,80}?(?:\w[$&*]\w|[a-z][A-Z]{2}|[._-][a-z]{3,12}[._-]\w)/y;

/** The rest of a plain name from its anchor, if a value may follow. */
function readPlainTail(text: string, at: number): string | undefined {
  const end = endOfMatch(plainNameTail(), text, at);
  return end > at && endOfMatch(UNWORDLIKE_AHEAD, text, end) > end ? text.slice(at, end) : undefined;
}

/** Looks for the value of the plain name whose `tail` stands at an anchor. */
export type PlainNameSearch = (text: string, at: number, tail: string) => SecretSpan[] | undefined;

/** One rule for several searches, so that a name, which code is full of, is read once. */
export const plainNameRule = (...searches: PlainNameSearch[]): Rule => ({
  anchors: PLAIN_NAME_ANCHORS,
  find(text, at) {
    const tail = readPlainTail(text, at);
    return tail === undefined ? undefined : searches.flatMap((search) => search(text, at, tail) ?? []);
  },
});

/** The name whose `tail` stands at an anchor, if it is one for a secret. */
export function readName(text: string, at: number, tail: string): Name | undefined {
  const head = matchAt(nameStart(), text, at)?.[1] ?? '';
  const before = text.slice(Math.max(0, at - head.length - 4), at - head.length);
  // The letter of an escape such as `\n` is no part of the name.
  const name = (before.endsWith('\\') ? head.replace(/^[nrt]/, '') : head) + tail;
  const sensitivity = sensitivityOf(name);
  return sensitivity && { name, sensitivity, before };
}

/** Maps, lists and caches have keys too. A variable in capitals is seldom one of those. */
const VAGUE = /(?<![aA]pi[_-]?)[kK]eys?$/;

/**
 * Whether a value that stands apart from its name looks enough like what the name promises. Hexadecimal is mostly
 * hashes and ids, so it counts only where the text `pointsAt` the value.
 */
export function looksLike({ name, sensitivity }: Omit<Name, 'before'>, value: string, pointsAt: boolean): boolean {
  const isAsNamed = pointsAt && (sensitivity !== 'token' || !VAGUE.test(name));
  if (isHexadecimal(value)) return isAsNamed;
  if (isGenerated(value) && value.length >= 20) return true;
  if (sensitivity === 'password' || /password(?:s|_?input|_?field)$|^pass$/i.test(name))
    return isMadeUp(value) || (pointsAt && (isShuffled(value, 12) || isPassphrase(value) || isScrambled(value)));
  return name === 'pwd' ? isMadeUp(value) : isAsNamed && isShuffled(value, 20);
}

const isShuffled = (value: string, length: number): boolean =>
  /^(?=.*\d)[\w+=-]+$/.test(value) && isRandom(value, length) && !isSlug(value);
