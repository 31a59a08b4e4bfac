import { isConsent } from '../../agents/wording';
import { lastRuns } from '../../briefing/checks';
import { hasRealAnswer, latestPlan, type Outline } from '../../briefing/outline';
import { sentencesOf, withoutBold } from '../../briefing/passages';
import { openItems } from '../../briefing/plan';
import { FROM_HANDOFF, readHandoffEvent } from '../handoff-event';
import type { Check } from '../write/validation';
import { lasting, lastUndone, nameOf, type Quote } from './parts';
import { excerpt, plainText } from './wording';

const LIMIT = 500;

export const FINISHED = 'The agent finished the last request and named no next step. Ask the user what comes next.';

const quote = (text: string | undefined, from: string, frame: (text: string) => string = String): Quote | undefined =>
  text ? { text: frame(excerpt(text, LIMIT)), from } : undefined;

/** The newest word counts. A plan that was left behind, and then a failing check, are the last resort. */
export function nextActionOf(whole: Outline, observed: Check[]): Quote | undefined {
  const [outline, undone] = [lasting(whole), lastUndone(whole)];
  const isAsked = outline.some(({ kind, at }) => kind === 'task' && at > (undone?.undone?.at ?? 0));
  if (undone && !isAsked) {
    const text = `Ask the user how to go on, since the work on ${nameOf(undone)} was undone.`;
    return { text, from: 'the record of what was undone' };
  }
  const handoffAt = outline.findLastIndex(({ kind }) => kind === 'handoff');
  const taskAt = outline.findLastIndex(({ kind }) => kind === 'task');
  const planAt = outline.findLastIndex(({ plan }) => plan);
  const sinceTask = outline.slice(Math.max(taskAt, handoffAt, 0));
  const spoken = sinceTask.findLast(hasRealAnswer)?.answer;

  const planned = quote(openItems(latestPlan(outline))[0], "the open item of the agent's plan");
  const stated = quote(spoken?.final ? statedNextStep(plainText(spoken.text)) : undefined, "the agent's last answer");
  const isOpen = taskAt > handoffAt && sinceTask.every(({ answer, saving }) => !answer?.final && !saving);
  const unanswered = quote(isOpen ? outline[taskAt]?.text : undefined, 'the latest request, which has no answer yet');
  const untouched =
    handoffAt > taskAt && sinceTask.every(({ edits, kind }) => edits.length === 0 || (kind === 'handoff' && !spoken));
  const handed = untouched ? readHandoffEvent(outline[handoffAt]?.text ?? '').nextAction : '';

  return (
    (planAt >= Math.max(taskAt, handoffAt) ? planned : undefined) ??
    stated ??
    unanswered ??
    (handed ? { text: handed, from: FROM_HANDOFF } : undefined) ??
    openQuestion(sinceTask) ??
    planned ??
    failingCheck(observed) ??
    (spoken?.final
      ? (leftOpen(spoken.text, sinceTask) ?? { text: FINISHED, from: 'a last answer that names no next step' })
      : undefined)
  );
}

/** An offer is no order, so the words around it say whether the user has taken it up. */
function openQuestion(stages: Outline): Quote | undefined {
  const talk = stages.filter(({ kind }) => kind !== 'housekeeping');
  const at = talk.findLastIndex(({ answer }) => answer?.final);
  const question = closingQuestion(plainText(talk[at]?.answer?.text ?? ''));
  const replies = talk.slice(at + 1);
  if (replies.length === 0)
    return quote(question, "the agent's closing question", (text) => `Get the user's answer to “${text}”`);
  if (!replies.every(({ text, saving }) => isConsent(text) && !saving)) return undefined;
  return quote(question, 'an offer that the user accepted', (text) => `Finish what the user said yes to: “${text}”`);
}

function failingCheck(observed: Check[]): Quote | undefined {
  const command = observed.findLast(({ result }) => result === 'failed')?.command;
  return quote(
    command && `\`${command}\``,
    'a check that fails on these files',
    (text) => `Find out why ${text} fails`,
  );
}

