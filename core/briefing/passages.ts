import { termsOf } from './terms';

// A text is cut only here, and only at the end of a sentence or a line.

/** The least of a text that can be quoted by itself: a sentence, a line or a block of code. */
export interface Passage {
  text: string;
  /** A `title` means nothing without what follows it. A `log` is a telling line of a program's output. */
  kind: 'sentence' | 'title' | 'code' | 'log';
  /** Counted from 0: its line in the text, its place in that line, and its paragraph. */
  line: number;
  place: number;
  paragraph: number;
  /** Its place in its list or table. */
  item?: number | undefined;
  /** The line or title that brings it in, without which it may mislead. */
  lead?: Passage | undefined;
  /** The heading above it. */
  heading?: Passage | undefined;
  bold?: boolean;
  /** What it is about, and the sum of that. */
  terms: ReadonlyMap<string, number>;
  worth: number;
}

export function passageOf(kind: Passage['kind'], text: string, where: Partial<Passage> = {}): Passage {
  const terms = termsOf(text);
  let worth = 0;
  for (const each of terms.values()) worth += each;
  return { line: 0, place: 0, paragraph: 0, ...where, kind, text, terms, worth };
}

const FENCE = /^\s*(`{3,}|~{3,})([^`]*)$/;
const RULE = /^\s*[-*_=|: ]{3,}$/;
const HEADING = /^\s*(?:#{1,6} +(.+)|<(\w+)>)\s*$/;
const BOLD_LINE = /^(?:\d+[.)] )?\*\*[^*]*[^*.。]\*\*:?$/;
const BULLET = /^(\s*)(?:[-*+•]\s+|((?:\d{1,2}|[A-Za-z])[.)] +)|(?=[✅❌☐☑✓✗]))/u;
const ENDS_SENTENCE = /(?<!\.)[.?!。？！]$/;
const ENDS_IN_COLON = /[:：]$/;

/** Past this many lines, a block is quoted in parts. */
const BLOCK_LINES = 20;
const SHORTEST_LOG = 6;

/** Only marks in pairs are emphasis, and none in code: `**kwargs` and `x ** 2` stay. */
export const withoutBold = (line: string): string =>
  line.replace(/(`[^`]*`)|(?<![\w*(/])\*\*(?=[^\s/])(.{1,500}?)(?<=\S)\*\*(?![\w/])/g, '$1$2');

/** A link's label says as much in a tenth of the room. That of a file gives way to the file's path. */
const withoutLinks = (line: string): string =>
  line.replace(
    /(`[^`]*`)|(?<![\w\])])\[([^[\]]{1,200})\]\((https?:\/\/[^\s()]+|[^\s()]*[/.][^\s()]+)\)/g,
    (_all, span: string | undefined, label: string, target: string) =>
      span ?? (/^[^/~][^:]*(?::\d+)?$/.test(target) && target.includes(label) ? target : label),
  );

