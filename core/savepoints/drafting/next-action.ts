import { FROM_HANDOFF, readHandoffEvent } from '../handoff-event';
import type { Check } from '../write/validation';
import { plainText, shorten } from './excerpt';
import { closingQuestion, statedNextStep } from './loose-ends';
import { hasRealAnswer, latestPlan, type Outline, type Quote } from './outline';
import { openItem } from './plan';
import { isConsent } from './wording';

const LIMIT = 500;

const quote = (text: string | undefined, from: string, frame: (text: string) => string = String): Quote | undefined =>
  text ? { text: frame(shorten(plainText(text), LIMIT)), from } : undefined;

/** The newest word counts. A plan that was left behind, and then a failing check, are the last resort. */
export function nextActionOf(outline: Outline, observed: Check[]): Quote | undefined {
  const handoffAt = outline.findLastIndex(({ kind }) => kind === 'handoff');
  const taskAt = outline.findLastIndex(({ kind }) => kind === 'task');
  const planAt = outline.findLastIndex(({ plan }) => plan);
  const sinceTask = outline.slice(Math.max(taskAt, handoffAt, 0));
  const spoken = sinceTask.findLast(hasRealAnswer)?.answer;

  const planned = quote(openItem(latestPlan(outline)), "the open item of the agent's plan");
  const stated = quote(spoken?.final ? statedNextStep(plainText(spoken.text)) : undefined, "the agent's last answer");
  const isOpen = taskAt > handoffAt && sinceTask.every(({ answer, saving }) => !answer?.final && !saving);
  const unanswered = quote(isOpen ? outline[taskAt]?.text : undefined, 'the latest request, which has no answer yet');
  const untouched =
    handoffAt > taskAt && sinceTask.every(({ edited, kind }) => edited.length === 0 || (kind === 'handoff' && !spoken));
  const handed = untouched ? readHandoffEvent(outline[handoffAt]?.text ?? '').nextAction : '';

  return (
    (planAt >= Math.max(taskAt, handoffAt) ? planned : undefined) ??
    stated ??
    unanswered ??
    (handed ? { text: handed, from: FROM_HANDOFF } : undefined) ??
    openQuestion(sinceTask) ??
    planned ??
    failingCheck(observed)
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
