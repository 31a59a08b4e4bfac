import { anyOf } from '../rule';

/**
 * How much a name says about its value.
 * - `password`: any literal is the secret, even a plain word.
 * - `secret`: the value is one unless it reads like a name.
 * - `token`: the word has harmless senses too, so the value must look generated.
 */
export type Sensitivity = 'password' | 'secret' | 'token';

const PASSWORD =
  /(?:pass_?(?:wor[dt]|wd|phrase|code)|kennwort|(?:^|_)senha|wachtwoord|de_passe|(?:^|_)(?:store|key|pg|db|ssh|root|admin|user|smtp|mail|ftp|sql|mysql|redis|proxy|wifi|require)?pass|(?:^|_)(?:(?:db|user|admin)?pwd|(?:bind|root)?pw|psk|mnemonic))$/;
const SECRET = new RegExp(
  `secret$|${anyOf('api access secret private signing encryption master auth account app client license subscription shared consumer admin service role unseal recovery hmac')}_?key$|${anyOf('api access auth refresh bearer bot private personal security')}_?token$`,
);
const TOKEN =
  /(?:token|(?:^|_)(?:key|auth|authorization|credentials?|creds|bearer|jwt|salt|pepper)|_(?:pat|hmac|signing|license)|(?:encryption|wallet|otp|signing|key)_seed|sonar_login|sessid|session_cookie|(?:(?:api|access|secret|signing|encryption)_?key|token|secret|password)s)$/;
/** Kinds of key and of token that open nothing. */
export const HARMLESS_KEYS = anyOf(`
  public pub publishable site host ssh gpg rsa dsa ecdsa ed25519 kms recv web_?socket cache restore idempotency primary
  foreign partition sort row hash range object s3 storage bucket file dedupe? unique lookup index map group routing shard
  query react item translation i18n message event lock flag project issue request state node entry record asset content
  build trace span job task source target parent`);
export const HARMLESS_TOKENS = anyOf(`
  page pagination next prev continuation cursor sync resume cancel cancellation idempotency request change lock progress
  result bos eos pad unk contract public_key`);
const NOT_SECRET = new RegExp(
  [
    `(?:^|_)(?:${HARMLESS_KEYS}_keys?|${HARMLESS_TOKENS}_token)$`,
    `^${anyOf('has is show hide use should no forgot invalid missing wrong hashed checksum')}_|(?:^|_)${anyOf('first second render by multi compiler depth lint tests? all any')}_pass$`,
  ].join('|'),
);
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

export function sensitivityOf(name: string): Sensitivity | undefined {
  // By far the commonest in code.
  if (name === 'key' || name === 'token') return 'token';
  const full = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[ ./-]/g, '_')
    .toLowerCase();
  const stem = full.replace(VARIANT, '');
  if (NOT_SECRET.test(stem)) return undefined;
  // Alone, these are also the working directory and a test's result.
  if (stem === 'pwd' || stem === 'pass') return 'secret';
  if (PASSWORD.test(stem)) return 'password';
  if (SECRET.test(stem)) return 'secret';
  return TOKEN.test(stem) || QUALIFIED.test(stem) ? 'token' : undefined;
}
