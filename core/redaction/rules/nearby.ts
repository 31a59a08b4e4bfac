import { isLiteral, isMixed, isOrdinaryData, isRandom, isWordy } from '../appearance';
import { NEWLINE, patternRule, QUOTE, WORD_START, type Rule } from '../rule';

// No table holds every way to introduce a secret. These rules take any wording, and ask more of the value instead.

const NOUNS = ['key', 'token', 'secret', 'password', 'passphrase', 'credential'];
const NOUN = `(?:${NOUNS.join('|')})s?`;
/** Kinds of key and token that open nothing. */
const HARMLESS = String.raw`(?<!(?:public|pub|publishable|site|cache|idempotency|primary|foreign|partition|object|host|gpg|ssh|rsa|ecdsa|ed25519|page|pagination|continuation|sync|cursor)[ _-])`;
/** Words that make the value something other than the secret itself. */
const OTHER_THING = String.raw`(?:ids?|uuid|hash|hashed|sha\d*|md5|digest|checksum|fingerprint|commit|etag|nonce|request|trace|session|file|named?|called|version|build|revision|user|account|public|pod|job|run|branch)\b`;
const WORD = String.raw`(?!${OTHER_THING})[a-z][a-z'’-]{0,15}\d{0,2}(?![\w-])`;
const PAUSE = String.raw`(?:[ ,:=!()*>→—–-]|${NEWLINE}|\x60{3}[a-z]{0,9}(?=${NEWLINE})){1,16}`;
const VALUE = String.raw`([a-z\d][\w+/-]{19,255}={0,2})(?![\w+/=(@-]|[.:]\w)`;
const ASIDE = `(?:[ ,(]{1,2}${WORD}){0,9}\\)?`;
const POINTER = `(?:(?: (?:is|was|es|est):?|:| ->| →) | ?： ?)${QUOTE}?`;
const NAMED_AFTER = String.raw`(?:(?:[ ,?]{1,2}\w{1,12}){0,6}(?: is| as|[ ,?]{1,2}(?:it|that)'s) (?:the|my|your|our) (?:[a-z]{1,16} ){0,3}|;? {1,4}(?:#|//) (?:[a-z]{1,16} ){0,2}| >>? ?[\w~./-]{0,80})`;
const PASSWORD_NOUNS = ['password', 'passphrase', 'contraseña', 'mot de passe', 'пароль', 'パスワード', '비밀번호'];

/** Letters and digits in both cases, or with a symbol, that are neither code nor the name of something. */
const isMadeUp = (value: string): boolean =>
  isMixed(value) &&
  !/[(/<=[{]|::|\.[a-z]|^\*\*/.test(value) &&
  (/[!@#$%^&*]./.test(value) ||
    /\d!$/.test(value) ||
    (/[a-z]/.test(value) && /[A-Z]/.test(value) && !isWordy(value) && !/^[a-z]+(?:[A-Z][a-z]+)+\d*$/.test(value))) &&
  isLiteral(value) &&
  !isOrdinaryData(value);

/** Both cases and digits, well shuffled. Hashes have one case, and ids open with their type, as in `req_…`. */
const isGenerated = (value: string): boolean =>
  (value.match(/[a-z][A-Z\d]|[A-Z]\d|\d[a-zA-Z]/g)?.length ?? 0) >= value.length / 8 &&
  /[a-z]/.test(value) &&
  /[A-Z]/.test(value) &&
  !/^(?:[a-z]{2,12}[_/-]|sha\d|AAAA)/.test(value) &&
  isRandom(value);

export const NEARBY_RULES: Rule[] = [
  // "Invalid API key provided: …", "Your token (shown once):" and the next line.
  patternRule({
    kind: 'token',
    anchors: NOUNS,
    pattern: `${WORD_START}${HARMLESS}${NOUN}(?=[ ,]|:?${NEWLINE})(?!:?${NEWLINE}\\w{1,32}[=:])(?:${PAUSE}${WORD}){0,8}${PAUSE}${QUOTE}?${VALUE}`,
    ignoreCase: true,
    accept: isGenerated,
  }),
  // Code between a name and its literal: `secret = String::from("…")`, `ENV['API_KEY'] ||= '…'`.
  patternRule({
    kind: 'token',
    anchors: NOUNS,
    pattern: String.raw`${HARMLESS}(?:(?<=api_?|_)key|token|secret|password)${QUOTE}?\]?(?:: [\w<>&?]{1,24})? [|?:]{0,2}= (?:new )?(?:(?!get|find|load|read|fetch)[\w:.]{1,40}\(){0,2}${QUOTE}${VALUE}`,
    ignoreCase: true,
    accept: isGenerated,
  }),
  // A file that is named for a secret, and printed.
  patternRule({
    kind: 'token',
    anchors: NOUNS,
    pattern: String.raw`(?<=\bcat [\w~./-]{0,80})${HARMLESS}${NOUN}(?:\.txt)?${NEWLINE}([\w+/-]{16,255}={0,2})(?![^\s"\\])`,
    ignoreCase: true,
    accept: isRandom,
  }),
  // Hexadecimal could be a hash, so the sentence must point at it. Forty digits are left to be a commit.
  patternRule({
    kind: 'token',
    anchors: ['token', 'secret', 'api key', 'access key'],
    pattern: String.raw`${WORD_START}${HARMLESS}(?:token|secret|api key|access key)${ASIDE}${POINTER}(?![a-f\d]{40}\b)([a-f\d]{32,128})(?![\w/-]|\.\w)`,
    ignoreCase: true,
    accept: isRandom,
  }),
  // "The password I set earlier was …", "Password (staging): …", also in some other languages.
  patternRule({
    kind: 'password',
    anchors: PASSWORD_NOUNS,
    pattern: String.raw`(?:${PASSWORD_NOUNS.join('|')})${ASIDE}${POINTER}([^\s"'\x60\\]{7,64}[^\s"'\x60\\.,;:)])(?=[.,;:)]{0,2}(?:[\s"'\x60\\]|$))`,
    ignoreCase: true,
    accept: isMadeUp,
  }),
  // The label comes second: "… is the staging key", "use … as the password", a comment, or the file that it goes to.
  patternRule({
    kind: 'token',
    anchors: NOUNS,
    pattern: String.raw`(?=${NOUN}\b(?![.-]\w| ${OTHER_THING}))${HARMLESS}(?<=(?:^|[\s"'\x60=])([\w+/-]{20,255}={0,2})${QUOTE}?${NAMED_AFTER})`,
    ignoreCase: true,
    accept: isGenerated,
  }),
  patternRule({
    kind: 'password',
    anchors: ['password'],
    pattern: String.raw`(?<=(?:^|[\s"'\x60])([^\s"'\x60\\]{8,64})${QUOTE}? (?:as|is) (?:the|my|your|our) (?:[a-z]{1,16} ){0,2})password(?! [a-z]{4})`,
    accept: isMadeUp,
  }),
];
