import { oneLine, plural, someOf } from '../platform/text';
import { undoneWord } from '../points/undone';
import { lastRuns, type Run } from './checks';
import type { Entry } from './entries';
import { isGone } from './exchanges';
import type { Piece } from './fit';
import { code, shortAddress } from './markdown';
import { hasRealAnswer, type Stage } from './outline';
import { passageOf, passagesOf } from './passages';
import { openItems } from './plan';
import { fact, label, quotation, series, unsaid } from './quotations';
import type { Thread } from './reading';

// The first section of a briefing: where things stand.

/** A handoff, as whoever knows Savepoints has read it. */
export interface Handed {
  stage: Stage;
  /** Less those that only quote its Session. */
  parts: { label: string; text: string; isGoal: boolean }[];
  /** The files that differ from its Checkpoint, where that is here. */
  drift: string[] | undefined;
}

export interface Situation {
  pieces: Piece[];
  /** Those without which the reader cannot start, the most needed first. */
  first: Piece[];
}

/** A handoff or a plan that more turns than this have passed is history. */
const FRESH = 3;

const stagesOf = (threads: Thread[]) => threads.flatMap(({ outline }) => outline);

/** Of the Git branch that the latest work is on. */
export const latestHandoff = (threads: Thread[]): Stage | undefined =>
  stagesOf(threads.filter(({ otherBranch }) => otherBranch === threads.at(-1)?.otherBranch))
    .filter(({ kind, rewound }) => kind === 'handoff' && !rewound)
    .sort((a, b) => a.at - b.at)
    .at(-1);

export const elsewhere = (thread: Thread | undefined): string =>
  thread?.otherBranch === undefined ? '' : `, on another Git branch, ${code(thread.otherBranch)}`;

function turnsAfter(stage: Stage, threads: Thread[]): number {
  const own = threads.find(({ outline }) => outline.includes(stage));
  const later = threads
    .filter(({ otherBranch }) => otherBranch === own?.otherBranch)
    .flatMap((thread) =>
      thread === own
        ? thread.outline.slice(thread.outline.indexOf(stage) + 1)
        : thread.outline.filter(({ at }) => at > stage.at),
    );
  return later.filter(hasRealAnswer).length;
}

export function handoffPieces(
  { stage, parts, drift }: Handed,
  threads: Thread[],
  title: Piece,
  said: Set<string>,
): Situation {
  const since = turnsAfter(stage, threads);
  const isOvertaken = stagesOf(threads).some(({ at, undone }) => undone && at <= stage.at && undone.at > stage.at);
  const start = label(
    `\nThe handoff ${shortAddress(stage.address)}${elsewhere(threads.at(-1))}${since > 0 ? `, from ${plural(since, 'turn')} ago` : ''}:`,
    title,
  );
  const shorten = threads.find(({ outline }) => outline.includes(stage))?.shorten ?? String;
  const quoted = parts.flatMap((part) => {
    if (isOvertaken && !part.isGoal) return [];
    const name = label(`\n- ${part.label}${since > 0 && !part.isGoal ? ' then' : ''}:`, start);
    const weighed = passagesOf(shorten(part.text), true).map((passage, at) => ({
      passage,
      weight: (since > FRESH ? 2 : 6) / (1 + at / 8),
    }));
    return [[name, ...quotation(name, unsaid(weighed, said)).values()]];
  });
  const changed =
    drift &&
    (drift.length > 0
      ? `Changed since: ${someOf(
          drift.map((path) => code(path)),
          8,
        )}.`
      : 'No file has changed since.');
  const warnings = isOvertaken
    ? [label('\n- Work that it described has been undone since, so its state and next action are left out.')]
    : [];
  start.needs.push(...warnings);
  const drifted = changed === undefined ? [] : [fact(`\n- ${changed}`, start, 3, '')];
  const end = label('\n');
  start.needs.push(end);
  return {
    pieces: [start, ...quoted.flat(), ...warnings, ...drifted, end],
    first: since > FRESH ? [] : [...quoted.toReversed().flatMap((pieces) => pieces.slice(1, 2)), ...drifted],
  };
}

/** The last request, and the latest of what the person added to it. */
export function lastEntries(entries: Entry[]): Entry[] {
  const standing = entries.filter(({ stage }) => !stage.rewound);
  const at = standing.findLastIndex(({ stage }) => stage.kind === 'task');
  const [request, ...rest] = at < 0 ? standing.slice(-1) : standing.slice(at);
  return request
    ? [
        request,
        ...rest
          .filter(({ thread, stage }) => thread === request.thread && (!stage.answer || hasRealAnswer(stage)))
          .slice(-2),
      ]
    : [];
}

/** Its address at least, though its words be too long to quote. */
const opening = ({ head, request }: Entry) => [head, ...request.slice(0, 1)];

