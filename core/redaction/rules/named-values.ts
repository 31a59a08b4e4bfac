import {
  hasSymbolAndDigit,
  isGenerated,
  isMadeUp,
  isMixed,
  isOrdinaryData,
  isPassphrase,
  isPlaceholder,
  isRandom,
  isScrambled,
  isSlug,
  isWordy,
  TECHNICAL_TERM,
  TYPE_NAME,
} from '../appearance';
import {
  BLANK,
  endOfMatch,
  JOINED_WORDS,
  lazyPattern,
  matchAt,
  NEWLINE,
  NEXT_LINE,
  QUOTE,
  type Rule,
  type SecretSpan,
} from '../rule';
import { fullEnd, readValue, type Value } from '../values';
import { isSubject, LOOKUP, NAME_ANCHORS, NAMES_AN_ID, readName, type Sensitivity } from './labels';
import { wordsFor } from './languages';

const SPACE = `${BLANK}{0,32}`;
const CLOSE = String.raw`(?:${QUOTE}\]?|\]|\*\*)?`;

/** What may stand between a name and its value. The first kinds bind them firmly; after the second, it may be chance. */
const FIRM_LINKS = [
  // A shell's ${NAME:-v}, and the braces of ODBC.
  String.raw`(?<=\$\{\w{1,64}):?-|=\{(?=[^\s{}"'\\]{1,128}\};)`,
  // name = v, "name": v, name => v, name := v, **Name:** v, and a YAML block.
  String.raw`${CLOSE}${SPACE}(?:(?::${SPACE})?[&\w]{0,8}[sS]tr(?:ing)?${SPACE}=|=>|<-(?= )|：|[:?]=|=(?![=~])|:(?!:)|\\{1,4}u003[dD])(?:(?:\*\*|__) )?${SPACE}(?:[|>]-?${NEXT_LINE}|(?<= )&[\w-]{1,40} |(?:\[\]byte|Buffer\.from|SecretStr)\((?=${QUOTE})|(?<=s${QUOTE}?${SPACE}[:=]${SPACE})\[(?=${QUOTE})|base64:|!!(?:str|binary) )?`,
  // <name>v</name>, <string name="name">v</string>, and a property list's <key>name</key><string>v</string>.
  String.raw`(?:${QUOTE}|</key>${SPACE}${NEWLINE}?${SPACE}<string)?>(?=[^<\s]{1,256}<\\{0,7}/)`,
  // name="NAME" value="v", and the name and value fields of Kubernetes and CloudFormation.
  String.raw`${QUOTE}?,?${SPACE}(?:${NEXT_LINE})?${QUOTE}?(?:[A-Z][a-z]{2,12}V|(?:android:)?[vV])alue${QUOTE}?${SPACE}[=:]${SPACE}`,
  // A Terraform variable.
  String.raw`${QUOTE} \{(?:[^{}]{0,240}?(?:\s|\\[nt]))?default${SPACE}= `,
];
const LOOSE_LINKS = [
  // setName("v"), define('NAME', 'v'), name == "v", env.NAME || "v"
  String.raw`(?:\(|(?<=(?<![:\\]|: )${QUOTE}#?(?:[A-Za-z]{1,12} ){0,2}[\w.-]{1,64})${QUOTE}, ?|${CLOSE}\)? (?:[=!]==?|\|\||\?\?|or|to) )(?=${QUOTE})`,
  // Prose: the password for staging is v; set the token to v.
  String.raw`(?: (?:generated )?(?:for|of|on|to)(?: (?:[\w@.'/-]|:/){1,60}){1,4}?| \d)?(?: (?:is|was|to|should be)(?: now| still| set to)?:?|:) (?:\*\*)?`,
  // Flags, columns and tables.
  String.raw`${BLANK}{1,32}(?:pass:|(?<!\{\{[^{}\n]{1,120})\|${SPACE})?`,
];

/** From an anchor: the rest of the name, and the link. The last test spares ordinary prose and code a closer look. */
const label = lazyPattern(
  String.raw`([\w-]{2,48})(?![\w;-]|\.\w)(?:(${FIRM_LINKS.join('|')})|(?:${LOOSE_LINKS.join('|')})(?=${QUOTE}|[^\s\d!@#$%^&*+]{0,24}[\d!@#$%^&*+]|[A-Za-z]{12}|${JOINED_WORDS}|(?<=--[\w-]{1,40} )))`,
);
/** The heading that tells what kind of key its first field is. */
const section = lazyPattern(
  String.raw`(?<=(api|auth|encryption|jwt|license|signing)${QUOTE}?(?:\]|:|: ?\{)(?:${NEXT_LINE}| ?)${QUOTE}?)`,
  'i',
);
const restOfLine = lazyPattern(String.raw`[&,][^\s"'\x60\\&;]{1,128}(?=${NEWLINE}|$)`);
const comment = lazyPattern(String.raw`${QUOTE}?[,;]? {1,8}(?:#|//) (\w{1,12}(?: \w{1,12})?)`);
const lineEnd = lazyPattern(String.raw`[ \t]{0,32}(?:${NEWLINE}|$|#|\\{0,7}"(?:[,}]|$))`);

