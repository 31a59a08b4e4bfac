import { isAnswer } from './fields';

export const VALIDATION_STATUSES = {
  passed: 'The checks ran and passed.',
  'failed-expected':
    'A check fails for a known reason. Ready with ``failed: `command` - summary; reason: …`` and a next validation.',
  'not-run-justified': 'No check ran, for a stated reason. Ready with that reason and a next validation.',
  'failed-blocking': 'A check fails, and the cause must be dealt with first. Never ready.',
  'not-run-unknown': 'Nobody knows whether the checks pass. Never ready.',
} as const;

export type ValidationStatus = keyof typeof VALIDATION_STATUSES;

/** A status as a report words it for people. */
export const STATUS_WORDS: Record<ValidationStatus, string> = {
  passed: 'passed',
  'failed-expected': 'failed, as expected',
  'not-run-justified': 'not run, for a reason',
  'failed-blocking': 'failed',
  'not-run-unknown': 'not known, as no check is recorded as run',
};

export interface ProjectValidation {
  status: ValidationStatus;
  /** Whether the value starts with the status; if not, its wording decided. */
  explicit: boolean;
  reason: string | undefined;
  /** Whether a failed command is named, with a summary. */
  hasFailureEvidence: boolean;
  reportsFailure: boolean;
}

const LEADING_STATUS = new RegExp(`^(?:- )?\`?(${Object.keys(VALIDATION_STATUSES).join('|')})(?![\\w-])\`?`, 'i');
const FAILED_COMMAND = /\b(?:fail\w{0,4}|error): `/i;
const SUMMARY_OF_COMMAND = /` [-–—] [^\s;]/;

/** Reads the value of the `Project validation` field. */
export function readValidation(value: string): ProjectValidation {
  const leading = LEADING_STATUS.exec(value);
  const rest = value.slice(leading?.[0].length ?? 0).replace(/^(?:[\s:;,–—-]|\.(?![./]))+/, '');
  const status = (leading?.[1]?.toLowerCase() as ValidationStatus | undefined) ?? statusFromWording(value);
  const reason = (/\breason:(.*)/is.exec(rest)?.[1] ?? (status === 'not-run-justified' ? rest : '')).trim();
  const [evidence = ''] = rest.split(/\breason:/i, 1);
  return {
    status,
    explicit: leading !== null,
    reason: isAnswer(reason) ? reason : undefined,
    hasFailureEvidence: FAILED_COMMAND.test(evidence) && SUMMARY_OF_COMMAND.test(evidence),
    reportsFailure: reportsFailure(rest),
  };
}

function statusFromWording(value: string): ValidationStatus {
  const [line = ''] = value.split('\n', 1);
  const words = prose(line);
  if (reportsFailure(line)) return 'failed-blocking';
  if (/(?:\bnot|\bnever|n't) (?:yet )?(?:run|pass)/.test(words)) return 'not-run-unknown';
  return /\b(?:pass(?:ed|es|ing)?|succeeded)\b/.test(words) ? 'passed' : 'not-run-unknown';
}

/** Leaves out commands and file names, so that `error-page.test.ts` reports nothing. */
function prose(text: string): string {
  return text
    .replace(/(?:`[^`\n]*` ?){1,256}/g, ' code ')
    .toLowerCase()
    .split(/[ \t]+/)
    .map((word) => (/[a-z][-_./\\][a-z]/.test(word) ? 'name' : word))
    .join(' ');
}

const FAILURE = '(?:fail(?:ed|s|ing|ures?)?|errors?)';
const NO_FAILURE = new RegExp(
  `\\b(?:0|no|none|nothing|zero|without|previously|expected) (?:(?:tests?|checks?|suites?|new) )?${FAILURE}\\b(?![:=] ?[1-9])` +
    `|\\b${FAILURE}(?:[:=] ?| )(?:0|none)\\b(?! [a-z])`,
  'g',
);
const SOME_FAILURE = new RegExp(
  `\\bfail(?:ed|ing)\\b|\\bfail$|\\b(?:[1-9]\\d*|code|with) ${FAILURE}\\b|\\b${FAILURE}[:=]`,
);

const reportsFailure = (text: string): boolean =>
  /fail|error/i.test(text) && SOME_FAILURE.test(prose(text).replace(NO_FAILURE, ''));
