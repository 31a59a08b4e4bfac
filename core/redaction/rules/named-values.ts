import { isMixed, isOrdinaryData, isPlaceholder, isRandom, isWordy } from '../appearance';
import { AFTER_ESCAPE, BLANK, lazyPattern, matchAt, NEWLINE, QUOTE, type Rule, type SecretSpan } from '../rule';
import { fullEnd, readValue, type Value } from '../values';
import { NAME_ANCHORS, sensitivityOf, type Sensitivity } from './names';

const SPACE = `${BLANK}{0,32}`;
const CLOSE = String.raw`(?:${QUOTE}\]?|\]|\*\*)?`;

/** What may stand between a name and its value. The first kinds bind them firmly; after the second, it may be chance. */
const FIRM_LINKS = [
  // name = v, "name": v, name => v, name := v, **Name:** v, and a YAML block.
  String.raw`${CLOSE}${SPACE}(?:(?::${SPACE})?[&\w]{0,8}[sS]tr(?:ing)?${SPACE}=|=>|<-(?= )|：|[:?]=|=(?![=~])|:(?!:)|\\{1,4}u003[dD])(?:\*\* )?${SPACE}(?:[|>]-?${NEWLINE}${SPACE}|(?:\[\]byte|Buffer\.from|SecretStr)\((?=${QUOTE})|(?<=s${QUOTE}?${SPACE}[:=]${SPACE})\[(?=${QUOTE})|base64:|!!(?:str|binary) )?`,
  // <name>v</name>, <string name="name">v</string>, and a property list's <key>name</key><string>v</string>.
  String.raw`(?:${QUOTE}|</key>${SPACE}${NEWLINE}?${SPACE}<string)?>(?=[^<\s]{1,256}<\\{0,7}/)`,
  // name="NAME" value="v", and the name and value fields of Kubernetes and CloudFormation.
  String.raw`${QUOTE}?,?${SPACE}${NEWLINE}?${SPACE}${QUOTE}?(?:[A-Z][a-z]{2,12}V|[vV])alue${QUOTE}?${SPACE}[=:]${SPACE}`,
  // A Terraform variable.
  String.raw`${QUOTE} \{(?:[^{}]{0,240}?(?:\s|\\[nt]))?default${SPACE}= `,
];
const LOOSE_LINKS = [
  // setName("v"), define('NAME', 'v'), name == "v", env.NAME || "v"
  String.raw`(?:\(|(?<=(?<![:\\]|: )${QUOTE}#?(?:[A-Za-z]{1,12} ){0,2}[\w.-]{1,64})${QUOTE}, ?|${CLOSE}\)? (?:[=!]==?|\|\||\?\?|or) )(?=${QUOTE})`,
  // Prose: the password for staging is v; set the token to v.
  String.raw`(?: (?:generated )?(?:for|of|on|to)(?: (?:[\w@.'/-]|:/){1,60}){1,4}?| \d)?(?: (?:is|was|to|should be)(?: now| still| set to)?:?|:) (?:\*\*)?`,
  // Flags, columns and tables.
  String.raw`${BLANK}{1,32}(?:\|${SPACE})?`,
];

/** From an anchor: the rest of the name, and the link. The last test spares ordinary prose and code a closer look. */
const label = lazyPattern(
  String.raw`([\w-]{2,48})(?![\w-])(?:(${FIRM_LINKS.join('|')})|(?:${LOOSE_LINKS.join('|')})(?=${QUOTE}|[^\s\d!@#$%^&*+]{0,24}[\d!@#$%^&*+]|[A-Za-z]{12}|(?<=--[\w-]{1,40} )))`,
);
/** Looks back from the anchor for the name's start. "API key" is one name, though it has a space. */
const nameStart = lazyPattern(
  String.raw`(?<=(?:(?<![\w\\-])|${AFTER_ESCAPE}|(?<=\\))((?:(?:api|access|secret|private|license|signing|encryption|master|unseal|recovery|public|host|ssh|gpg|cache|page|site) )?(?:[\w-]{1,48}\.)?[\w-]{0,64}))`,
  'i',
);
const lineEnd = lazyPattern(String.raw`[ \t]{0,32}(?:${NEWLINE}|$|#|\\{0,7}"(?:[,}]|$))`);