const UNRESOLVED =
  /\b(?:I (?:could ?n['’o]t|can ?n?['’o]t|was(?:n['’]t| not) able|was unable|ha(?:ve|d)(?:n['’]t| not)|did(?:n['’]t| not) (?:get|manage|run|test|finish))|still (?:fail|break|broken|crash|red)\w*|(?:is|are|remains?) (?:blocked|unresolved|untested)|not yet)\b|noch nicht|konnte .*nicht|pas encore|todavía no|не удалось|仍然失败|未能|尚未|できませんでした|まだ失敗/i;

/** An answer is not the end of the work when it admits to trouble, or when a check failed and was not run again. */
function leftOpen(answer: string, stages: Outline): Quote | undefined {
  const admitted = linesOf(plainText(answer))
    .flatMap(({ text }) => sentencesOf(text))
    .findLast((sentence) => UNRESOLVED.test(sentence));
  const failed = lastRuns(stages).find(({ result }) => result === 'failed');
  return (
    quote(admitted, "the agent's last answer", (text) => `Take up what the agent left open: “${text}”`) ??
    quote(
      failed?.checks.join(' && '),
      'a check that failed and was not repeated',
      (text) => `Run \`${text}\` again: it failed last time`,
    )
  );
}

// What an agent's answer leaves open, in its own words. The answer is as `plainText` gives it.

const OTHER_LABELS =
  `n[äa]chster? schritte?|als n[äa]chstes|noch offen|prochaines? étapes?|reste à faire|pr[óo]ximos? pass?os?
  |siguientes? pasos?|pendientes?|prossim[oi] pass[oi]|следующи[йе] шаги?|осталось|下一步|接下来|后续(?:步骤|工作)?|待办(?:事项)?
  |次の(?:ステップ|作業|手順)|残り(?:の作業)?|残作業|다음 (?:단계|작업)|남은 작업`.replace(/\n +/g, '');
const LABEL = String.raw`(?:(?:the |my |your |suggested |recommended |possible |optional )?(?:next(?: steps?| actions?| up)?|follow-?ups?)|remaining(?: work| steps?| tasks?| items?)?|still to do|left to do|not (?:yet )?done(?: yet)?|open (?:items|tasks)|to[- ]?dos?|what(?:['’]s| is) (?:left|next)|${OTHER_LABELS})`;
const HEADING = new RegExp(`^${LABEL}(?: \\([^()]*\\))? ?[:?：]?$|\\b(?:next steps?|action items?) (?:is|are):$`, 'i');
const LABELLED = new RegExp(`^${LABEL}(?:(?: ?:| [-–—]| is to| would be to) +|[：は是] *)(\\S.*)`, 'i');
const INTENT =
  /^(?:next,? (?:I|we|you)\b|next, |(?:I|we) still (?:need|have) to\b|what remains is\b|(?:I|we)(?:['’]ll| will) .*\bnext[.!]?$)/i;
const NEEDED = /^you(?: still|['’]ll| will)? (?:need|have) to\b/i;
const INSTRUCTION =
  /^(?:Please |You can now )?(?:(?:re-?)?(?:run|start|load|build)|open|fire up|paste|try|check|verify|review):? (?:`|(?:the|your|it)\b)/i;
const NOTHING = /^(?:(?:none|nothing|n\/a|keine|aucune?|ningun[oa]|nada)\b|нет|无|没有|なし|ありません|없)/i;

const QUESTION = /[?？]$/;
const ASKS_THE_USER = /^(?:(?:would|do) you (?:like|want|prefer)|should I|shall I|want me to)\b.*[?:]$/i;
const OFFER =
  /^(?:if you(?:['’]d| would)? (?:like|want|prefer)\b.*\bI(?:['’]ll| can| could)|I can (?:also|now)\b|I can .*\bif you\b|(?:just )?(?:let me know|tell me) (?:which|whether|if you(?:['’]d| would)? (?:like|want) me to)\b)/i;
const COURTESY =
  /\b(?:(?:any|some)thing else|any (?:other|more|further|questions)|further (?:help|assistance)|like (?:my )?help with|(?:can|may) I (?:help|assist|do for)|what (?:else|would you like(?: me)? to (?:do|work))|what(?:['’]s| is) next|does (?:this|that) (?:help|make sense|answer))\b/i;

const MAX_LISTED = 50;

interface Line {
  /** Without its bullet, box, leading emoji and bold marks. */
  text: string;
  listed: boolean;
  box: 'open' | 'ticked' | undefined;
  isTitle: boolean;
}

function linesOf(answer: string): Line[] {
  return answer.split('\n').flatMap((line) => {
    const plain = withoutBold(line);
    const [lead = '', bullet, box] =
      /^((?:[-*+]|\d+[.)]) +)?(?:\[([ xX])\] )?(?:\p{So}|\ufe0f|\u200d| )*/u.exec(plain) ?? [];
    const text = plain.slice(lead.length).trim();
    const ticked = box?.toLowerCase() === 'x' || /[✅✓✔]/u.test(lead);
    const listed = bullet !== undefined;
    const isTitle = !listed && /^\*\*[^*]*[^*.]\*\*:?$/.test(line);
    return text ? { text, listed, isTitle, box: ticked ? 'ticked' : box === undefined ? undefined : 'open' } : [];
  });
}

/** The next step that an answer itself states. An offer, or a question, is not one. */
export function statedNextStep(answer: string): string | undefined {
  const lines = linesOf(answer);
  const labelled = lines.flatMap(({ text }, index) => {
    if (HEADING.test(text)) return firstStep(lines.slice(index + 1, index + 1 + MAX_LISTED));
    return sentencesOf(text).flatMap(
      (sentence) => LABELLED.exec(sentence)?.[1] ?? (INTENT.test(sentence) ? sentence : []),
    );
  });
  const unticked = lines.find(({ box }) => box === 'open')?.text ?? [];
  return [...closingInstructions(lines), unticked, ...labelled]
    .flat()
    .findLast((step) => !QUESTION.test(step) && !OFFER.test(step) && !NOTHING.test(step));
}

/** The first entry under a heading that is not done. One that ends in a colon says nothing without the next line. */
function firstStep(below: Line[]): string[] {
  const [first, second] = below.filter(({ box }) => box !== 'ticked');
  if (!first || (!first.listed && first !== below[0])) return [];
  if (!first.text.endsWith(':') && !first.isTitle) return [first.text];
  return second && !ASKS_THE_USER.test(first.text) ? [`${first.text.replace(/:$/, '')}: ${second.text}`] : [];
}

/**
 * What the last line tells the reader to do, with the commands that it leads to. In a list or further up, the same
 * words may describe finished work.
 */
function closingInstructions(lines: Line[]): string[] {
  const at = lines.findLastIndex(({ text }) => !/^`[^`]+`$/.test(text));
  const commands = lines.slice(at + 1).map(({ text }) => text);
  const last = lines[at];
  if (!last || last.listed || (commands.length > 0 && !last.text.endsWith(':'))) return [];
  const sentences = sentencesOf(`${last.text} ${commands.join(', ')}`.trim());
  return sentences.filter((sentence) => INSTRUCTION.test(sentence) || NEEDED.test(sentence));
}

/** The question or offer that an answer ends on, with the choices listed under it. "Anything else?" is neither. */
export function closingQuestion(answer: string): string | undefined {
  const lines = linesOf(answer);
  const at = lines.findLastIndex(({ listed }) => !listed);
  const choices = lines.slice(at + 1).map(({ text }) => text);
  const closing = lines[at];
  // "What changed?" can head a list of finished work.
  if (!closing || closing.isTitle) return undefined;
  const sentences = sentencesOf(closing.text);
  const from = sentences.findIndex((sentence, index) => {
    const isLast = index === sentences.length - 1 && (choices.length === 0 || /\b(?:you|I|we)\b/.test(sentence));
    const asks = ASKS_THE_USER.test(sentence) || OFFER.test(sentence) || (isLast && QUESTION.test(sentence));
    return asks && !COURTESY.test(sentence);
  });
  return from < 0 ? undefined : [...sentences.slice(from), choices.join(' / ')].join(' ').trim();
}