/** `entries` are all of one direction's, and `last` the `lastEntries` among them. */
export function situationOf(entries: Entry[], last: Entry[], title: Piece): Situation {
  const isAnswered = last.some(({ stage }) => stage.answer?.final === true || stage.saving);
  const open = last.at(-1)?.stage.interrupted ? ', which the user interrupted' : ', which has no answer yet';
  const start = label(`\nThe last request${elsewhere(last[0]?.thread)}${isAnswered ? '' : open}:`, title);
  for (const { head } of last) head.needs.push(start);

  const standing = entries.filter(
    ({ stage, thread }) => !isGone(stage) && thread.otherBranch === last[0]?.thread.otherBranch,
  );
  const [plan, checks, files] = [
    planPieces(standing, title),
    checkPieces(standing, title),
    filePieces(standing, title),
  ];
  const undone = entries.filter(({ stage, age }) => stage.undone && age <= FRESH).slice(-2);
  const losses = undone.flatMap((entry) =>
    last.includes(entry)
      ? []
      : label(
          `\n- The work of ${shortAddress(entry.stage.address)} was ${undoneWord(entry.stage.undone) ?? ''}.`,
          title,
          entry.head,
        ),
  );
  const goal = standing.find(({ opens, thread }) => opens && thread === last[0]?.thread);
  return {
    pieces: [
      start,
      ...last.flatMap(({ pieces }) => pieces),
      ...losses,
      ...plan.pieces,
      ...checks.pieces,
      ...files.pieces,
    ],
    first: [
      ...last.flatMap(opening),
      ...losses,
      ...last.toReversed().flatMap(({ ending }) => ending ?? []),
      ...undone.flatMap(opening),
      ...checks.first,
      ...plan.first,
      ...(goal?.request.slice(0, 1) ?? []),
      ...files.first,
    ],
  };
}

function planPieces(entries: Entry[], title: Piece): Situation {
  const entry = entries.findLast(({ stage, thread }) => stage.plan && thread === entries.at(-1)?.thread);
  if (!entry) return { pieces: [], first: [] };
  const isFresh = entry.age <= FRESH;
  const start = label(
    `\n- Open in the agent's plan${entry.age > 0 ? `, ${plural(entry.age, 'turn')} ago` : ''}:`,
    title,
  );
  const items = openItems(entry.stage.plan ?? []).slice(0, 12);
  const weighed = items.map((text, line) => ({
    passage: passageOf('sentence', oneLine(entry.thread.shorten(text)), { line }),
    weight: isFresh ? 5 : 0.5,
  }));
  const pieces = [...quotation(start, weighed).values()];
  return { pieces: [start, ...pieces], first: isFresh ? pieces.slice(0, 3) : [] };
}

const SHOWN_CHECKS = 5;

const isTrouble = ({ result, lines }: Run) => result === 'failed' || lines.length > 0;

function checkPieces(entries: Entry[], title: Piece): Situation {
  const runs = lastRuns(entries.map(({ stage }) => stage)).sort((a, b) => Number(isTrouble(b)) - Number(isTrouble(a)));
  const shown = runs.slice(0, SHOWN_CHECKS).map((run, at): Situation => {
    const entry = entries.find(({ stage }) => stage.runs.some(({ address }) => address === run.address));
    const shorten = entry?.thread.shorten ?? String;
    const command = shorten(run.checks.join(' && '));
    const line = fact(
      `\n- ${code(command, 400)}${run.folder && ` in ${code(run.folder)}`} ${outcomeOf(run)}`,
      title,
      isTrouble(run) ? 5 : 1.5 / (1 + at),
      command,
    );
    const start = label(' It printed:', line);
    const telling = run.lines.map((text) => ({ passage: passageOf('log', shorten(text)), weight: 3 }));
    const printed = [...quotation(start, telling).values()];
    return {
      pieces: [line, start, ...printed],
      first: isTrouble(run) || at === 0 ? [line, ...printed.slice(0, 1)] : [],
    };
  });
  return { pieces: shown.flatMap(({ pieces }) => pieces), first: shown.flatMap(({ first }) => first) };
}

function outcomeOf(run: Run): string {
  const { result, exitCode, overtaken, address } = run;
  const words = {
    passed: 'passed',
    failed: `failed (exit ${exitCode ?? ''})`,
    unknown: 'ran, with no exit code of its own',
  };
  return `${words[result]}${overtaken ? ', before later edits' : ''}${isTrouble(run) ? `, at ${shortAddress(address)}` : ''}.`;
}

/** The files that the latest turns changed, and changed most often. */
function filePieces(entries: Entry[], title: Piece): Situation {
  const merits = new Map<string, number>();
  for (const { files, age } of entries)
    for (const path of files.keys())
      merits.set(path, (merits.get(path) ?? 0) + (0.5 + 1 / (1 + age / 3)) / Math.sqrt(files.size));
  const start = label('\n- Most changed files:', title);
  const best = [...merits].sort((a, b) => b[1] - a[1]).slice(0, 10);
  const files = best.map(([path, merit]) => fact(code(path), start, Math.sqrt(merit), path.replace(/.*\//, '')));
  return { pieces: series(start, files), first: files.slice(0, 2) };
}
