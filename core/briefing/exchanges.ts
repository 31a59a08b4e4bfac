import { hasRealAnswer, setsWork, type Stage } from './outline';
import { isQuestion, passagesOf, type Passage } from './passages';
import type { Thread } from './reading';
import { opensWithNo, ordinalIn, soundsBinding } from './wording';

/** A stage cut into passages, and set beside its neighbours. */
export interface Exchange {
  thread: Thread;
  stage: Stage;
  /** The person's. */
  words: Passage[];
  /** The agent's, with its last message last. */
  messages: { passages: Passage[]; final: boolean }[];
  /** The part of the agent's message before it that the words answer, where they mean little without it. */
  answers: Passage[];
  /** The words open by turning down what came before. */
  refuses: boolean;
  /** The next words do, or paste what went wrong. */
  refused: boolean;
  /** It only talked, while work was still there that has been undone since. */
  outdated: boolean;
  /** It is the first request of its Session. */
  opens: boolean;
  /** How many answers have followed it. */
  age: number;
}

/** Past this age, what the agent said on its way to an answer is not read. */
const REMARKS_LAST = 50;

/** A text that is worth no more than this says nothing by itself. */
export const BARE = 2;

export const isBinding = (passage: Passage): boolean =>
  passage.kind === 'sentence' && !isQuestion(passage) && soundsBinding(passage.text.replace(/`[^`]*`/g, ''));

export const isGone = ({ rewound, undone }: Stage): boolean => rewound === true || undone?.whole === true;

const isOfWork = ({ kind, edits, summary }: Stage) =>
  kind !== 'handoff' && (kind !== 'housekeeping' || edits.length > 0 || summary !== undefined);

/** The stages of these Sessions that are about the work, oldest first. */
export function exchangesOf(threads: Thread[]): Exchange[] {
  const counts = (stage: Stage) => hasRealAnswer(stage) && !isGone(stage);
  let age = threads.flatMap(({ outline }) => outline.filter((stage) => isOfWork(stage) && counts(stage))).length;
  return threads.flatMap((thread) => {
    const stages = thread.outline.filter(isOfWork);
    const tasks = stages.filter(({ kind, rewound }) => kind === 'task' && !rewound);
    const opening = [tasks[0], tasks.slice(0, 2).find(setsWork)];
    let before: Exchange | undefined;
    let undoneAt = 0;
    return stages.map((stage) => {
      if (counts(stage)) age--;
      const words = stage.kind === 'housekeeping' ? [] : passagesOf(thread.shorten(stage.text), true);
      const messages = [...stage.remarks.filter(({ final }) => final || age < REMARKS_LAST), stage.answer ?? []]
        .flat()
        .map(({ text, final }) => ({ passages: passagesOf(thread.shorten(text)), final }));
      const [first] = words;
      const refuses = first !== undefined && turnsDown(first, stage, before);
      const answers = answeredBy({ stage, words, messages, refuses }, before?.messages.at(-1)?.passages ?? []);
      if (before)
        before.refused = refuses || (before.stage.edits.length > 0 && words.some(({ kind }) => kind === 'log'));
      const outdated = stage.at <= undoneAt && stage.edits.length === 0 && !stage.undone;
      if (stage.undone?.whole) undoneAt = Math.max(undoneAt, stage.undone.at);
      const exchange = { thread, stage, words, messages, answers, refuses, refused: false, outdated, age };
      const read = { ...exchange, opens: opening.includes(stage) };
      if (!stage.rewound) before = read;
      return read;
    });
  });
}

/** A rule on another matter refuses nothing. */
function turnsDown(first: Passage, { midTurn }: Stage, before: Exchange | undefined): boolean {
  // People also stop a call only to get a word in.
  if (
    midTurn === 'rejection' &&
    !isQuestion(first) &&
    (isBinding(first) || before?.stage.failedEdit !== undefined || first.worth < BARE)
  )
    return true;
  const said = [...(before?.words ?? []), ...(before?.messages.at(-1)?.passages ?? [])];
  const names = ([term, worth]: [string, number]) => worth > 0.2 && said.some(({ terms }) => terms.has(term));
  return isBinding(first) && (opensWithNo(first.text) || first.worth < BARE / 2 || [...first.terms].some(names));
}

/** How a reply names one of several options: by a digit or a capital that stands alone, or by one small letter. */
const CHOICE = /(?<![\w#$.:/-])[\dA-H](?![\w%/-]|[.:]\d)|(?<=^\W*(?:\p{L}+ )?)[a-h](?=\W*$)/gu;

function answeredBy(reply: Pick<Exchange, 'stage' | 'words' | 'messages' | 'refuses'>, before: Passage[]): Passage[] {
  const {
    stage,
    words: [first, second],
    messages,
    refuses,
  } = reply;
  if (!first || stage.midTurn === 'answer' || stage.midTurn === 'steering') return [];
  const { worth } = first;
  const options = worth < 5 * BARE ? optionsNamed(first.text, before) : [];
  if (options.length > 0) return options;
  const picked = worth < 2 * BARE ? ordinalIn(first.text) : undefined;
  const option = picked === undefined ? undefined : lastList(before).at(picked);
  if (option) return [option];
  const isBare = stage.kind === 'filler' || (!isQuestion(first) && worth + (second?.worth ?? 0) < 1.5 * BARE);
  if (!isBare && !(refuses && worth < 3 * BARE)) return [];
  const question = closingQuestion(before);
  // What is refused in mid-turn is a call, and not the words before it.
  if (question.length > 0 || !refuses || stage.midTurn === 'rejection') return question;
  // Without a question, it refuses what it and the agent's first words after it name, else the last thing proposed.
  const named = [first, ...(messages[0]?.passages.slice(0, 2) ?? [])];
  const overlap = ({ terms }: Passage) =>
    [...terms].reduce((sum, [term, worth]) => sum + (named.some((each) => each.terms.has(term)) ? worth : 0), 0);
  const isOnIt = ({ terms }: Passage) =>
    isBare || [...first.terms].some(([term, each]) => each >= 0.5 && terms.has(term));
  const proposals = before.filter((each) => each.kind === 'sentence' && each.worth > BARE && isOnIt(each));
  return proposals.sort((a, b) => overlap(a) - overlap(b)).slice(-1);
}

function optionsNamed(reply: string, before: Passage[]): Passage[] {
  return [...new Set(reply.normalize('NFKC').match(CHOICE))].flatMap((name) => {
    const start = new RegExp(`^\\W*(?:\\p{L}+ ?)?(?<![a-z])\\(?${name}(?:[.):：、]| [-–—(])`, 'iu');
    const at = before.findLastIndex(({ text, place }) => place === 0 && start.test(text));
    // Under a bare title, the next sentence says what the option is.
    return at < 0 ? [] : before.slice(at, (before[at]?.worth ?? 0) < BARE / 2 ? at + 2 : at + 1);
  });
}

/** How each item of a message's last list begins. */
function lastList(message: Passage[]): Passage[] {
  const items = message.filter(({ item, place }) => item !== undefined && place === 0);
  const list = items.slice(
    Math.max(
      0,
      items.findLastIndex(({ item }) => item === 0),
    ),
  );
  return list.filter(({ lead }) => lead === list[0]?.lead);
}

const MOST_OPTIONS = 5;

function closingQuestion(message: Passage[]): Passage[] {
  const closing = message.at(-1)?.paragraph ?? 0;
  const at = message.findLastIndex((passage) => isQuestion(passage) && passage.paragraph >= closing - 1);
  const [question, before] = [message[at], message[at - 1]];
  if (!question || !before || question.worth >= BARE) return question ? [question] : [];
  // "Want me to run it?" leans on the sentence before it, and "Which?" on the whole list.
  const list = before.item === undefined ? [before] : lastList(message.slice(0, at));
  return [...(list.length > MOST_OPTIONS ? [] : list), question];
}
