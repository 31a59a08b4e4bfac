import { resolve } from 'node:path';
import { isSavepointPath } from '../../checkpoints/scan';
import { toRepoPath, type Repo } from '../../git/repo';
import { redact } from '../../redaction/redact';
import { isAnswer } from '../format/fields';
import { FROM_HANDOFF, LATEST_REQUEST, readHandoffEvent } from '../handoff-event';
import { tidy, type Drafted, type SavepointInput } from '../input';
import { isPresent } from '../location';
import type { LiveSession } from './live-session';
import { latestPlan, openingOf, setsWork, type Outline, type Stage } from './outline';
import { openItem } from './plan';
import { statedNextStep } from './wording';

interface Quote {
  text: string;
  from: string;
}

/** The fields that a Session can give, and where in it each came from. */
export type SessionDraft = Pick<SavepointInput, 'goal' | 'currentState' | 'nextAction' | 'filesToInspectFirst'> & {
  drafted: Drafted;
};

const LIMITS = { goal: 600, currentState: 1500, nextAction: 500 };
const MAX_FILES = 8;

export function draftFrom(repo: Repo, { outline, session }: Pick<LiveSession, 'outline' | 'session'>): SessionDraft {
  const draft: SessionDraft = { drafted: {} };
  const quotes = { goal: goalOf(outline), currentState: stateOf(outline), nextAction: nextActionOf(outline) };
  for (const name of ['goal', 'currentState', 'nextAction'] as const) {
    const quote = quotes[name];
    if (quote && isAnswer(quote.text)) [draft[name], draft.drafted[name]] = [quote.text, quote.from];
  }
  const edited = [...new Set(outline.flatMap((stage) => stage.edited).reverse())];
  const paths = edited.flatMap((path) => toRepoPath(repo, resolve(session.cwd ?? repo.root, path)) ?? []);
  const files = [...new Set(paths)].filter((path) => path && !isSavepointPath(path) && isPresent(repo.root, path));
  if (files.length > 0) {
    draft.filesToInspectFirst = files.slice(0, MAX_FILES);
    draft.drafted.filesToInspectFirst = 'the latest edits';
  }
  return draft;
}

/** Redacts first, since a cut could leave half a secret that no rule knows. */
function excerpt(text: string, limit: number): string {
  const whole = tidy(redact(text).text);
  if (whole.length <= limit) return whole;
  const start = whole.slice(0, limit);
  const end = [/\n[^\n]*$/, /\s\S*$/, /[\ud800-\udbff]?$/].map((gap) => start.search(gap)).find((at) => at > limit / 2);
  return `${start.slice(0, end).trimEnd()} […]`;
}

const isTask = ({ kind }: Stage): boolean => kind === 'task';

/** No rule can tell a new task from a step of the old one, so the goal quotes both how it began and where it went. */
function goalOf(outline: Outline): Quote | undefined {
  const opening = openingOf(outline);
  if (!opening) return undefined;
  const handed = opening.kind === 'handoff' ? readHandoffEvent(opening.text).goal : undefined;
  if (handed === '') return goalOf(outline.filter((stage) => stage !== opening));
  const [text, from] = handed ? [handed, FROM_HANDOFF] : [excerpt(opening.text, LIMITS.goal), 'the first request'];
  const latest = outline.slice(outline.indexOf(opening) + 1).findLast(setsWork);
  const request = latest && excerpt(latest.text, LIMITS.goal);
  const [first = text] = text.split(LATEST_REQUEST);
  return request && request !== first
    ? { text: first + LATEST_REQUEST + request, from: `${from} and the latest request` }
    : { text, from };
}

/** "You're welcome" and "Saved" are answers too, but say nothing of the work. */
function hasRealAnswer({ kind, answer, usedTools, edited }: Stage): boolean {
  if (!answer) return false;
  if (kind === 'task' || edited.length > 0) return true;
  return kind !== 'housekeeping' && (usedTools || answer.text.length > 80);
}

const lastWord = (outline: Outline): Stage | undefined =>
  outline.findLast((stage) => hasRealAnswer(stage) || stage.kind === 'handoff');

function stateOf(outline: Outline): Quote | undefined {
  const stage = lastWord(outline);
  if (!stage) return undefined;
  if (!stage.answer || !hasRealAnswer(stage))
    return { text: readHandoffEvent(stage.text).currentState, from: FROM_HANDOFF };
  const from = stage.answer.final
    ? "the agent's last answer"
    : "the agent's last message, in a turn that had not ended";
  return { text: excerpt(stage.answer.text, LIMITS.currentState), from };
}

function nextActionOf(outline: Outline): Quote | undefined {
  const quote = (text: string | undefined, from: string) =>
    text === undefined ? undefined : { text: excerpt(text, LIMITS.nextAction), from };
  const handoffAt = outline.findLastIndex(({ kind }) => kind === 'handoff');
  const taskAt = outline.findLastIndex(isTask);
  const planAt = outline.findLastIndex(({ plan }) => plan);
  const sinceTask = outline.slice(Math.max(taskAt, handoffAt, 0));
  const spoken = sinceTask.findLast(hasRealAnswer)?.answer;

  const planned = quote(openItem(latestPlan(outline)), "the open item of the agent's plan");
  const stated = quote(spoken?.final ? statedNextStep(redact(spoken.text).text) : undefined, "the agent's last answer");
  const isOpen = taskAt > handoffAt && sinceTask.every(({ answer, saving }) => !answer?.final && !saving);
  const unanswered = quote(isOpen ? outline[taskAt]?.text : undefined, 'the latest request, which has no answer yet');
  const untouched =
    handoffAt > taskAt && sinceTask.every(({ edited, kind }) => edited.length === 0 || (kind === 'handoff' && !spoken));
  const handed = untouched ? readHandoffEvent(outline[handoffAt]?.text ?? '').nextAction : '';

  // The newest word counts, and a plan that was left behind is the last resort.
  const current = planAt >= Math.max(taskAt, handoffAt) ? planned : undefined;
  return current ?? stated ?? unanswered ?? (handed ? { text: handed, from: FROM_HANDOFF } : planned);
}
