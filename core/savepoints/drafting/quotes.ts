import { resolve } from 'node:path';
import { isSavepointPath } from '../../checkpoints/scan';
import { toRepoPath, type Repo } from '../../git/repo';
import { isAnswer } from '../format/fields';
import { FROM_HANDOFF, joinGoal, readHandoffEvent, splitGoal } from '../handoff-event';
import { HANDOFF_PARTS, type Drafted, type SavepointInput } from '../input';
import { isPresent } from '../location';
import type { Check } from '../write/validation';
import { excerpt } from './excerpt';
import type { LiveSession } from './live-session';
import { nextActionOf } from './next-action';
import { hasRealAnswer, openingOf, setsWork, type Outline, type Quote, type Stage } from './outline';

/** The fields that a Session can give, and where in it each came from. */
export type SessionDraft = Pick<SavepointInput, 'goal' | 'currentState' | 'nextAction' | 'filesToInspectFirst'> & {
  drafted: Drafted;
};

const LIMITS = { goal: 600, currentState: 1500 };
const MAX_FILES = 8;

/** `observed` are the results that Cairn saw on the files as they are. */
export function draftFrom(
  repo: Repo,
  { outline, session }: Pick<LiveSession, 'outline' | 'session'>,
  observed: Check[] = [],
): SessionDraft {
  const draft: SessionDraft = { drafted: {} };
  const quotes = { goal: goalOf(outline), currentState: stateOf(outline), nextAction: nextActionOf(outline, observed) };
  for (const name of HANDOFF_PARTS) {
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

/** No rule can tell a new task from a step of the old one, so the goal quotes both how it began and where it went. */
function goalOf(outline: Outline): Quote | undefined {
  const opening = openingOf(outline);
  if (!opening) return undefined;
  const handed = opening.kind === 'handoff' ? readHandoffEvent(opening.text).goal : undefined;
  if (handed === '') return goalOf(outline.filter((stage) => stage !== opening));
  const [text, from] = handed ? [handed, FROM_HANDOFF] : [excerpt(opening.text, LIMITS.goal), 'the first request'];
  const latest = outline.slice(outline.indexOf(opening) + 1).findLast(setsWork);
  const request = latest && excerpt(latest.text, LIMITS.goal);
  const { task } = splitGoal(text);
  return request && request !== task
    ? { text: joinGoal(task, request), from: `${from} and the latest request` }
    : { text, from };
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
