import { shortId } from '../platform/text';
import { describeUndone } from '../points/undone';
import { BARE, exchangesOf, isBinding, isGone, type Exchange } from './exchanges';
import type { Piece } from './fit';
import { code, inline, shortAddress } from './markdown';
import type { Stage } from './outline';
import { isLeadIn, isQuestion } from './passages';
import { fact, keyOf, label, quotation, series, unsaid } from './quotations';
import type { Thread } from './reading';
import { tieReversals } from './reversals';
import { recency, salienceOf, weighMessages, weighSummary, weighWords, type Weighed } from './weights';

/** One exchange as it can be quoted: what was asked, how it ended, and the files that it changed. */
export interface Entry extends Pick<Exchange, 'thread' | 'stage' | 'age' | 'opens' | 'refused'> {
  /** Its address, which every other piece needs. */
  head: Piece;
  /** All of them, in order. */
  pieces: Piece[];
  request: Piece[];
  outcome: Piece[];
  /** The weightiest of `outcome`. */
  ending: Piece | undefined;
  files: Map<string, Piece>;
  /** Those of `request` that set a rule or change course. */
  binding: Piece[];
}

export interface Quoting {
  /** The keys of the passages that have a place already. Nothing is said twice. */
  said: Set<string>;
  /** The address of the note that corrects an event, by the event's. */
  corrections: Map<string, string>;
  /** How much a text of a stage has to do with the subject, where there is one. */
  focus?: (stage: Stage, text: string) => number;
}

/** However much room there is, an answer shrinks with its age, to this many characters. */
const lengthAt = (age: number) => (age === 0 ? 8000 : age < 4 ? 2000 : age < 100 ? 900 : 300);

/** Takes the weight from all but the best `length` characters. */
export function shrunk(weighed: Weighed[], length: number): Weighed[] {
  const candidates = weighed.filter(({ weight }) => weight > 0);
  if (candidates.reduce((sum, { passage }) => sum + passage.text.length, 0) <= length) return weighed;
  const merit = ({ passage: { text, worth }, weight }: Weighed) => (weight * (1 + worth)) / (text.length + 30);
  const ranked = candidates.map((each) => [each, merit(each)] as const).sort((a, b) => b[1] - a[1]);
  const kept = new Set<Weighed>();
  let left = length;
  for (const [each] of ranked) {
    if (kept.size > 0 && each.passage.text.length > left) continue;
    left -= each.passage.text.length;
    kept.add(each);
  }
  return weighed.map((each) => (kept.has(each) ? each : { ...each, weight: 0 }));
}

/** An entry for each exchange of these Sessions, oldest first. */
export function entriesOf(threads: Thread[], quoting: Quoting): Entry[] {
  const { said, focus = () => 1 } = quoting;
  const exchanges = exchangesOf(threads);
  const choose = ({ stage }: Exchange, weighed: Weighed[], length: number) => {
    const focused = weighed.map(({ passage, weight }) => ({
      passage,
      weight: weight && weight * focus(stage, passage.text),
    }));
    return unsaid(shrunk(focused, length), said);
  };

  // What is said twice stays where it was said last, and a person's words stay before an agent's echo of them.
  const newestFirst = exchanges.toReversed().map((exchange) => {
    const { stage, answers, age } = exchange;
    const saysNothing = stage.kind === 'filler' && answers.length === 0 && stage.midTurn !== 'answer';
    const words = choose(exchange, saysNothing ? [] : weighWords(exchange), Math.max(1500, 2 * lengthAt(age)));
    if (words.some(({ weight }) => weight > 0)) for (const { text } of answers) said.add(keyOf(text));
    return { exchange, words };
  });
  const summarized = new Set<Thread>();
  const entries = newestFirst.map(({ exchange, words }) => {
    const { thread, stage, age } = exchange;
    if (isGone(stage)) return entryOf(exchange, { words, summary: [], outcome: [] }, quoting);
    const outcome = choose(exchange, weighMessages(exchange), lengthAt(age));
    // Each summary takes in the one before it.
    const text = summarized.has(thread) || exchange.outdated ? undefined : stage.summary?.text;
    if (text !== undefined) summarized.add(thread);
    const summary = choose(exchange, weighSummary(thread.shorten(text ?? ''), age), 3000);
    return entryOf(exchange, { words, summary, outcome }, quoting);
  });
  entries.reverse();

  const salience = salienceOf(exchanges);
  for (const { terms } of entries.flatMap(({ pieces }) => pieces))
    for (const [term, worth] of terms) terms.set(term, worth * salience(term));
  tieReversals(entries);
  return entries;
}

