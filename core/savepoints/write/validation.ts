import { someOf } from '../../platform/text';
import { isAnswer } from '../format/fields';
import { blockerIf, type Blocker } from '../format/marker';
import { readValidation, type ValidationStatus } from '../format/validation';
import type { ClaimedCheck, CleanValidation } from '../input';

/** `observed` by Cairn, or `claimed` by whoever typed it. */
export type Evidence = 'observed' | 'claimed';

export interface Check {
  command: string;
  result: 'passed' | 'failed' | 'unknown';
  summary: string;
  evidence: Evidence;
  /** Completes "observed …": where this clone saw it or, on a claim, who else says that they did. */
  where?: string | undefined;
}

export interface Validation {
  status: ValidationStatus;
  evidence: Evidence;
  checks: Check[];
  reason: string;
  nextValidation: string;
  blockers: Blocker[];
}

/** `cairn run` quotes a command in its own way, which need not be how someone types it. */
const unquoted = (command: string): string => command.replace(/['"]/g, '').replace(/\s+/g, ' ');

export const sameCommand = (a: string, b: string): boolean => unquoted(a) === unquoted(b);

export const evidenceOf = (checks: Check[]): Evidence =>
  checks.length > 0 && checks.every((check) => check.evidence === 'observed') ? 'observed' : 'claimed';

const commandsOf = (checks: Check[]): string => someOf(checks.map(({ command }) => `\`${command}\``));

/** Joins what the author says with what Cairn saw on the same files. A failure in either stands. */
export function resolveValidation(claim: CleanValidation, observed: Check[]): Validation {
  const claimed = claim.commands.map((check) => judgeClaim(check, observed));
  const unmentioned = observed.filter((run) => !claimed.some(({ command }) => sameCommand(command, run.command)));
  const checks = [...claimed, ...unmentioned];
  // A reason for one command's failure does not excuse another's.
  const unexcused = claimed.length > 0 && unmentioned.some(({ result }) => result === 'failed');
  const status = decideStatus(claim.status, checks, unexcused);
  const resolved = { status, checks, reason: claim.reason, nextValidation: claim.nextValidation };
  return { ...resolved, evidence: evidenceOf(checks), blockers: findBlockers(resolved) };
}

function judgeClaim(claim: ClaimedCheck, observed: Check[]): Check {
  const result = claimedResult(claim);
  const run = observed.find(({ command }) => sameCommand(command, claim.command));
  if (run?.result === result) return { ...run, summary: claim.summary || run.summary };
  if (run && result !== 'failed') return run;
  return { command: claim.command, result, summary: claim.summary, evidence: 'claimed' };
}

function claimedResult({ result, summary }: ClaimedCheck): Check['result'] {
  if (/^(?:fail|error)/i.test(result)) return 'failed';
  const { status } = readValidation(result.replace(/^(?:ok|success(?:ful)?)\b/i, 'passed'));
  if (status !== 'passed') return status === 'failed-blocking' ? 'failed' : 'unknown';
  return readValidation(`passed: ${result}; ${summary}`).reportsFailure ? 'failed' : 'passed';
}

function decideStatus(claimed: ValidationStatus | undefined, checks: Check[], unexcused: boolean): ValidationStatus {
  if (claimed === 'failed-expected') return unexcused ? 'failed-blocking' : claimed;
  if (checks.some(({ result }) => result === 'failed')) return 'failed-blocking';
  if (claimed !== undefined && claimed !== 'not-run-unknown') return claimed;
  // The input template says `not-run-unknown`, so that alone does not overrule a run that Cairn saw.
  const believed = claimed === undefined ? checks.length > 0 : evidenceOf(checks) === 'observed';
  return believed && checks.every(({ result }) => result === 'passed') ? 'passed' : 'not-run-unknown';
}

function findBlockers({
  status,
  checks,
  reason,
  nextValidation,
}: Omit<Validation, 'evidence' | 'blockers'>): Blocker[] {
  const failed = checks.filter(({ result }) => result === 'failed');
  const complete =
    checks.length > 0 && checks.every(({ command, result, summary }) => command && summary && result !== 'unknown');
  const needsCommands = status === 'passed' || status === 'failed-expected';
  const needsReason = status === 'failed-expected' || status === 'not-run-justified';
  return [
    ...blockerIf(
      status === 'not-run-unknown',
      'validation-not-run-unknown',
      'Nothing shows whether the checks pass on these files.',
    ),
    ...blockerIf(
      status === 'failed-blocking',
      'validation-failed-blocking',
      `${commandsOf(failed) || 'Project validation'} failed.`,
    ),
    ...blockerIf(
      needsCommands && !complete,
      'validation-command-missing',
      `The status ${status} needs each command with its result and a summary.`,
    ),
    ...blockerIf(
      status === 'failed-expected' && complete && failed.length === 0,
      'validation-failed-evidence-missing',
      'The status is failed-expected, but no command failed. Name the one that does.',
    ),
    ...blockerIf(needsReason && !isAnswer(reason), 'validation-reason-missing', `The status ${status} needs a reason.`),
    ...blockerIf(
      needsReason && !isAnswer(nextValidation),
      'validation-next-command-missing',
      `The status ${status} needs the check to run next.`,
    ),
  ];
}

/**
 * What is left of a claim once the files have changed: the commands, without their results.
 * An excuse for a failure still holds if Cairn saw the same command fail again.
 */
export function carryOver(claim: CleanValidation, observed: Check[]): CleanValidation {
  const failedAgain = (command: string): boolean =>
    observed.some((run) => run.result === 'failed' && sameCommand(run.command, command));
  const failures = observed.filter(({ result }) => result === 'failed');
  const excused = claim.commands.filter(({ command, result }) => result === 'failed' && failedAgain(command));
  const holds =
    claim.status === 'not-run-justified' ||
    (claim.status === 'failed-expected' && failures.length > 0 && excused.length === failures.length);
  return {
    status: holds ? claim.status : undefined,
    reason: holds ? claim.reason : '',
    nextValidation: claim.nextValidation,
    commands: claim.commands.map(({ command }) => ({ command, result: '', summary: '' })),
  };
}
