import {
  hasSymbolAndDigit,
  isHexadecimal,
  isLiteral,
  isMixed,
  isOrdinaryData,
  isPassphrase,
  isPassword,
  isRandom,
} from '../appearance';
import { BREAK, patternRule, QUOTE, type PatternRow } from '../rule';

// A user's name and then a password, which has no label of its own.

const USER = String.raw`[\w.@-]{1,64}`;
const PASSWORD = String.raw`([^${BREAK}]{5,128}[^${BREAK}.,;)])`;

const isSecret = (value: string): boolean => isPassword(value) || isHexadecimal(value);

const ROWS: Omit<PatternRow, 'kind'>[] = [
  // "Log in with admin / …"
  {
    anchors: ['creds', 'credentials', 'login', 'log in', 'sign in', 'basic auth'],
    pattern: String.raw`(?:creds|credentials|log ?in|sign in|basic auth)(?: (?:for|to|on)(?: [\w.-]{1,32}){1,4}?)?(?::(?:\*\*)?| are| is| with| as) \x60?${USER}\x60?(?::| / )\x60?${PASSWORD}`,
    accept: (value) =>
      isLiteral(value) &&
      !value.includes('/') &&
      !isOrdinaryData(value) &&
      (isMixed(value) || isRandom(value, 12) || isPassphrase(value)),
  },
  // The usual names of a first user, in a call or in a sentence of any language.
  {
    anchors: [
      'admin / ',
      'root / ',
      'admin/',
      'admin:',
      'admin` ',
      'root` ',
      ...['admin', 'root'].flatMap((user) => [`${user}",`, `${user}',`, `${user}\\`]),
    ],
    pattern: String.raw`(?<![\w/.:-])(?:admin|root)(?:[:/]|\x60? / \x60?|\x60 and \x60|${QUOTE}, ?${QUOTE})${PASSWORD}`,
    accept: hasSymbolAndDigit,
  },
  // "user admin, pass …", "user/pass: admin/…"
  {
    anchors: ['pass ', 'pass:', 'password:'],
    pattern: String.raw`(?:(?<=user(?:name)?:? \S{1,64} )pass |(?<=user(?:name)?[/:])pass(?:word)?:? ${USER} ?[/:] ?)${PASSWORD}`,
    accept: isSecret,
  },
  // A setting, flag or call that takes both at once.
  {
    anchors: ['auth', 'creds', 'credentials', 'userpwd', '--user', 'btoa(', 'b64encode('],
    pattern: String.raw`(?:auth|creds|credentials|userpwd|--user|btoa|b64encode)${QUOTE}?(?: ?[:=,(] ?| )b?${QUOTE}?(?:${USER}:|neo4j/)${PASSWORD}`,
    accept: isSecret,
  },
  {
    anchors: [' -a ', ' -u '],
    pattern: String.raw`(?: -u|(?<=\b(?:https?|xh)(?: \S{1,128}){0,3}) -a) ${QUOTE}?${USER}:${PASSWORD}`,
    accept: isPassword,
  },
  {
    anchors: ['base64'],
    pattern: String.raw`(?<=\w:([^\s:"'\\]{6,128})${QUOTE}? ?\| ?)base64`,
    accept: isSecret,
  },
  // A mail relay's entry, and an address without its scheme.
  {
    anchors: [':587 ', ':465 '],
    pattern: String.raw`:\d{3} ${USER}:${PASSWORD}`,
    accept: isSecret,
  },
  {
    anchors: [':3306', ':5432', ':6379', ':27017', ':5672', ':1433', ':8080', ':3128'],
    pattern: String.raw`(?<=\w:([^\s:/"'\x60\\]{6,128})@[\w.-]{1,128}):\d`,
    accept: isSecret,
  },
  // Redis, where the user is optional.
  {
    anchors: ['AUTH '],
    pattern: String.raw`(?<=\d> |^|\n|\\n)AUTH (?:${USER} )?${PASSWORD}`,
    accept: isSecret,
  },
];

export const PAIR_RULES = ROWS.map((row) => patternRule({ ...row, kind: 'password', ignoreCase: true }));
