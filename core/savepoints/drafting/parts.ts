import { shrunk } from '../../briefing/entries';
import { exchangesOf, isGone } from '../../briefing/exchanges';
import { code } from '../../briefing/markdown';
import { hasRealAnswer, setsWork, standing, type Outline, type Stage } from '../../briefing/outline';
import { salienceOf, weighMessages, weighWords, type Weighed } from '../../briefing/weights';
import { describeUndone } from '../../points/undone';
import { redact } from '../../redaction/redact';
import { FROM_HANDOFF, joinGoal, readHandoffEvent, splitGoal } from '../handoff-event';
import { excerpt } from './wording';

// The goal and the current state of a draft, from the same reading of a Session as its briefing.

/** Words of a Session, and where in it they stand. */
export interface Quote {
  text: string;
  from: string;
}

const LIMITS = { goal: 600, state: 1500, earlier: 500, request: 200 };

const exchangesIn = (outline: Outline) =>
  exchangesOf([{ source: null, teammate: undefined, outline, shorten: (text) => redact(text).text }]);

/** A text whole if it fits, else the passages that a briefing would take first. */
function best(text: string, weighed: () => Weighed[], limit: number): string {
  if (text.length <= limit) return excerpt(text, Infinity);
  const all = shrunk(weighed(), limit);
  const kept = new Set(all.flatMap(({ passage, weight }) => (weight > 0 ? passage : [])));
  for (const { lead } of kept) if (lead) kept.add(lead);
  const parts = all.map(({ passage }, at) => {
    const before = all[at - 1]?.passage;
    if (!kept.has(passage)) return before && kept.has(before) ? ' […]' : '';
    if (passage.kind === 'code' || passage.kind === 'log') return `\n\`\`\`\n${passage.text}\n\`\`\`\n`;
    const goesOn = before && kept.has(before) && before.line === passage.line;
    return goesOn
      ? ` ${passage.text}`
      : `\n${passage.item === undefined || /^\d/.test(passage.text) ? '' : '- '}${passage.text}`;
  });
  return excerpt(
    parts
      .join('')
      .replace(/```\n(\n| (?=\[…))/g, '```\n')
      .trim(),
    1.5 * limit,
  );
}

const requestOf = (stage: Stage, limit: number) =>
  best(stage.text, () => exchangesIn([stage]).flatMap(weighWords), limit);

const answerOf = (stage: Stage, limit: number) =>
  best(
    stage.answer?.text ?? '',
    () =>
      exchangesIn([{ ...stage, remarks: [], answer: stage.answer && { ...stage.answer, final: true } }]).flatMap(
        weighMessages,
      ),
    limit,
  );

/** What stands of a Session: not what was undone, nor what was said of that work while it was still there. */
export function lasting(outline: Outline): Outline {
  let undoneAt = 0;
  return standing(outline).filter((stage) => {
    if (stage.undone?.whole) undoneAt = Math.max(undoneAt, stage.undone.at);
    return !isGone(stage) && (stage.at > undoneAt || stage.edits.length > 0);
  });
}

/** The latest work, if it was undone and no other has followed. */
export function lastUndone(outline: Outline): Stage | undefined {
  const stages = standing(outline);
  const at = stages.findLastIndex(({ undone, kind }) => undone && kind === 'task');
  const stage = stages[at] ?? stages.findLast(({ undone }) => undone);
  const isLatest = lasting(outline).every((other) => other.at <= (stage?.undone?.at ?? 0) || !hasRealAnswer(other));
  return isLatest ? stage : undefined;
}

export const nameOf = (stage: Stage): string => `“${requestOf(stage, LIMITS.request).replace(/\s+/g, ' ')}”`;

/** Past this many requests, the first may have been a mere errand. */
const FEW_TASKS = 5;
const CONSIDERED = 80;

/** The request whose terms the later turns go on using, and after which the most was changed. */
function mainTask(outline: Outline): Stage | undefined {
  const tasks = outline.filter(setsWork);
  if (tasks.length <= FEW_TASKS) return tasks[0] ?? outline.find(({ kind }) => kind === 'task');
  const exchanges = exchangesIn(outline.slice(-CONSIDERED));
  const salience = salienceOf(exchanges);
  const used = exchanges.map(
    ({ words, messages }) =>
      new Set([...words, ...messages.flatMap(({ passages }) => passages)].flatMap(({ terms }) => [...terms.keys()])),
  );
  const merits = exchanges.map(({ stage, words, answers }, at) => {
    const terms = new Map(
      words.slice(0, 6).flatMap((passage) => (passage.kind === 'sentence' ? [...passage.terms] : [])),
    );
    const later = used.slice(at + 1);
    const echo = [...terms].reduce(
      (sum, [term, worth]) => sum + worth * salience(term) * later.filter((each) => each.has(term)).length,
      0,
    );
    const isReply = answers.length > 0 || /^\d[.)] /.test(stage.text);
    return { stage, merit: stage.kind === 'task' && stage.prompt && !isReply ? echo / Math.sqrt(terms.size + 10) : 0 };
  });
  return merits.sort((a, b) => b.merit - a.merit)[0]?.stage;
}

