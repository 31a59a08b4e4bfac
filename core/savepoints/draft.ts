import { resolve } from 'node:path';
import { isSavepointPath } from '../checkpoints/scan';
import { toRepoPath, type Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import type { SessionChoice } from '../recording/choose';
import { redact } from '../redaction/redact';
import { readLiveSession, type LiveSession } from './drafting/live-session';
import { nextActionOf } from './drafting/next-action';
import { hasRealAnswer, openingOf, setsWork, type Outline, type Quote, type Stage } from './drafting/outline';
import { excerpt } from './drafting/wording';
import { isAnswer } from './format/fields';
import type { ValidationStatus } from './format/validation';
import { FROM_HANDOFF, joinGoal, readHandoffEvent, splitGoal } from './handoff-event';
import { cleanInput, HANDOFF_PARTS, type Drafted, type Handoff, type SavepointInput } from './input';
import { defaultSavepointPath, isPresent } from './location';
import { observedNow } from './observed';
import { recallHandoff, recallId } from './recall';
import { FINGERPRINT } from './write/fields';
import { listChanges, type Change } from './write/snapshot';
import { readExisting } from './write/target';
import { carryOver, resolveValidation, type Check } from './write/validation';

/** What is known before anyone is asked. Nothing in it is a guess. */
export interface SavepointDraft {
  /** Where a save would write. */
  path: string;
  branch: string | undefined;
  /**
   * What the Savepoint that is there now says; it can be given to `saveSavepoint` as input.
   * Its validation keeps results only if the files are unchanged.
   */
  previous: Handoff | undefined;
  /** What the live Session gives, and what it shows to be running. */
  session: (SessionDraft & { agent: string; running: string[] }) | undefined;
  changes: Change[];
  /** What Cairn saw run on the files as they are. A save picks it up by itself. */
  observed: Check[];
  /** The status that those runs alone would give. */
  observedStatus: ValidationStatus;
  /** Why replacing the existing file needs `force`, as in "was edited by hand". Undefined if it does not. */
  needsForce: string | undefined;
}

export async function draftSavepoint(repo: Repo, choice: Omit<SessionChoice, 'newest'> = {}): Promise<SavepointDraft> {
  const path = defaultSavepointPath(repo);
  const [existing, { live }] = await Promise.all([readExisting(repo, path), readLiveSession(repo, choice)]);
  const { scan, fingerprint, observed } = await observedNow(repo, live);
  const document = existing?.document?.marker && existing.document;
  const previous = document && recallHandoff(document, existing.saved);
  if (previous && recallId(document, FINGERPRINT) !== fingerprint) {
    previous.validation = carryOver(previous.validation, observed);
  }
  return {
    path,
    branch: scan.branch,
    previous,
    session: live && {
      ...draftFrom(repo, live, observed),
      agent: live.session.agent,
      running: live.running.map((command) => redact(command).text),
    },
    changes: listChanges(scan, []),
    observed,
    observedStatus: resolveValidation(cleanInput({}).handoff.validation, observed).status,
    needsForce: existing?.needsForce,
  };
}

/** Input that gives all three is a whole handoff, and nothing is added to it. */
export const needsDraft = (input: SavepointInput): boolean => HANDOFF_PARTS.some((name) => !input[name]?.trim());

/** Anything given overrides the draft, an empty list of files too. */
export async function fillIn(repo: Repo, input: SavepointInput, live: LiveSession): Promise<SavepointInput> {
  let draft = draftFrom(repo, live);
  // Knowing which checks fail takes a scan of the files, so it waits until nothing else gives a next action.
  if (!draft.nextAction && !input.nextAction?.trim())
    draft = draftFrom(repo, live, (await observedNow(repo, live)).observed);
  const filled = { ...input, drafted: { ...input.drafted } };
  for (const name of HANDOFF_PARTS) {
    if (!input[name]?.trim()) [filled[name], filled.drafted[name]] = [draft[name], draft.drafted[name]];
  }
  if (input.filesToInspectFirst === undefined) {
    filled.filesToInspectFirst = draft.filesToInspectFirst;
    filled.drafted.filesToInspectFirst = draft.drafted.filesToInspectFirst;
  }
  return filled;
}

export const nothingToDraftFrom = (unread: string | undefined): CairnError =>
  new CairnError('no-session', unread ?? 'There is no Session here to draft from.', {
    next: [{ action: 'name-transcript' }, { action: 'give-handoff' }],
  });

/** The fields that a Session can give, and where in it each came from. */
export type SessionDraft = Pick<SavepointInput, 'goal' | 'currentState' | 'nextAction' | 'filesToInspectFirst'> & {
  drafted: Drafted;
};

const LIMITS = { goal: 600, currentState: 1500 };
const MAX_FILES = 8;

/** `observed` are the results that Cairn saw on the files as they are. */
function draftFrom(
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
