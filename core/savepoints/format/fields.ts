export interface FieldSpec {
  label: string;
  /** Whether `none` is an answer in a ready file. */
  mayBeNone: boolean;
  about: string;
}

export interface SectionSpec {
  title: string;
  fields: readonly FieldSpec[];
}

export const SAVEPOINT_FILE = 'SAVEPOINT.md';
export const SAVEPOINT_FOLDER = '.savepoint';

export const BLOCKER = 'Blocker';
export const FILES_TO_INSPECT = 'Files to inspect first';
export const PROJECT_VALIDATION = 'Project validation';
export const NEXT_VALIDATION = 'Skipped checks / next validation';
export const REQUIRED_READING = 'Required Reading';
export const RESUME_PROMPT = 'Resume Prompt';
export const QUESTIONS = 'Unresolved questions or approval blockers';
export const MARKERS = 'Markers';
export const CHECKPOINT = 'Checkpoint';

/** The field by which a file says that `&lt;` in it is what someone typed, and does not stand for `<`. */
export const QUOTING = 'Quoted text';

/** A value that holds `SEE_EXACT` gives way to the field whose label has `EXACT` in front. */
export const EXACT = 'Exact ';
export const SEE_EXACT = '(see the next field)';

const answered = (label: string, about: string): FieldSpec => ({ label, mayBeNone: false, about });
const orNone = (label: string, about: string): FieldSpec => ({ label, mayBeNone: true, about });

/** The one section whose fields text mode needs too, each exactly once. */
export const SUMMARY: SectionSpec = {
  title: 'TL;DR / Operational Summary',
  fields: [
    answered('Goal', 'What the work is meant to achieve.'),
    answered('Current state', 'How far the work has come.'),
    answered('Next action', 'The first thing that the next agent should do.'),
    orNone(BLOCKER, 'What stands in the way of the next action.'),
  ],
};

/** What file mode needs, in the order in which it is written. */
export const SECTIONS: readonly SectionSpec[] = [
  SUMMARY,
  {
    title: 'Repo Snapshot',
    fields: [
      answered('Working directory', 'The folder in which the Savepoint was made.'),
      answered('Git root', 'The top folder of the repository.'),
      answered('Branch', 'The Git branch that was checked out.'),
      answered('Short HEAD', 'The abbreviated id of the commit that was checked out.'),
      orNone('`git status --short`', 'The changed, staged and untracked files.'),
      orNone('`git diff --stat`', 'The size of the unstaged changes.'),
      orNone('`git diff --name-status`', 'The files with unstaged changes.'),
      orNone('`git diff --cached --stat`', 'The size of the staged changes.'),
      orNone('`git diff --cached --name-status`', 'The files with staged changes.'),
      answered('Latest commit', 'The id and subject of the last commit.'),
      answered('Instruction files loaded', 'The instructions that the agent followed, such as `AGENTS.md`.'),
      orNone('Durable state files checked', 'The plans and task lists that the agent consulted.'),
      orNone('Expected drift from captured state', 'Paths that may change without blocking a resume.'),
    ],
  },
  { title: REQUIRED_READING, fields: [] },
  {
    title: 'Change Manifest',
    fields: [
      orNone('Changed', 'Files that were edited.'),
      orNone('Created', 'Files that are new.'),
      orNone('Deleted', 'Files that were removed.'),
      orNone('Moved', 'Files that were renamed.'),
      orNone('Staged', "Files with changes in Git's index."),
      orNone('Inspected without change', 'Files that were read and left as they were.'),
      orNone('Unknown or unverified', 'What nobody has checked yet.'),
    ],
  },
  {
    title: 'Recovery Notes',
    fields: [
      answered('Decisions/rationale', 'What was decided, and why.'),
      answered('Risks/pitfalls', 'What is likely to go wrong.'),
      orNone(QUESTIONS, "What waits for someone's answer or consent."),
    ],
  },
  {
    title: 'Validation Manifest',
    fields: [
      answered('Savepoint validation', 'The result of checking this file.'),
      answered(PROJECT_VALIDATION, "The result of the project's own checks. It starts with a status."),
      // Whether `none` will do depends on the status, so the validation rules judge it.
      orNone(NEXT_VALIDATION, 'The check to run next. It may be `none` only when project validation passed.'),
      answered('Secret redaction check', 'The result of scanning this file and its details for secrets.'),
      answered('Observable completion criteria', 'How to tell that the goal is reached.'),
    ],
  },
  { title: RESUME_PROMPT, fields: [] },
  { title: MARKERS, fields: [] },
];

/** A short answer without its list bullet, backticks, full stop and capitals. */
const bare = (value: string): string =>
  value.replaceAll('`', '').trim().replace(/^- /, '').replace(/\.$/, '').trim().toLowerCase();

export const isNone = (value: string): boolean => ['none', 'no', 'not needed', 'not-needed'].includes(bare(value));

const NOTHING = /^(?:n\/a|-|(?:none|nothing|no blockers?)(?: (?:yet|known|identified|so far|for now|currently))?)?$/;

export const asksNothing = (value: string): boolean => isNone(value) || NOTHING.test(bare(value));

/** Whether a value was left to be filled in. Angle brackets within a sentence or in backticks are code. */
export const isPlaceholder = (value: string): boolean =>
  ['', 'unknown', 'tbd', 'todo', '?'].includes(bare(value)) ||
  (/^<[^<>]*>$/.test(bare(value)) && !/^<(?:redacted>|https?:)/.test(bare(value)));

export const isAnswer = (value: string): boolean => !isPlaceholder(value) && !isNone(value);
