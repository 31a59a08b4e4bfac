// What a value looks like, apart from where it stands.

/** The start of a value is enough to judge it by. */
export const SAMPLE_LENGTH = 160;

const REFERENCE = [
  /[$#]\{|\{\{|^\$\(|\$\([\w.-]+(?:[ )]|$)|<%[= ]|^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d)(?:$|[:./-])|^\$[A-Z][a-z]{2,}[A-Za-z]*$/,
  /^%(?:[\w.]+%|env\(.*\)%|\(\w+\)s|[a-z](?:\W%[a-z])*)$|^\{[\w.[\]]*\}?$|\{[a-z_.]{2,}(?:\([\w.]*\))?\}|^<[\w .:/|-]*>|^<[a-z_-]+$|^\[[\w .:-]*\]$|^\([a-z ]+\)?$/,
  /^[A-Z]{2,}(?:_[A-Z]+\d{0,3})+$|^__\w+__$|^@[a-z.]+@$|^(?:env|vault|ref|arn|file|ssm):|^ENC[[(]|^\.[*+]/,
];
const MASK = /\*{3}|x{5}|X{5}|^[xX]+$|•|…|\.{3}|0{12}|^(.)\1+$|^[^A-Za-z\d\xc0-\uffff]*$/;
const FILLER =
  /redacted|placeholder|example|change[_ -]?(?:me|this|it)|replace[_ -]?(?:me|with|this)|(?:^|[^a-z\d])(?:your[_ -]|your(?:api|pass|token|secret|key)|(?:dummy|fake|sample|mock|todo|insert|generate|masked|hidden|removed)(?:$|[_ -])|here$)/i;
const GENERIC_WORD =
  /^(?:(?:my|the|a|some|new|old|test|db|user)[_ -]?)?(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api[_ -]?)?key|value|credentials?)$/i;

/** A variable, a template's hole, a mask or a word that stands in for the real value. */
export function isPlaceholder(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH);
  return (
    GENERIC_WORD.test(sample) ||
    MASK.test(sample) ||
    FILLER.test(sample) ||
    REFERENCE.some((pattern) => pattern.test(sample))
  );
}

const LOCATION =
  /^(?:[a-z][a-z\d+]*:\\*\/|(?:~|\.\.?)[/\\]|[A-Z]:\\|\/[a-z]{3,}\d?(?:\/[\w.@-]+)*\/?$|\/Users\/)|^[\w./-]+\.(?:json|ya?ml|txt|pem|key|crt|env|[cm]?[jt]sx?|py|go|rs|rb|md|html|png|svg|com|org|net|io)(?::\d+)*$/;
const VERSION_OR_DATE =
  /^[~^>=v]*\d+\.(?:\d+|x)(?:$|[.-])|^\d{4}-\d\d-\d\d|^\d+(?:ms|[smhd]|px|[- ]?[a-z]{3,8})$|(?:^|@)sha\d+[:-]/;

/** A path, an address, a version, a date or a measure. */
export function isOrdinaryData(value: string): boolean {
  return LOCATION.test(value) || VERSION_OR_DATE.test(value);
}

const SEGMENT = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const PRONOUNCEABLE = /^(?!.*[^aeiouy]{6})(?=.*[aeiouy])[a-z]{3}|^(?:id|to|is|of|in|by|db|jwt|ctx|cfg|str|http)$/i;
const DIGITS_THROUGHOUT = /\d[a-z]+\d+[a-z]+\d/i;

/** Made of words, as identifiers and slugs are: `refreshAccessToken2`, `task-queue-worker`. */
export function isWordy(value: string): boolean {
  const segments = value.slice(0, SAMPLE_LENGTH).match(SEGMENT) ?? [];
  let all = 0;
  let inWords = 0;
  for (const segment of segments) {
    all += segment.length;
    if (PRONOUNCEABLE.test(segment)) inWords += segment.length;
  }
  return inWords >= 0.7 * all && all >= 3.4 * segments.length && !DIGITS_THROUGHOUT.test(value.slice(0, SAMPLE_LENGTH));
}

const ENCODED = /^[\w+/=.~:%|\\-]+$/;
const HEXADECIMAL = /^(?=.*\d)(?=.*[a-f])[\da-f-]+$/i;

/** The output of a generator, in hexadecimal, Base64 or the like. */
export function isRandom(value: string, minimumLength = 16): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH);
  if (sample.length < minimumLength || !ENCODED.test(sample) || !/[a-z]/i.test(sample)) return false;
  return (HEXADECIMAL.test(sample) || !isWordy(sample)) && !isPlaceholder(sample) && !isOrdinaryData(sample);
}