function entryOf(
  exchange: Exchange,
  chosen: Record<'words' | 'summary' | 'outcome', Weighed[]>,
  quoting: Quoting,
): Entry {
  const { thread, stage, answers, messages, age, opens, refuses, refused } = exchange;
  const head = label(`\n- ${shortAddress(stage.address)}`);
  const part = (text: string): Piece => ({ ...label(text, head), glue: (before) => (before === head ? ' ' : '\n  ') });
  const quoted = (text: string, weighed: Weighed[]) => {
    const start = part(text);
    const pieces = quotation(start, weighed, start);
    return {
      pieces,
      all: [start, ...pieces.values()],
      weighty: [...pieces.values()].filter(({ weight }) => weight > 0),
    };
  };

  const question = quoted(
    'Agent had said:',
    answers.map((passage) => ({ passage: { ...passage, lead: undefined }, weight: 1 })),
  );
  const who = thread.teammate === undefined ? 'User' : `User (${inline(thread.teammate, 40)})`;
  const request = quoted(
    stage.midTurn === 'rejection' ? `${who}, refusing ${refusedStep(exchange)}:` : `${who}:`,
    chosen.words,
  );
  const [reply] = request.weighty;
  for (const piece of question.weighty) {
    // Together they are one statement. Where the agent went on to do it, its answer says as much.
    piece.weight = 0;
    reply?.needs.push(piece);
    for (const [term, worth] of piece.terms) reply?.terms.set(term, worth * (stage.usedTools && !refuses ? 0.2 : 1));
  }
  // "Do this:" and "Actually, no." are only the start of what was said.
  const spoken = [...request.pieces];
  for (const [at, [passage, piece]] of spoken.entries()) {
    const next = spoken[at + 1]?.[1];
    if (next && (isLeadIn(passage) || (isBinding(passage) && passage.worth < BARE))) piece.needs.push(next);
  }
  if (isGone(stage)) for (const piece of request.weighty) piece.weight *= stage.rewound ? 0.3 : 0.7;

  const warnings = warningsOf(exchange, quoting.corrections).map(part);
  head.needs.push(...warnings);
  const summary = quoted("Agent's summary at that time:", chosen.summary);
  const outcome = quoted(messages.at(-1)?.final ? 'Agent:' : 'Agent, in mid-turn:', chosen.outcome);

  // A question or an errand tells nothing without how it ended.
  const [ending] = outcome.weighty.toSorted((a, b) => b.weight - a.weight);
  const isErrand =
    stage.usedTools && stage.edits.length === 0 && stage.answer?.final === true && stage.prompt && !opens;
  for (const [passage, piece] of request.pieces)
    if (ending && !isBinding(passage) && (isQuestion(passage) || isErrand)) piece.needs.push(ending);

  const weight = (text: string) => recency(age) * (quoting.focus?.(stage, text) ?? 1);
  const [filesStart, commitsStart] = [part('Files:'), part('Commits:')];
  const paths = stage.edits
    .map(({ path }) => path)
    .filter((path) => !isGone(stage) && !stage.undone?.paths.includes(path));
  const files = new Map(paths.slice(-12).map((path) => [path, fact(code(path), filesStart, 0.4 * weight(path), '')]));
  const commits = (isGone(stage) ? [] : stage.commits).map(({ id, subject, unlinked }) =>
    fact(`${shortId(id)} ${code(subject, 300)}${unlinked ? ' (unlinked)' : ''}`, commitsStart, 1.5 * weight(subject)),
  );

  const binds = !isGone(stage) && thread.teammate === undefined;
  const binding = spoken.filter(([passage, piece]) => isBinding(passage) || (refuses && piece === reply));
  const completing = spoken.filter(([, piece]) => binding.some(([, other]) => other.needs.includes(piece)));
  return {
    ...{ thread, stage, age, opens, refused, head, files, ending, request: request.weighty, outcome: outcome.weighty },
    pieces: [
      ...[head, ...question.all, ...request.all, ...warnings, ...summary.all, ...outcome.all],
      ...[...series(filesStart, [...files.values()]), ...series(commitsStart, commits)],
    ],
    binding: binds ? [...binding, ...completing].map(([, piece]) => piece) : [],
  };
}

function refusedStep({ thread: { outline, shorten }, stage }: Exchange): string {
  const file = outline[outline.indexOf(stage) - 1]?.failedEdit;
  return file === undefined ? 'a step' : `an edit of ${code(shorten(file))}`;
}

function warningsOf({ stage, outdated }: Exchange, corrections: Map<string, string>): string[] {
  const notes = [stage, ...stage.remarks, stage.answer].flatMap((said) => corrections.get(said?.address ?? '') ?? []);
  return [
    ...(stage.rewound ? ['Rewound: the user took this back.'] : []),
    ...(stage.undone && !stage.rewound ? [`Undone. ${describeUndone(stage.undone, code)}`] : []),
    ...(outdated ? ['Said before the earlier work was undone.'] : []),
    ...notes.map((note) => `Corrected by the note ${shortAddress(note)}.`),
  ];
}
