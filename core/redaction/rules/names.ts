/**
 * How much a name says about its value.
 * - `password`: any literal is the secret, even a plain word.
 * - `secret`: the value is one unless it reads like a name.
 * - `token`: the word has harmless senses too, so the value must look generated.
 */
export type Sensitivity = 'password' | 'secret' | 'token';

export const NAME_ANCHORS = [
  ...[
    'pass',
    'pwd',
    'bindpw',
    'rootpw',
    '_pw',
    ' pw',
    'secret',
    'token',
    'key',
    'auth',
    'cred',
    'bearer',
    'jwt',
    '_pat',
    'psk',
  ],
  ...['salt', 'pepper', 'mnemonic', 'sessid', 'session_cookie', 'hmac', 'signing', 'license', 'login'],
  ...['kennwort', 'senha', 'wachtwoord'],
];

const words = (list: string): string => `(?:${list.replaceAll(' ', '|')})`;

const PASSWORD =
  /(?:pass_?(?:wor[dt]|wd|phrase|code)|kennwort|(?:^|_)senha|wachtwoord|de_passe|(?:^|_)(?:store|key|pg|db|ssh|root|admin)?pass|(?:^|_)(?:pwd|(?:bind|root)?pw|psk|mnemonic))$/;
const SECRET = new RegExp(
  `secret$|${words('api access secret private signing encryption master auth account app client license subscription shared consumer admin service unseal recovery hmac')}_?key$|${words('api access auth refresh bearer bot private personal security')}_?token$`,
);
const TOKEN =
  /(?:token|(?:^|_)(?:key|auth|authorization|credentials?|creds|bearer|jwt|salt|pepper)|_(?:pat|hmac|signing|license)|sonar_login|sessid|session_cookie|(?:(?:api|access|secret|signing|encryption)_?key|token|secret|password)s)$/;
const NOT_SECRET = new RegExp(
  [
    `(?:^|_)${words('public pub publishable site cache idempotency partition primary foreign sort row hash range object s3 storage bucket file dedupe? unique lookup index map group routing shard query react item host ssh gpg translation i18n message event lock flag project issue request state node entry record asset content build trace span job task source target parent')}_key$`,
    `(?:^|_)${words('page pagination next prev continuation cursor sync resume cancel cancellation idempotency request change lock progress result bos eos pad unk contract')}_token$`,
    `^${words('has is show hide use no forgot invalid missing wrong hashed')}_|(?:^|_)${words('first second render by multi compiler depth lint tests? all')}_pass$`,
  ].join('|'),
);
/** Endings that leave the meaning as it is: `SECRET_KEY_BASE`, `DB_PASSWORD_PROD`. */
const VARIANT = new RegExp(
  `(?:_?\\d|_${words('base value data string str plain raw hex b64 prod production staging dev test live old new confirm confirmation')})+$`,
);
/** `API_KEY_MAPS` is a key; `API_KEY_ID` is about one. */
const QUALIFIED = new RegExp(
  `(?:password|secret|token|api_?key)_(?!${words('ids? uuid hash digest sha checksum fingerprint name file path dir ur[il] arn ref type version prefix header address endpoint regex pattern chars alphabet')}$)[a-z]+$`,
);

export function sensitivityOf(name: string): Sensitivity | undefined {
  const full = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[ .-]/g, '_')
    .toLowerCase();
  const stem = full.replace(VARIANT, '');
  if (NOT_SECRET.test(stem)) return undefined;
  // Alone, these are also the working directory and a test's result.
  if (stem === 'pwd' || stem === 'pass') return 'secret';
  if (PASSWORD.test(stem)) return 'password';
  if (SECRET.test(stem)) return 'secret';
  return TOKEN.test(stem) || QUALIFIED.test(stem) ? 'token' : undefined;
}