/** Letters with digits or symbols in one word, as people make up passwords. */
export function isMixed(value: string): boolean {
  return value.length >= 6 && /[A-Za-z\xc0-\u1fff]/.test(value) && /[\d!@#$%^&*+]/.test(value) && !/\s/.test(value);
}

/** Words and small numbers with separators, as resources are named: `tls-cert-prod-2`. */
export const isSlug = (value: string): boolean =>
  /^(?:[a-z]{1,12}\d{0,3}|\d{1,4})(?:[_.:/-](?:[a-z]{1,12}\d{0,3}|\d{1,4}))+$/i.test(value) &&
  !/[A-Z]{2}[a-z]|[a-z][A-Z]{2}/.test(value);

export const TYPE_NAME = /^(?:[A-Z][a-z]+)+(?:8|16|32|64|256)(?:Array|String|Buffer|Bytes|Str|Url)$/;
const CODE_OR_ADDRESS =
  /[(/<=[{}|]|::|\.[a-z]{2}(?![a-z]*\d+[!@#$%^&*]$)|^\*\*|^[#@.$^!&*-][a-z_-]+\d?$|^#[\da-f]{3,8}$|^(?:[a-z]+|[A-Z]+|Issue|Bug)#\d+$|@\d+\.|^[a-z]\w+!!$|^[a-z]+@[a-z-]+$|%[sd]\b|&\w+;/;
const WORDS_AND_NUMBER = /^[A-Za-z][a-z]{2,}(?:(?:[-_][A-Za-z]|\.?[A-Z])[a-z]{2,}){0,4}[-_]?\d{2,6}$/;
export const TECHNICAL_TERM =
  /(?:^|[._-])(?:sha|base|utf|int|float|aes|rfc|iso|latin|win|http|error|code|status|port|node|python|crc|rsa|curve|chacha|poly|issue|line|step|field|user|item|bcrypt|input|chrome|firefox|safari|windows|office|ubuntu|debian|centos|android|java|iphone|macos|mariadb|postgres(?:ql)?|mysql|oracle)[-_]?\d+(?:le|be)?$|^(?:pbkdf|argon|hmac|hkdf|ecd[hs])/i;

/** A password by its look alone: symbols inside, shuffled letters and digits, or words and a number. */
export function isMadeUp(value: string): boolean {
  if (!isMixed(value) || CODE_OR_ADDRESS.test(value) || TYPE_NAME.test(value)) return false;
  const isShuffled =
    /[a-z]/.test(value) && /[A-Z]/.test(value) && !isWordy(value) && !/^[a-z]+(?:[A-Z][a-z]+)+\d*$/.test(value);
  return (
    (/[!@#$%^&*].|\d[!@#$%^&*]$|^(?:[A-Z][a-z]{2,}){2,}!$/.test(value) ||
      (isShuffled && !isSlug(value) && !TECHNICAL_TERM.test(value)) ||
      (value.length >= 8 && WORDS_AND_NUMBER.test(value) && !TECHNICAL_TERM.test(value))) &&
    isLiteral(value) &&
    !isOrdinaryData(value)
  );
}

/** The output of a generator that uses punctuation too, so that parts of it can read like code. */
export const isScrambled = (value: string): boolean =>
  value.length >= 12 &&
  /[a-z\d][!@#%^*~]|[@#%^~][a-z\d]|^(?=.{0,24}$)[a-z]*\d[a-z\d]*[=?][a-z\d]/i.test(value) &&
  (value.match(/[a-z][A-Z\d]|[A-Z]\d|\d[a-zA-Z]/g)?.length ?? 0) >= Math.max(2, value.length / 12) &&
  !/\s|:\/\/|\[(?:a-z|A-Z|0-9)/.test(value) &&
  !isWordy(value) &&
  isLiteral(value) &&
  !isOrdinaryData(value);

/** Both cases and digits, well shuffled. Hashes have one case, and ids open with their type, as in `req_…`. */
export const isGenerated = (value: string): boolean =>
  (value.match(/[a-z][A-Z\d]|[A-Z]\d|\d[a-zA-Z]/g)?.length ?? 0) >= value.length / 8 &&
  /[a-z]/.test(value) &&
  /[A-Z]/.test(value) &&
  !/^(?:[a-z]{2,12}[_-]|[a-z]{3,12}\/|sha\d|AAAA)/.test(value) &&
  isRandom(value);

/** Words that make a compound a phrase or the name of a resource, and that a list for passphrases seldom has. */
const TELLING_WORD =
  /(?:^|-)(?:the|and|but|yet|th[ae]n|for|not|non|with|when|only|out|per|pre|self|one|two|time|based|first|end|pass\w*|pwd|this|value|props|secrets?|tokens?|keys?|cred\w*|auth\w*|log(?:in|on|out)|sign(?:in|up)?|reset|forgot|change|confirm|check|verify|input|field|form|button|error|user\w*|admin|account|service|server|client|manager|store|vault|policy|config|api|app|web|env|dev|prod\w*|staging|test\w*|tls|cert|sha|aes|url|hash\w*|file|fix|feat\w*|data\w*|cli|\w+(?:tion|ator|ment|ncoded|ated|ized|tive))(?:-|$)/i;

const PASSPHRASE =
  /^(?=.{12})(?:\d{1,4}-)?[A-Za-z][a-z]{2,12}\d{0,4}(?:-(?:[A-Za-z][a-z]{2,12}\d{0,4}|\d{1,4})){2,9}!?$/;

/** Unrelated words and perhaps a number, as password managers make them up. Code has dots and underscores too. */
export function isPassphrase(value: string): boolean {
  const words = /^[a-z]+([._])[a-z]+(?:\1[a-z\d]+){2,9}$/i.test(value) ? value.replace(/[._]/g, '-') : value;
  return (
    PASSPHRASE.test(words) &&
    /[a-z]{3}.*-[a-z]{3}/i.test(words) &&
    !TELLING_WORD.test(words) &&
    isLiteral(value) &&
    !isOrdinaryData(value)
  );
}

/** A short output of a generator that happens to have no digit. */
const isJumbled = (value: string): boolean =>
  /^(?=.{0,40}$)(?=.*[A-Z]{2})(?=.*[a-z][A-Z].*[a-z][A-Z])[A-Za-z_+-]{12,}[!@#$%^&*]?$/.test(value) &&
  !isWordy(value) &&
  isLiteral(value);

/** Anything that a person or a generator would give as a password, short of a plain word. */
export const isPassword = (value: string): boolean =>
  isMadeUp(value) || isPassphrase(value) || isScrambled(value) || isGenerated(value) || isJumbled(value);

/** A password that cannot be a product's name, an address or the number of an issue. */
export const hasSymbolAndDigit = (value: string): boolean =>
  isScrambled(value) ||
  (/^(?=.*\d)(?=.*[a-z]).{3,}[!@#$%^&*]/.test(value) && !/^[a-z\d.]+@|[a-z]\$\d$/.test(value) && isPassword(value));

/** Hexadecimal or a UUID: a key, a hash or an id, and only its place can tell which. */
export const isHexadecimal = (value: string): boolean => HEXADECIMAL.test(value) && isRandom(value, 20);

export const isLiteral = (value: string): boolean => !isPlaceholder(value);
