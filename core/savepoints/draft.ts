import type { Outline } from '../briefing/outline';
import { notesFor, type StandingNote } from '../briefing/standing-notes';
import { isSavepointPath } from '../checkpoints/scan';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import type { SessionChoice } from '../recording/choose';
import { redact } from '../redaction/redact';
import { chooseSavepoint } from './choose';
import { standingNotes, withNotes } from './decisions';
import { readLiveSession, type LiveSession } from './drafting/live-session';
import { FINISHED, nextActionOf } from './drafting/next-action';
import { goalOf, lasting, stateOf } from './drafting/parts';
import { isAnswer } from './format/fields';
import type { ValidationStatus } from './format/validation';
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
   * What this Git branch's Savepoint says; it can be given to `saveSavepoint` as input.
   * Its validation keeps results only if the files are unchanged.
   */
  previous: Handoff | undefined;
  /** What the live Session gives, and what it shows to be running. */
  session: (SessionDraft & { agent: string; running: string[] }) | undefined;
  /** Those that the Savepoint is to carry. */
  notes: StandingNote[];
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
  const chosen = existing?.document?.marker && (await chooseSavepoint(repo));
  const document = chosen?.otherBranch === undefined ? chosen?.document : undefined;
  const previous = document && recallHandoff(document, chosen?.heldBy === undefined ? existing?.saved : document);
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
    notes: await notesOf(repo, live),
    changes: listChanges(scan, []),
    observed,
    observedStatus: resolveValidation(cleanInput({}).handoff.validation, observed).status,
    needsForce: existing?.needsForce,
  };
}

/** Input that gives all three is a whole handoff, and nothing is added to it. */
export const needsDraft = (input: SavepointInput): boolean => HANDOFF_PARTS.some((name) => !input[name]?.trim());

const NOTHING_TO_CHECK = {
  status: 'not-run-justified',
  reason: 'The Session edited no file, and nothing is uncommitted.',
  nextValidation: "Run the project's checks after the first change.",
} as const;

/** Anything given overrides the draft, an empty list of files too. */
export async function fillIn(repo: Repo, input: SavepointInput, live: LiveSession): Promise<SavepointInput> {
  const now = input.nextAction?.trim() ? undefined : await observedNow(repo, live);
  const draft = draftFrom(repo, live, now?.observed);
  const filled = { ...withNotes(input, await notesOf(repo, live)), drafted: { ...input.drafted } };
  if (now && draft.nextAction === FINISHED) {
    const changedNothing = editedIn(live.outline).length + listChanges(now.scan, []).length + now.observed.length === 0;
    const isUnsaid =
      input.validation?.status === undefined && !input.validation?.commands?.some(({ command }) => command.trim());
    if (changedNothing && isUnsaid) filled.validation = NOTHING_TO_CHECK;
  }
  for (const name of HANDOFF_PARTS) {
    if (!input[name]?.trim()) [filled[name], filled.drafted[name]] = [draft[name], draft.drafted[name]];
  }
  if (input.filesToInspectFirst === undefined) {
    filled.filesToInspectFirst = draft.filesToInspectFirst;
    filled.drafted.filesToInspectFirst = draft.drafted.filesToInspectFirst;
  }
  return filled;
}

/** What a handoff quoted of work that has been undone since `savedAt` is drafted again. */
export function afterUndoing(repo: Repo, handoff: Handoff, live: LiveSession, savedAt: number): Handoff {
  if (!live.outline.some(({ undone }) => undone && undone.at > savedAt)) return handoff;
  const draft = draftFrom(repo, live);
  const fresh = { ...handoff, drafted: { ...handoff.drafted } };
  for (const name of HANDOFF_PARTS.filter((each) => handoff.drafted[each] && draft[each]))
    [fresh[name], fresh.drafted[name]] = [draft[name] ?? '', draft.drafted[name]];
  return fresh;
}

export const nothingToDraftFrom = (unread: string | undefined): CairnError =>
  new CairnError('no-session', unread ?? 'There is no Session here to draft from.', {
    next: [{ action: 'name-transcript' }, { action: 'give-handoff' }],
  });

/** The fields that a Session can give, and where in it each came from. */
export type SessionDraft = Pick<SavepointInput, 'goal' | 'currentState' | 'nextAction' | 'filesToInspectFirst'> & {
  drafted: Drafted;
};

const MAX_FILES = 8;

/** The latest first. */
const editedIn = (outline: Outline): string[] => [
  ...new Set(
    lasting(outline)
      .flatMap(({ edits }) => edits.map(({ path }) => path))
      .reverse(),
  ),
];

async function notesOf(repo: Repo, live: LiveSession | undefined): Promise<StandingNote[]> {
  const { points = [], outline = [] } = live ?? {};
  const tips = points.slice(-1).map(({ id }) => id);
  return notesFor(repo, await standingNotes(repo), { tips, points, files: new Set(editedIn(outline)) });
}

/** `observed` are the results that Cairn saw on the files as they are. */
function draftFrom(
  repo: Repo,
  { outline, otherBranch }: Pick<LiveSession, 'outline' | 'otherBranch'>,
  observed: Check[] = [],
): SessionDraft {
  const draft: SessionDraft = { drafted: {} };
  const elsewhere = otherBranch === undefined ? '' : ` on the Git branch ${otherBranch}`;
  const quotes = { goal: goalOf(outline), currentState: stateOf(outline), nextAction: nextActionOf(outline, observed) };
  for (const name of HANDOFF_PARTS) {
    const quote = quotes[name];
    if (quote && isAnswer(quote.text)) [draft[name], draft.drafted[name]] = [quote.text, quote.from + elsewhere];
  }
  const files = editedIn(outline).filter((path) => !isSavepointPath(path) && isPresent(repo.root, path));
  if (files.length > 0) {
    draft.filesToInspectFirst = files.slice(0, MAX_FILES);
    draft.drafted.filesToInspectFirst = 'the latest edits';
  }
  return draft;
}