const CODE = /^[!&*@:([{+-]{0,3}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|->|::)#?[A-Za-z_$][\w$]*)*(?=[([<;,=?|&)}]|!?$)/;
/** What TypeScript, Swift, Kotlin and GraphQL know not to be null: `apiKey!`, `String!`. */
const ASSERTED =
  /^(?:[a-z_]+(?:[A-Z][a-z]+)+|[a-z_]*(?:pass(?:word)?|pwd|secret|token|key)|String)!{1,2}(?:$|[)\]},.])/;
const OPERATOR = /^[!&*@:([{]|\.|->|::/;
const KEYWORD =
  /^(?:true|false|yes|no|on|off|none|null|nil|undefined|unknown|never|void|any|str|string|text|bytes|int|integer|number|bool|boolean|object|function|await|async|typeof|required|optional|default|empty|unset|missing|invalid|incorrect|wrong|expired|enabled|disabled|denied|failed|changed|updated|reset|include|omit|input|prompt|varchar|email|username|hash|hashed|plain|(?:sha|md|base|aes|utf|argon|pbkdf|oauth|bcrypt|scram)[-_]?(?:sha-)?\d*(?:id)?)$/i;
/** The rules for a form's field: `required|min:8`. */
const VALIDATION = /^[a-z_]{3,}(?::[\w,]+)?(?:\|[a-z_]{3,}(?::[\w,]+)?)+$/;
const RUN_TOGETHER = /^(?:[a-z]{14,}|(?:[A-Z][a-z]{2,}){3,})$/;
const ABOUT_SECRETS = /pass(?:w|ph|e\b)|secret|token|credential|key|auth|pwd/i;
const SENTENCE =
  /(?:^| )(?:the|an?|is|are|to|of|for|must|not|be|or|and|at|characters|de|du|la|enter|please)(?: |$)|[.:?]$|[^ -~]/i;
/** The word for a password in another language, as a file of messages has it. */
const translation = lazyPattern(`-?(?:${wordsFor('password').join('|').replaceAll('|-', '|')})(?: |$)`, 'i');

interface Candidate {
  name: string;
  /** Empty if the link is a loose one. */
  firmLink: string;
  value: Value;
  /** The name's context leaves no doubt that an unquoted word is a literal, not a variable. */
  isSetting: boolean;
}

function findNamedValue(text: string, anchorAt: number): SecretSpan[] | undefined {
  const at = text[anchorAt] === ' ' ? anchorAt + 1 : anchorAt;
  const labelled = matchAt(label(), text, at);
  if (!labelled) return undefined;
  const value = readValue(text, at + labelled[0].length);
  if (!value || value.sample.length < 4) return undefined;
  const [whole, tail = '', firmLink = ''] = labelled;
  const named = readName(text, at, tail);
  if (!named) return undefined;
  const { sensitivity, before } = named;
  const name = (/^key$/i.test(named.name) ? (matchAt(section(), text, at)?.[1] ?? '') : '') + named.name;
  if (whole.endsWith('(') && !firmLink && LOOKUP.test(name)) return undefined;
  // A file's name and a line number, as `grep` prints them.
  if (firmLink === ':' && /^\d{1,6}:/.test(value.sample) && before.endsWith('/')) return undefined;
  // The rules for pairs keep the user's name.
  if (/(?:ser|ame)[/:]$/.test(before) && /^[a-z]{2,16}[/:]/.test(value.sample)) return undefined;
  if (/(?:auth|creds|credentials)$/i.test(name) && /^(?:[a-z]{2,16}:|neo4j\/)/.test(value.sample)) return undefined;
  if ((!firmLink || (firmLink === ': ' && /[a-z] $/.test(before))) && !isSubject(text, at)) return undefined;
  // The name of a file, and the next argument: `htpasswd .htpasswd admin2`.
  if (!firmLink && /[ /]\.$/.test(before)) return undefined;
  // An item of a list of fields: `['password', 'address1']`.
  if (!firmLink && /, ?$/.test(whole) && /^[a-z]+\d$/.test(value.sample) && /, \\*["']$/.test(before)) return undefined;
  // The branches of `a ? "password" : "text"`.
  if (/\? \\*["']$/.test(before)) return undefined;
  // A field of `arn:aws:secretsmanager:…:secret:name`.
  if (firmLink === ':' && before.endsWith(':')) return undefined;
  // The attribute that tells the items of a list apart, in JSX.
  if (name === 'key' && firmLink === '=' && value.quoted && /[\w"}] $/.test(before)) return undefined;
  // A key that its comment calls a hash or an id.
  if (sensitivity === 'token' && NAMES_AN_ID.test(matchAt(comment(), text, value.end)?.[1] ?? '')) return undefined;
  // A test runner's verdict.
  if (name === 'PASS' && firmLink !== '=') return undefined;

  const isSetting =
    (firmLink === '=' && (/^-|^[A-Z\d_]+$|\./.test(name) || /[;?&]$/.test(before)) && !/^(?:this|self)\./.test(name)) ||
    (/^(?:: +|=|>)$|value/i.test(firmLink) && matchAt(lineEnd(), text, value.end) !== null) ||
    /(?<![=|])>$/.test(firmLink);
  if (!isSecret({ name, firmLink, value, isSetting }, sensitivity)) return undefined;
  const end = fullEnd(text, value);
  // On a line of an environment file, `&` and `,` start no other field.
  const hasLine = firmLink === '=' && !value.quoted && /^[A-Z\d_]+$/.test(name) && /^$|[\n\\]$/.test(before);
  return [{ start: value.start, end: hasLine ? endOfMatch(restOfLine(), text, end) : end, kind: sensitivity }];
}

function isSecret(candidate: Candidate, sensitivity: Sensitivity): boolean {
  const { name, firmLink, value, isSetting } = candidate;
  const { sample, quoted } = value;
  const isFlag = name.startsWith('--');
  if (!quoted && firmLink && ASSERTED.test(sample) && (!isSetting || sample.startsWith(name))) return false;
  // Where no variable can stand, a value that could be read as code is not.
  const isData = quoted || isFlag || !firmLink || (isSetting && !name.includes('.'));
  if (isData && name !== 'key' && isScrambled(sample) && (firmLink !== '' || sensitivity !== 'token')) return true;
  if ((isData || isSetting) && sensitivity === 'password' && !/^[#(*]/.test(sample) && isMadeUp(sample)) return true;
  const takesWords =
    sensitivity === 'password' ||
    (sensitivity === 'secret' ? firmLink !== '' || isFlag : /^--.*token$|TOKEN$/.test(name));
  if (takesWords && (isData || isSetting || sample.includes('-')) && isPassphrase(sample)) return true;
  if (sensitivity === 'token' && firmLink && isMadeUp(sample)) {
    if (/password_/i.test(name) || (isData && !/key$/i.test(name) && hasSymbolAndDigit(sample)))
      return !isCode(candidate);
  }
  if (sensitivity === 'token' && !isGeneratedToken(candidate, isFlag)) return false;
  if (KEYWORD.test(sample) || TYPE_NAME.test(sample) || sample.startsWith('--') || (!quoted && isCode(candidate)))
    return false;
  if (sensitivity === 'token') return true;
  if (isPlaceholder(sample) || isOrdinaryData(sample) || VALIDATION.test(sample)) return false;

  const isVariable = /^[A-Z\d_]+$/.test(name);
  if (!firmLink && !isFlag) {
    return sensitivity === 'password' ? looksMadeUp(value) : isRandom(sample) && !isSlug(sample);
  }
  if (sensitivity === 'secret') {
    if ((isRandom(sample, 12) || (isMixed(sample) && sample.length >= 6)) && !isSlug(sample)) return true;
    if (/^(?:pass|pwd)$/i.test(name) && isMadeUp(sample)) return true;
    // Unlike a setting, a table of constants repeats the name: `ACCESS_TOKEN: 'access_token'`.
    if (firmLink !== '=' && quoted && ABOUT_SECRETS.test(sample)) return false;
    // "Secret" alone often names a resource that holds one.
    const isOnlySecret = isVariable || /[a-z][_.-]?secret|secret[_-]?key|api[_-]?key/i.test(name);
    return (
      isOnlySecret &&
      (isSetting || quoted) &&
      /^[\w-]{10,}$/.test(sample) &&
      (isVariable || !ABOUT_SECRETS.test(sample))
    );
  }
  if (isMixed(sample) || isRandom(sample, 12)) return true;
  if (matchAt(translation(), sample, 0)) return false;
  if (!/[!-~]/.test(sample)) return firmLink === '=';
  if (/^\d+$/.test(sample)) return quoted || isSetting;
  if (!firmLink && !quoted) return false;
  if (ABOUT_SECRETS.test(sample) && !(isVariable && isSetting)) return false;
  if (quoted) return isVariable || !(SENTENCE.test(sample) || /^[A-Z][a-z]+(?: \w+)?$|^[#.[]/.test(sample));
  return isSetting && (isVariable || /^[a-z][a-z-]{4,}$/.test(sample) || firmLink === '=');
}

function isGeneratedToken({ name, firmLink, value: { sample } }: Candidate, isFlag: boolean): boolean {
  const isKey = /key/i.test(name);
  // The key of a row is often a UUID.
  if (/^[a-z]+(?:_k|K)ey$|^[Kk]ey$/.test(name) && /^[\da-f]{8}-[\da-f-]{27}$/.test(sample)) return false;
  // Hashes and ids are keys too, of maps and lists. Without a firm name, only the wider alphabets count.
  const isVague = (/^[Kk]ey$/.test(name) && firmLink !== ' = ') || (!firmLink && !isFlag && /[kK]ey|auth$/.test(name));
  if (isVague && !/^(?=.*[A-Z])(?=.*[a-z])[\w+/=-]{24}/.test(sample)) return false;
  if (isVague && isKey && firmLink.includes(':') && !(isGenerated(sample) && /^[A-Za-z\d+/=]{32,}$/.test(sample)))
    return false;
  return (
    (/\d/.test(sample) || sample.length >= 20) && isRandom(sample, isKey || !firmLink ? 16 : 10) && !isSlug(sample)
  );
}

/** Unless it is quoted, what starts with `#`, `(` or `*` is a comment or emphasis. Quoted, it may be a selector. */
const looksMadeUp = ({ sample, quoted }: Value): boolean =>
  (isMixed(sample) &&
    !TECHNICAL_TERM.test(sample) &&
    (quoted || !/^[a-z]+(?:[A-Z][a-z]+)+\d$/.test(sample)) &&
    !(/^[#(*]/.test(sample) && (!quoted || isWordy(sample))) &&
    !/^[a-z-]+[.,:]?[!*]+$|^\w+=|^[a-z]+@[a-z]+\./i.test(sample) &&
    !(isSlug(sample) && !/^[^/]*[a-z]\d{2,}$/.test(sample))) ||
  (quoted && RUN_TOGETHER.test(sample) && !ABOUT_SECRETS.test(sample)) ||
  (isRandom(sample, 12) && !isSlug(sample));

/** An expression, such as `config.apiKey`, `readToken()` or `password2`. */
function isCode({ name, firmLink, value: { sample }, isSetting }: Candidate): boolean {
  const expression = CODE.exec(sample)?.[0];
  if (!expression)
    return /^[-/[{(]/.test(sample) && !/^[\w+/=-]{16,}$/.test(sample) && !(isSetting && /^[A-Z\d_]+$/.test(name));
  if (sample === `${expression}[`) return true;
  // Modules have digits in their names too: `base64.b64decode(raw)`.
  if (
    firmLink &&
    !isSetting &&
    /^(?:[a-z_]{2,}\d*[a-z]*\.[\w.]+[([]|(?:self|this|[a-z]{2,}\d+[a-z]*)\.[\w.]+$|[a-z]\.\w{1,12}\.)/.test(sample)
  )
    return true;
  if (/^[a-z]+(?:(?:_[a-z]+)+_v?|_(?:pwd?|pass))\d$/.test(sample) && !isSetting) return true;
  if (/[A-Za-z]\d+[A-Za-z]+\d|\d{3}!?$/.test(expression) && !/(?:sha|aes)_?\d+$/i.test(expression)) return false;
  const isWhole = expression.length >= sample.length - 1;
  if (isWhole && !OPERATOR.test(expression)) {
    return (
      ABOUT_SECRETS.test(expression) &&
      (isWordy(expression) || expression.slice(0, -1) === name) &&
      (/[a-z][A-Z]|_/.test(expression) || /^[a-z]+\d$/.test(expression))
    );
  }
  return (
    isWordy(expression) || (!isSetting && (!/\d/.test(expression) || expression.length < 16) && /[.([]/.test(sample))
  );
}

export const NAMED_VALUE_RULE: Rule = { anchors: NAME_ANCHORS, find: findNamedValue };
