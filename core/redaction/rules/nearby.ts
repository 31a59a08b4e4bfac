import { isGenerated, isMadeUp, isRandom, isSlug } from '../appearance';
import { NEWLINE, patternRule, QUOTE, WORD_START, type PatternRow } from '../rule';
import { isSubject, OTHER_THING } from './labels';

// No table holds every way to introduce a secret. These rules take any wording, and ask more of the value instead.

const NOUNS = ['key', 'token', 'secret', 'password', 'passphrase', 'credential'];
const NOUN = `(?:${NOUNS.join('|')})s?`;
const WORD = String.raw`(?!${OTHER_THING})[a-z][a-z'’-]{0,15}\d{0,2}(?![\w-])`;
const PAUSE = String.raw`(?:[ ,:=!()*>→—–-]|\.(?=${NEWLINE})|${NEWLINE}|\x60{3}[a-z]{0,9}(?=${NEWLINE})){1,16}`;
/** What follows one of these is a place or an owner. */
const PREPOSITION = '(?:in|at|on|for|of|from|by)';
const VALUE = String.raw`([a-z\d][\w+/-]{19,255}={0,2})(?![\w+/=(@-]|[.:]\w)`;
const ASIDE = `(?:[ ,(]{1,2}${WORD}){0,9}\\)?`;
const POINTER = `(?:(?: (?:is|was|es|est):?|:| ->| →) | ?： ?)${QUOTE}?`;
const NAMED_AFTER = String.raw`(?:(?:[ ,?]{1,2}\w{1,12}){0,6}(?:,? is| as|[ ,?]{1,2}(?:it|that)'s) (?:the|my|your|our|that|this) (?:[a-z]{1,16} ){0,3}|;? {1,4}(?:#|//) (?:[a-z]{1,16} ){0,2}| >>? ?[\w~./-]{0,80})`;
const PASSWORD_NOUNS = [
  'password',
  'passphrase',
  'contraseña',
  'mot de passe',
  'пароль',
  'パスワード',
  '비밀번호',
  '密码：',
  '密码:',
  '密码是',
];

const ROWS: PatternRow[] = [
  // "Invalid API key provided: …", "Your token (shown once):" and the next line.
  {
    kind: 'token',
    anchors: NOUNS,
    pattern: `${WORD_START}${NOUN}(?! [|])(?:'s)?(?=[ ,]|:?${NEWLINE})(?!:?${NEWLINE}\\w{1,32}[=:])(?:${PAUSE}${WORD}){0,10}(?!(?<= ${PREPOSITION}) )${PAUSE}${QUOTE}?${VALUE}`,
    ignoreCase: true,
    accept: isGenerated,
  },
  // Hexadecimal could be a hash, so the sentence must point at it. Forty digits are left to be a commit.
  {
    kind: 'token',
    anchors: ['token', 'secret', 'api key', 'access key'],
    pattern: String.raw`${WORD_START}(?:token|secret|api key|access key)${ASIDE}${POINTER}(?![a-f\d]{40}\b)([a-f\d]{32,128})(?![\w/-]|\.\w)`,
    ignoreCase: true,
    accept: isRandom,
  },
  // "The billing key is …": with a name of its own, a key is seldom a map's.
  {
    kind: 'token',
    anchors: [' key is '],
    pattern: String.raw` (?=key is )(?<=(?:the|my|y?our)(?: [a-z]{2,16}){1,2} )key is ${QUOTE}?${VALUE}`,
    ignoreCase: true,
    accept: (value) => isRandom(value) && !isSlug(value),
  },
  // "The password I set earlier was …", "Password (staging): …", also in some other languages.
  {
    kind: 'password',
    anchors: PASSWORD_NOUNS,
    pattern: String.raw`(?:(?:${PASSWORD_NOUNS.join('|')})${ASIDE}${POINTER}|密码[：:是] ?)(?![“‘])([^\s"'\x60\\“‘]{7,64}[^\s"'\x60\\.,;:)])(?=[.,;:)]{0,2}(?:[\s"'\x60\\]|$))`,
    ignoreCase: true,
    accept: isMadeUp,
  },
  // The label comes second: "… is the staging key", "use … as the password", a comment, or the file that it goes to.
  {
    kind: 'token',
    anchors: NOUNS,
    pattern: String.raw`(?=${NOUN}\b(?![.-]\w| ${OTHER_THING}))(?<=(?:^|[\s"'\x60=])([\w+/-]{20,255}={0,2})${QUOTE}?${NAMED_AFTER})`,
    ignoreCase: true,
    accept: isGenerated,
  },
  {
    kind: 'password',
    anchors: ['password'],
    pattern: String.raw`(?<=(?:^|[\s"'\x60])([^\s"'\x60\\]{8,64})${QUOTE}? (?:(?:as|is|for) |\()(?:the|my|your|our) (?:[a-z]{1,16} ){0,2})password(?! [a-z]{4})`,
    accept: isMadeUp,
  },
];

export const NEARBY_RULES = ROWS.map((row) => patternRule({ ...row, where: isSubject }));
