import { isBinding, type Exchange } from './exchanges';
import { isLeadIn, isQuestion, passagesOf, type Passage } from './passages';
import { announces, opensAsQuestion, SUMMARY_WORDS } from './wording';

// How much a passage matters, judged by who said it and where it stands. Each number is a factor.

const PERSON = { any: 3, rule: 5.5, refusal: 1.3, opening: 2, question: 0.6, code: 0.4 };
/** By what the turn did, and by the place in its answer. */
const TURN = { edited: 2.1, usedTools: 1.3, refused: 0.6, latest: 1.3 };
const ANSWER = { first: 1.8, closing: 1.5, bold: 1.3, code: 0.5, offer: 0.3 };
/** What the agent said on its way. `lastWord` is for a turn that has no answer. */
const MID_TURN = { report: 0.6, remark: 0.35, lastWord: 1 };
const SUMMARY = { lasting: 0.7, other: 0.3 };

export interface Weighed {
  passage: Passage;
  weight: number;
}

/** What an agent said fades to a sixth within some ten turns, and no further. */
export const recency = (age: number): number => 0.33 + 1.7 * Math.exp(-age / 4);

/** A person's words outweigh an agent's and fade less, and a rule does not fade at all. */
export function weighWords({ stage, words, opens, age }: Exchange): Weighed[] {
  const stress = stage.midTurn === 'rejection' || stage.midTurn === 'answer' ? PERSON.refusal : 1;
  const base = PERSON.any * stress * (0.6 + 0.4 * Math.exp(-age / 7));
  // What was pasted says less a line than what was typed.
  const length = 1 + Math.min(stage.text.length, 2000) / 1500;
  return words.map((passage, at) => {
    if (isBinding(passage)) return { passage, weight: PERSON.rule * stress };
    // A long request says what it wants at its start, or at its end.
    const depth = at === words.length - 1 ? Math.min(at, 2) : at;
    const asksOnly = (isQuestion(passage) || opensAsQuestion(passage.text)) && stage.edits.length === 0;
    const sort = passage.kind === 'code' ? PERSON.code : asksOnly ? PERSON.question : 1;
    return {
      passage,
      weight:
        (base * sort * (opens && at < 3 ? PERSON.opening : 1)) /
        (1 + 0.18 * depth) /
        (passage.kind === 'log' ? 1 : length),
    };
  });
}

/** "Done." and "Good question." are no answer yet. */
const saysSomething = (passage: Passage): boolean =>
  passage.kind !== 'title' && passage.worth > (isLeadIn(passage) ? 3.2 : 1.6);

/** A message before a call that has this many passages is a report, and not a remark. */
const REPORT = 6;

export function weighMessages(exchange: Exchange): Weighed[] {
  const { stage, messages, age, refused } = exchange;
  const base = recency(age) * (refused ? TURN.refused : 1);
  const isOpen = messages.at(-1)?.final === false;
  return messages.flatMap(({ passages, final }, at) => {
    if (final)
      return weighAnswer(
        passages,
        base * (stage.edits.length > 0 ? TURN.edited : stage.usedTools ? TURN.usedTools : 1),
        age === 0,
      );
    if (passages.length > REPORT) return weighAnswer(passages, base * MID_TURN.report, false);
    const isLastWord = isOpen && at >= messages.length - 4;
    return weighRemark(passages, base * (isLastWord ? MID_TURN.lastWord : MID_TURN.remark), isLastWord && age === 0);
  });
}

/** An answer gives its conclusion first, stresses what matters in bold, and closes with what is open. */
function weighAnswer(passages: Passage[], base: number, isLatest: boolean): Weighed[] {
  const first = Math.max(0, passages.findIndex(saysSomething));
  const closing = passages.at(-1)?.paragraph;
  return passages.map((passage, at) => {
    const { kind, item, bold, paragraph, text } = passage;
    const isFiller =
      (at < first && !isLatest) || (at < passages.length - 1 && announces(text) && /:$|^let me/i.test(text));
    if (kind === 'title' || isFiller || (isLeadIn(passage) && at !== first)) return { passage, weight: 0 };
    const factors = [
      at === first ? ANSWER.first : 1 / (1 + 0.02 * at),
      bold ? ANSWER.bold : 1,
      item !== undefined ? 1 / (1 + 0.08 * item) : paragraph === closing ? ANSWER.closing : 1,
      kind === 'sentence' ? 1 : ANSWER.code,
      // An offer that was taken up is quoted with its reply.
      isLatest ? TURN.latest : isQuestion(passage) ? ANSWER.offer : 1,
    ];
    return { passage, weight: factors.reduce((product, factor) => product * factor, base) };
  });
}

/** A message before a call ends by saying what the call is for. What comes before that may be a finding. */
function weighRemark(passages: Passage[], base: number, isUnderWay: boolean): Weighed[] {
  return passages.map((passage, at) => {
    const isIntent = at === passages.length - 1 || announces(passage.text);
    const counts =
      passage.kind === 'sentence' && saysSomething(passage) && (isUnderWay || !(isIntent || isLeadIn(passage)));
    return { passage, weight: counts ? base * (passage.bold ? ANSWER.bold : 1) : 0 };
  });
}

const NUMBERED_HEADING = /^\d+\. [^\n.]{3,60}:$/gm;

/** A summary opens by saying that it is one, and closes with orders to its reader. */
export function weighSummary(summary: string, age: number): Weighed[] {
  const text = summary.replace(/^Analysis:\n[^]*?^Summary:$/m, '').replace(NUMBERED_HEADING, '# $&');
  const passages = passagesOf(text);
  const closing = passages.at(-1)?.paragraph ?? 0;
  const isCue = ({ kind, item, paragraph, text: words }: Passage) =>
    kind === 'sentence' &&
    item === undefined &&
    (paragraph === 0 || paragraph >= closing - 1) &&
    SUMMARY_WORDS.frame.test(words);
  const cues = passages.filter(isCue);
  const isFrame = (passage: Passage) =>
    cues.some((cue) => cue === passage || (closing > 0 && cue.line === passage.line));
  return passages.map((passage) => {
    const heading = passage.heading?.text ?? '';
    const isLeftOut = passage.kind !== 'sentence' || isLeadIn(passage) || isFrame(passage) || !saysSomething(passage);
    if (isLeftOut || SUMMARY_WORDS.retold.test(heading)) return { passage, weight: 0 };
    return {
      passage,
      weight: recency(age) * (SUMMARY_WORDS.lasting.test(heading) ? SUMMARY.lasting : SUMMARY.other),
    };
  });
}

/** What a term is worth in these exchanges, as a factor. */
export type Salience = (term: string) => number;

/**
 * A term that one side takes up from the other, or that comes back in later turns, is what the work is about. One that
 * is in most turns tells none of them apart.
 */
export function salienceOf(exchanges: Exchange[]): Salience {
  const counts = new Map<string, number>();
  for (const { words, messages } of exchanges) {
    for (const side of [words, messages.flatMap(({ passages }) => passages)]) {
      const terms = new Set(side.flatMap((passage) => [...passage.terms.keys()]));
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
  }
  const common = Math.max(6, exchanges.length / 2);
  return (term) => {
    const count = counts.get(term) ?? 2;
    return (count === 1 ? 0.6 : 1 + 0.3 * Math.log(Math.min(count, 8) / 2)) * Math.min(1, common / count);
  };
}