/** "A is fine" is no goal without option A. */
function inContext(stage: Stage, outline: Outline): string {
  const at = outline.indexOf(stage);
  const answers = exchangesIn(outline.slice(Math.max(0, at - 1), at + 1)).at(-1)?.answers ?? [];
  const [request, answered] = [requestOf(stage, LIMITS.goal), answers.map(({ text }) => text).join(' ')];
  return answered ? `${request} (in answer to “${excerpt(answered, LIMITS.earlier)}”)` : request;
}

/** No rule can tell a new task from a step of the old one, so the goal quotes both the main one and where it went. */
export function goalOf(whole: Outline): Quote | undefined {
  const outline = standing(whole);
  const handoff = outline.findLast(({ kind, text }) => kind === 'handoff' && readHandoffEvent(text).goal !== '');
  const opening = handoff ?? mainTask(lasting(whole)) ?? mainTask(outline);
  if (!opening) return undefined;
  const isFirst = !outline.slice(0, outline.indexOf(opening)).some(setsWork);
  const [text, from] = handoff
    ? [readHandoffEvent(handoff.text).goal, FROM_HANDOFF]
    : [requestOf(opening, LIMITS.goal), isFirst ? 'the first request' : 'the request that most of the work followed'];
  const later = new Set(outline.slice(outline.indexOf(opening) + 1));
  const latest = lasting(whole).findLast((stage) => later.has(stage) && setsWork(stage));
  const request = latest && inContext(latest, outline);
  const { task } = splitGoal(text);
  return request && request !== task
    ? { text: joinGoal(task, request), from: `${from} and the latest request` }
    : { text, from };
}

export function stateOf(whole: Outline): Quote | undefined {
  const [said, undone] = [lastWord(lasting(whole)), lastUndone(whole)];
  if (!undone?.undone) return said;
  const loss = `The work on ${nameOf(undone)} was undone. ${describeUndone(undone.undone, code)}`;
  const from = 'the record of what was undone';
  return said
    ? { text: `${loss}\n\nBefore that: ${said.text}`, from: `${from} and ${said.from}` }
    : { text: loss, from };
}

function lastWord(outline: Outline): Quote | undefined {
  const stage = outline.findLast((each) => hasRealAnswer(each) || each.kind === 'handoff');
  if (!stage) return undefined;
  if (!stage.answer || !hasRealAnswer(stage))
    return { text: readHandoffEvent(stage.text).currentState, from: FROM_HANDOFF };
  const text = answerOf(stage, LIMITS.state);
  const from = stage.answer.final
    ? "the agent's last answer"
    : "the agent's last message, in a turn that had not ended";
  // An answer to a question in passing says nothing of the work.
  const isAside = stage.edits.length === 0 && (!setsWork(stage) || !stage.answer.final);
  const worked =
    isAside &&
    outline
      .slice(0, outline.indexOf(stage))
      .findLast((each) => each.answer?.final && (setsWork(each) || each.edits.length > 0) && hasRealAnswer(each));
  return worked
    ? { text: `${answerOf(worked, LIMITS.earlier)}\n\nLater: ${text}`, from: `${from} and the one on its last work` }
    : { text, from };
}
