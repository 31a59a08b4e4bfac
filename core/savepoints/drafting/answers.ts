import { withNotes } from '../decisions';
import type { SavepointDraft } from '../draft';
import { FROM_HANDOFF, splitGoal } from '../handoff-event';
import type { ValidationStatus } from '../format/validation';
import { HANDOFF_PARTS, type ClaimedValidation, type Drafted, type SavepointInput } from '../input';

/** What a person is asked, one question at a time, in place of an input file. */
export interface Answers {
  goal: string;
  currentState: string;
  nextAction: string;
  /** `observed` leaves it to the runs that Cairn saw; `unchanged` keeps what the last Savepoint said of these files. */
  validation: ValidationStatus | 'observed' | 'unchanged';
  command: string;
  reason: string;
  nextValidation: string;
}

export interface Circumstances {
  /** Paths selected in the explorer. */
  selected: string[];
  /** Paths with edits that the user chose not to save. */
  unsaved: string[];
}

const SUGGESTED_FILES = 5;
const UNSAVED_EDITS = 'Unsaved edits in the editor were not captured:';

/** The last Savepoint's results, while they are still about the files as they are. */
export function standingResults({ previous }: SavepointDraft): ClaimedValidation | undefined {
  const validation = previous?.validation;
  return validation?.status && validation.commands.some(({ result }) => result) ? validation : undefined;
}

/** Never offers "passed" unless something says so: Enter alone must not invent a result. */
export function suggestAnswers(draft: SavepointDraft): Answers {
  const { previous, observed, session } = draft;
  // Until the Session says more, the file has the last word, since it may have been edited by hand.
  const isStanding = session?.drafted.currentState === FROM_HANDOFF;
  const suggest = (name: (typeof HANDOFF_PARTS)[number]) =>
    (isStanding && previous?.[name]) || (session?.[name] ?? previous?.[name] ?? '');
  const unchecked = previous?.validation.status === 'not-run-justified' ? 'not-run-justified' : 'not-run-unknown';
  const command = (observed.find(({ result }) => result === 'failed') ?? previous?.validation.commands[0])?.command;
  return {
    goal: suggest('goal'),
    currentState: suggest('currentState'),
    nextAction: suggest('nextAction'),
    validation: standingResults(draft) ? 'unchanged' : observed.length > 0 ? 'observed' : unchecked,
    command: command ?? '',
    reason: previous?.validation.reason ?? '',
    nextValidation: previous?.validation.nextValidation || (command ?? ''),
  };
}

/** Where each answer that is still as the Session gave it came from. */
export const draftedAnswers = ({ session }: SavepointDraft, answers: Answers): Drafted =>
  Object.fromEntries(
    HANDOFF_PARTS.flatMap((name) => (session?.[name] === answers[name] ? [[name, session.drafted[name]]] : [])),
  );

export function toInput(draft: SavepointDraft, answers: Answers, { selected, unsaved }: Circumstances): SavepointInput {
  const { goal, currentState, nextAction } = answers;
  // Decisions, risks and the like belong to the goal that they were written for.
  const { previous } = draft;
  const carried = previous && splitGoal(previous.goal).task === splitGoal(goal).task ? previous : undefined;
  const changed = draft.changes.filter(({ code }) => !code.includes('D')).map(({ path }) => path);
  const edited = draft.session?.filesToInspectFirst;
  const files = [selected, edited, carried?.filesToInspectFirst, changed.slice(0, SUGGESTED_FILES)].find(
    (list) => list?.length,
  );
  const unknown = (carried?.unknownUnverified.split('\n') ?? []).filter((line) => !line.startsWith(UNSAVED_EDITS));
  if (unsaved.length > 0) unknown.push(`${UNSAVED_EDITS} ${unsaved.join(', ')}`);
  return {
    ...withNotes(carried ?? {}, draft.notes),
    goal,
    currentState,
    nextAction,
    filesToInspectFirst: files,
    drafted: {
      ...draftedAnswers(draft, answers),
      filesToInspectFirst: files === edited ? draft.session?.drafted.filesToInspectFirst : undefined,
    },
    unknownUnverified: unknown.join('\n'),
    validation: toValidation(draft, answers),
  };
}

function toValidation(draft: SavepointDraft, answers: Answers): ClaimedValidation | undefined {
  const { validation: status, command, reason, nextValidation } = answers;
  const claim = (result: string) => [{ command, result, summary: 'as reported by the author' }];
  switch (status) {
    case 'observed':
    case 'not-run-unknown':
      return undefined;
    case 'unchanged':
      return standingResults(draft);
    case 'passed':
      return { status, commands: claim('passed') };
    case 'failed-blocking':
      return { status, commands: claim('failed') };
    case 'failed-expected':
      return { status, commands: claim('failed'), reason, nextValidation };
    case 'not-run-justified':
      return { status, reason, nextValidation };
  }
}