/** Ends of sentences, and the code spans in which there are none. */
const ENDS =
  /(?<!`)(`{1,9})(?!`).{1,500}?\1|(?<![.!?؟।])[.!?؟।]+["'”’)\]*_]*\s+|[。！？]+[」』”）]*\s*|(?<=\p{sc=Thai}) +(?=\p{sc=Thai})/gu;
const ABBREVIATED = /(?:^|[\s(])(?:\p{L}\.)*\p{L}\.\s+$|^\W*\d+\.\s+$|\b(?:vs|cf|approx|Mrs?|Dr)\.\s+$|\.\.\s+$/u;

export function sentencesOf(line: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  for (const { 0: end, 1: isCode, index } of line.matchAll(ENDS)) {
    const sentence = line.slice(start, index + end.length);
    if (isCode || ABBREVIATED.test(sentence.slice(-40))) continue;
    sentences.push(sentence.trim());
    start += sentence.length;
  }
  return [...sentences, line.slice(start).trim()].filter(Boolean);
}

const LONGEST_SENTENCE = 1500;

/** Dictation can run on for pages without a stop. It would never fit, so it alone is cut between words. */
const inParts = (sentence: string): string[] =>
  sentence.length <= LONGEST_SENTENCE || sentence.includes('`')
    ? [sentence]
    : sentence.split(/(?<=\S) /).reduce<string[]>((parts, word) => {
        const last = parts.pop();
        if (last === undefined) return [word];
        parts.push(...(last.length < 300 ? [`${last} ${word}`] : [`${last} …`, word]));
        return parts;
      }, []);

const TROUBLE =
  /\b(?:\w*error|fatal|panic|\w*exception|fail(?:s|ed|ing|ure)?|denied|refused|rejected|cannot|not found|timed? ?out|undefined reference|not ok|expected|assert\w*)\b|\bERR!|[✗✖✕×]|错误|失败|エラー|失敗/i;
const ALL_WELL = /\b(?:0|no) (?:errors?|fail)|\b(?:errors?|fail\w*):? +0\b|^\s*(?:ok\b|[✓✔√]|pass\b|at .*:\d)/i;
const MAX_LOG_LINE = 300;

const shapeOf = (line: string) => line.trim().replace(/\d+(?:\.\d+)?/g, '0');
export const tells = (line: string) => line.length <= MAX_LOG_LINE && TROUBLE.test(line) && !ALL_WELL.test(line);

/** The first few lines that say what went wrong, each kind once. Without any, the last line. */
export function tellingLines(lines: string[], limit = 4): string[] {
  const telling = new Map<string, string>();
  for (const line of lines) if (tells(line) && !telling.has(shapeOf(line))) telling.set(shapeOf(line), line.trim());
  const found = [...telling.values()];
  if (found.length > limit) return [...found.slice(0, limit - 1), ...found.slice(-1)];
  const last = lines.findLast((line) => /[\p{L}\d]/u.test(line) && line.length <= MAX_LOG_LINE);
  return found.length > 0 || last === undefined ? found : [last.trim()];
}

const CODE_LINE = /[;{}]\s*$|^\s*(?:def|class|import|from|func|function|const|let|var|return|if|for|try|except|raise) /;
const isCode = (lines: string[]) => lines.filter((line) => CODE_LINE.test(line)).length > lines.length / 4;

/** Whether a program, and no person, is likely to have written each line. */
function machineLines(lines: string[]): boolean[] {
  const starts = new Map<string, number>();
  const startOf = (line: string) => shapeOf(line).slice(0, 10);
  for (const line of lines) starts.set(startOf(line), (starts.get(startOf(line)) ?? 0) + 1);
  return lines.map((line) => {
    if (line.trim() === '' || BULLET.test(line) || /^[#|]+ /.test(line) || ENDS_SENTENCE.test(line)) return false;
    return (
      /^(?:\s\s|\t|[[$❯=#]|\S*\d\d:\d\d)|\S\s{3,}\S/.test(line) ||
      CODE_LINE.test(line) ||
      ((starts.get(startOf(line)) ?? 0) > 3 && /[\d:=/]/.test(line))
    );
  });
}

type Block = { line: number } & ({ prose: string } | { lines: string[]; fenced: boolean; language: string });

/** People paste code and logs without a fence. */
function* blocksOf(lines: string[], typed: boolean): Generator<Block> {
  const machine = typed ? machineLines(lines) : [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const [, fence, language = ''] = FENCE.exec(line) ?? [];
    let end = at + 1;
    if (fence !== undefined) {
      while (end < lines.length && !(lines[end]?.trim().startsWith(fence) && FENCE.test(lines[end] ?? ''))) end++;
      const indent = new RegExp(`^ {0,${line.search(/\S/)}}`);
      const inside = lines.slice(at + 1, end).map((each) => each.replace(indent, ''));
      yield { line: at, lines: inside, fenced: true, language: language.trim() };
      at = end;
      continue;
    }
    const goesOn = (from: number) => machine.slice(from, from + 4).includes(true) && !FENCE.test(lines[from] ?? '');
    const isProse = (each = '') => ENDS_SENTENCE.test(each) && !tells(each);
    if (machine[at]) while (goesOn(end) && !isProse(lines[end])) end++;
    if (end - at > SHORTEST_LOG) while (tells(lines[end] ?? '') && !/[?？]$/.test(lines[end] ?? '')) end++;
    yield end - at > 1
      ? { line: at, lines: lines.slice(at, end), fenced: false, language: '' }
      : { line: at, prose: line };
    at = end - 1;
  }
}

function verbatim({ lines, language }: { lines: string[]; language: string }): Pick<Passage, 'kind' | 'text'>[] {
  const isOutput = /^(?:|te?xt|log|console|sh|bash|shell)$/.test(language) && !isCode(lines);
  // A list of requirements or a recipe may speak of errors too, but has few numbers in it.
  const isCounted = lines.filter((line) => /\d/.test(line)).length > lines.length / 3;
  const isLong = lines.length > 2 * BLOCK_LINES && (isCounted || !language.endsWith('sh'));
  if (isOutput && (isLong || (lines.length >= SHORTEST_LOG && isCounted && lines.some(tells))))
    return tellingLines(lines).map((text) => ({ kind: 'log', text }));
  const parts = [];
  for (let at = 0; at < lines.length; at += BLOCK_LINES) parts.push(lines.slice(at, at + BLOCK_LINES).join('\n'));
  return parts.flatMap((part) => (part.trim() ? { kind: 'code', text: part.replace(/^\n+/, '').trimEnd() } : []));
}

/** `typed` is for a person's words, which are not Markdown and lose nothing. */
export function passagesOf(text: string, typed = false): Passage[] {
  const passages: Passage[] = [];
  let [paragraph, item] = [0, 0];
  let heading: Passage | undefined;
  /** The items that the next one may be nested in, by their indentation, after what brings in the list. */
  let leads: { indent: number; passage: Passage | undefined }[] = [];
  const introducing = () => {
    const last = passages.at(-1);
    return last && (last.kind === 'title' || ENDS_IN_COLON.test(last.text)) ? last : undefined;
  };

  for (const block of blocksOf(text.split(/\r?\n/), typed)) {
    const { line } = block;
    if ('lines' in block) {
      const lead = introducing();
      for (const [place, { kind, text: part }] of verbatim(block).entries())
        passages.push(
          passageOf(kind, part, {
            line,
            place,
            paragraph,
            heading,
            lead: kind === 'code' && place > 0 ? passages.at(-1) : lead,
          }),
        );
      continue;
    }
    const { prose } = block;
    if (prose.trim() === '' || RULE.test(prose) || /^\s*<\/\w+>\s*$/.test(prose)) {
      if (prose.trim() === '' && passages.at(-1)?.paragraph === paragraph) paragraph++;
      continue;
    }
    const plain = (words: string) => (typed ? words : withoutLinks(withoutBold(words))).trim();
    const [, title = BOLD_LINE.test(prose) ? prose : undefined, tag] = HEADING.exec(prose) ?? [];
    if (!typed && (tag ?? title) !== undefined) {
      const words = plain(tag ?? title ?? '');
      heading = passageOf('title', /[.:?!。：？]$/.test(words) ? words : `${words}:`, { line, paragraph });
      passages.push(heading);
      leads = [];
      continue;
    }
    const row = typed ? undefined : /^\s*\|(.*)\|\s*$/.exec(prose)?.[1];
    const [bullet, indent = '', number = ''] = BULLET.exec(prose) ?? [];
    const isItem = bullet !== undefined || row !== undefined;
    if (!isItem && !/^\s/.test(prose)) leads = [];
    if (isItem && leads.length === 0) [leads, item] = [[{ indent: -1, passage: introducing() }], 0];
    if (isItem) leads = leads.filter((each) => each.indent < indent.length);
    const lead = isItem
      ? leads.at(-1)?.passage
      : /^\s/.test(prose) || introducing() !== heading
        ? introducing()
        : undefined;

    const words = row ?? number + prose.slice(bullet?.length ?? 0);
    const bold = [...words.matchAll(/\*\*(.{1,200}?)\*\*/g)].map(([, inner = '']) => plain(inner).slice(0, 20));
    const sentences = row === undefined ? sentencesOf(plain(words)).flatMap(inParts) : [plain(row)];
    // A sentence can go on after a line break, a list or a block of code.
    const last = passages.at(-1);
    const begun =
      !typed && !isItem && /^\p{Ll}+[ .,]/u.test(prose) && !ENDS_SENTENCE.test(last?.text ?? '.') ? last : undefined;
    const own = sentences.map((sentence, place): Passage => {
      const where = {
        line,
        place,
        paragraph,
        lead: place === 0 ? (begun ?? lead) : lead,
        heading,
        item: isItem ? item : undefined,
      };
      return passageOf('sentence', sentence, { ...where, bold: bold.some((inner) => sentence.includes(inner)) });
    });
    passages.push(...own);
    if (!isItem) continue;
    // A table's first row names its columns.
    if (row !== undefined && item === 0 && own[0]) own[0].kind = 'title';
    else leads.push({ indent: indent.length, passage: own.at(-1) });
    item++;
  }
  return passages;
}

export const isQuestion = ({ text }: Pick<Passage, 'text'>): boolean => /[?？؟]\W{0,3}$/.test(text);

/** Only there to bring in what follows. */
export const isLeadIn = ({ kind, text }: Passage): boolean =>
  kind === 'title' || (kind === 'sentence' && ENDS_IN_COLON.test(text));