const CODE = /^[!&*@:([{+-]{0,3}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|->|::)#?[A-Za-z_$][\w$]*)*(?=[([<;,=?|&)}]|!?$)/;
const OPERATOR = /^[!&*@:([{]|\.|->|::/;
const KEYWORD =
  /^(?:true|false|yes|no|on|off|none|null|nil|undefined|unknown|never|void|any|str|string|text|bytes|int|integer|number|bool|boolean|object|function|await|async|typeof|required|optional|default|empty|unset|missing|invalid|incorrect|wrong|expired|enabled|disabled|denied|failed|changed|updated|reset|include|omit|input|prompt|varchar|email|username|hash|hashed|plain|(?:sha|md|base|aes|utf|argon|pbkdf|oauth|bcrypt|scram)[-_]?(?:sha-)?\d*(?:id)?)$/i;
const ABOUT_SECRETS = /pass(?:w|ph)|secret|token|credential|key|auth|pwd/i;
const SENTENCE =
  /(?:^| )(?:the|an?|is|are|to|of|for|must|not|be|or|and|at|de|du|la|enter|please)(?: |$)|[.:?]$|[^ -~]/i;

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
  const head = matchAt(nameStart(), text, at)?.[1] ?? '';
  const [, tail = '', firmLink = ''] = labelled;
  const before = text.slice(Math.max(0, at - head.length - 4), at - head.length);
  // The letter of an escape such as `\n` is no part of the name.
  const name = (before.endsWith('\\') ? head.replace(/^[nrt]/, '') : head) + tail;
  const sensitivity = sensitivityOf(name);
  if (!sensitivity) return undefined;
  // The branches of `a ? "password" : "text"`.
  if (/\? \\*["']$/.test(before)) return undefined;
  // A field of `arn:aws:secretsmanager:…:secret:name`.
  if (firmLink === ':' && before.endsWith(':')) return undefined;
  // The attribute that tells the items of a list apart, in JSX.
  if (name === 'key' && firmLink === '=' && value.quoted && /[\w"}] $/.test(before)) return undefined;
  // A test runner's verdict.
  if (name === 'PASS' && firmLink !== '=') return undefined;

  const isSetting =
    (firmLink === '=' && (/^-|^[A-Z\d_]+$|\./.test(name) || /[;?&]$/.test(before)) && !/^(?:this|self)\./.test(name)) ||
    (/^(?:: +|=|>)$|value/i.test(firmLink) && matchAt(lineEnd(), text, value.end) !== null) ||
    /(?<![=|])>$/.test(firmLink);
  if (!isSecret({ name, firmLink, value, isSetting }, sensitivity)) return undefined;
  return [{ start: value.start, end: fullEnd(text, value), kind: sensitivity }];
}

function isSecret(candidate: Candidate, sensitivity: Sensitivity): boolean {
  const { name, firmLink, value, isSetting } = candidate;
  const { sample, quoted } = value;
  const isFlag = name.startsWith('--');
  if (sensitivity === 'token' && !isGeneratedToken(candidate, isFlag)) return false;
  if (KEYWORD.test(sample) || sample.startsWith('--') || (!quoted && isCode(candidate))) return false;
  if (sensitivity === 'token') return true;
  if (isPlaceholder(sample) || isOrdinaryData(sample)) return false;

  const isVariable = /^[A-Z\d_]+$/.test(name);
  if (!firmLink && !isFlag) {
    return sensitivity === 'password' ? looksMadeUp(value) : isRandom(sample) && !isSlug(sample);
  }
  if (sensitivity === 'secret') {
    if ((isRandom(sample, 12) || (isMixed(sample) && sample.length >= 6)) && !isSlug(sample)) return true;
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
  if (/^\d+$/.test(sample)) return quoted || isSetting;
  if (!firmLink && !quoted) return false;
  if (ABOUT_SECRETS.test(sample) && !(isVariable && isSetting)) return false;
  if (quoted) return isVariable || !(SENTENCE.test(sample) || /^[A-Z][a-z]+(?: \w+)?$|^[#.[]/.test(sample));
  return isSetting && (isVariable || /^[a-z][a-z-]{4,}$/.test(sample) || firmLink === '=');
}

function isGeneratedToken({ name, firmLink, value: { sample } }: Candidate, isFlag: boolean): boolean {
  const isKey = /key/i.test(name);
  // Hashes and ids are keys too, of maps and lists. Without a firm name, only the wider alphabets count.
  const isVague = /^[Kk]ey$/.test(name) || (!firmLink && !isFlag && /key|auth$/i.test(name));
  if (isVague && (!/^(?=.*[A-Z])(?=.*[a-z])[\w+/=-]{24}/.test(sample) || (isKey && firmLink.includes(':'))))
    return false;
  return (
    (/\d/.test(sample) || sample.length >= 20) && isRandom(sample, isKey || !firmLink ? 16 : 10) && !isSlug(sample)
  );
}

/** Words and small numbers with separators, as resources are named: `tls-cert-prod-2`. */
const isSlug = (value: string): boolean =>
  /^(?:[a-z]{1,12}\d{0,3}|\d{1,4})(?:[_.:/-](?:[a-z]{1,12}\d{0,3}|\d{1,4}))+$/i.test(value) &&
  !/[A-Z]{2}[a-z]|[a-z][A-Z]{2}/.test(value);

/** Unless it is quoted, what starts with `#`, `(` or `*` is a comment or emphasis. Quoted, it may be a selector. */
const looksMadeUp = ({ sample, quoted }: Value): boolean =>
  (isMixed(sample) &&
    !(/^[#(*]/.test(sample) && (!quoted || isWordy(sample))) &&
    !/^[a-z]+[!*]+$|^\w+=|^[a-z]+@[a-z]+\./i.test(sample) &&
    !(isSlug(sample) && !/[a-z]\d{2,}$/.test(sample))) ||
  isRandom(sample, 12);

/** An expression, such as `config.apiKey`, `readToken()` or `password2`. */
function isCode({ name, firmLink, value: { sample }, isSetting }: Candidate): boolean {
  const expression = CODE.exec(sample)?.[0];
  if (!expression)
    return /^[-/[{(]/.test(sample) && !/^[\w+/=-]{16,}$/.test(sample) && !(isSetting && /^[A-Z\d_]+$/.test(name));
  // Modules have digits in their names too: `base64.b64decode(raw)`.
  if (
    firmLink &&
    !isSetting &&
    /^(?:[a-z_]{2,}\d*[a-z]*\.[\w.]+[([]|(?:self|this|[a-z]{2,}\d+[a-z]*)\.[\w.]+$|[a-z]\.\w{1,12}\.)/.test(sample)
  )
    return true;
  if (/[A-Za-z]\d+[A-Za-z]+\d|\d{3}!?$/.test(expression) && !/(?:sha|aes)_?\d+$/i.test(expression)) return false;
  const isWhole = expression.length >= sample.length - 1;
  if (isWhole && !OPERATOR.test(expression)) {
    return (
      ABOUT_SECRETS.test(expression) &&
      isWordy(expression) &&
      (/[a-z][A-Z]|_/.test(expression) || /^[a-z]+\d$/.test(expression))
    );
  }
  return (
    isWordy(expression) || (!isSetting && (!/\d/.test(expression) || expression.length < 16) && /[.([]/.test(sample))
  );
}

export const NAMED_VALUE_RULE: Rule = { anchors: NAME_ANCHORS, find: findNamedValue };
