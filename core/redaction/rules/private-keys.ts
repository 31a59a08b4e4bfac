import { isRandom } from '../appearance';
import {
  endOfMatch,
  lazyPattern,
  matchAt,
  NEWLINE,
  patternRule,
  WORD_START,
  type Rule,
  type SecretSpan,
} from '../rule';

const kind = 'private-key';
const LABEL = String.raw`(?:[A-Z\d]{1,12} ){0,3}(?:PRIVATE KEY(?: BLOCK)?|SECRET KEY BLOCK|OpenVPN Static key V1)`;
const BASE64 = String.raw`(?:[A-Za-z\d+/=]|\\{1,7}(?:/|u00(?:2[bBfF]|3[dD])))`;
/** One character or escape of what surrounds a key's lines: indentation, line numbers, quotes, a file's name. */
const MARGIN = String.raw`(?:(?!----|Private-MAC)[^\\\r\n]|\\{1,8}(?:[t"']|u[\da-fA-F]{4}))`;
const LINE_END = String.raw`(?:["',;+ \t\\]{0,24}${NEWLINE}|\\{0,7}["'],(?= ?\\{0,7}["']))`;
const BREAK = `(?:${LINE_END}|[ \\t])`;

const opening = lazyPattern(String.raw`(?<=-- ?)BEGIN ${LABEL} ?-{3,5}|Private-Lines: \d{1,4}`);
const header = lazyPattern(
  String.raw`${LINE_END}?${MARGIN}{0,120}?(?:Proc-Type|DEK-Info|Version|Comment): [^\\\r\n]{0,120}`,
);
const nextLine = lazyPattern(
  String.raw`(?:${LINE_END}(?:${MARGIN}{0,24}${NEWLINE})?${MARGIN}{0,120}?|[ \t]{0,16})(${BASE64}{16,8192})`,
);
/** The short last line, or PGP's checksum, known by the closing marker after it. */
const lastLine = lazyPattern(
  String.raw`(?:${LINE_END}${MARGIN}{0,120}?| )(${BASE64}{1,16})(?=${BREAK}{0,2}(?:${MARGIN}{0,120}?=${BASE64}{4}${BREAK})?(?:(?<=[\n n,])${MARGIN}{0,120}?)?(?:-{3,5} ?END|Private-MAC))(?=${LINE_END}|[ -]-)`,
);
/** The start of a line where output was cut. */
const cutLine = lazyPattern(String.raw`${NEWLINE}(${BASE64}{1,15})(?=$|\.\.\.|…|\\{0,7}"[,}\]])`);

function findBody(text: string, at: number): SecretSpan[] | undefined {
  let position = endOfMatch(opening(), text, at);
  if (position === at) return undefined;
  for (let headers = 0; headers < 4; headers++) position = endOfMatch(header(), text, position);

  const spans: SecretSpan[] = [];
  const take = (pattern: RegExp, accept: (line: string) => boolean = () => true): boolean => {
    const [whole, line] = matchAt(pattern, text, position) ?? [];
    if (!whole || !line || !accept(line)) return false;
    position += whole.length;
    const last = spans.at(-1);
    // Lines in separate string literals are separate spans, so that the quotes between them stay.
    if (last && !/["']/.test(whole)) last.end = position;
    else spans.push({ start: position - line.length, end: position, kind });
    return true;
  };
  while (take(nextLine(), isKeyLine));
  if (spans.length > 0 && !(take(lastLine()) && take(lastLine()))) take(cutLine());
  return spans;
}

const isKeyLine = (line: string): boolean =>
  (line.length >= 60 && /[A-Z]/.test(line)) || line.endsWith('=') || isRandom(line);

export const PRIVATE_KEY_RULES: Rule[] = [
  { anchors: ['BEGIN ', 'Private-Lines'], find: findBody },
  // The end of a key, as `tail` shows it.
  patternRule({
    kind,
    anchors: ['-END '],
    pattern: String.raw`(?=-END ${LABEL}-)(?<=(?<!\\)${WORD_START}((?:[A-Za-z\d+/]{60,76}${NEWLINE}){1,200}[A-Za-z\d+/=]{1,76})${NEWLINE}----)`,
    accept: () => true,
  }),
  // A whole PEM file in Base64, as in a kubeconfig or a Kubernetes Secret.
  patternRule({
    kind,
    anchors: ['LS0tLS1CRUdJTi'],
    pattern: String.raw`(?:(?<![A-Za-z\d+/])|(?<=\\[nt]))(LS0tLS1CRUdJTi[A-Za-z\d+/]{64}[A-Za-z\d+/]*={0,2})`,
    accept: (value) => atob(value.slice(0, 64)).includes('PRIVATE KEY'),
  }),
];
