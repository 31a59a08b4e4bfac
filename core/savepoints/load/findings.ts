import type { Scan } from '../../checkpoints/scan';
import { plural, quotePath, someOf } from '../../platform/text';
import { blockerSentences, markerCodes } from '../blocker-field';
import { claimsReady, markerValue, projectValidation, type SavepointDocument } from '../format/document';
import { blockerIf, type Blocker } from '../format/marker';
import { STATUS_WORDS } from '../format/validation';
import type { Drafted } from '../input';
import type { LocatedProblem } from '../inspect';
import { isError } from '../lint/lint';
import { missingBlockers, type MissingFiles } from '../inspected-files';
import { recallName } from '../recall';
import { describeDrift, type ReportLine, type SavepointReport } from '../report';
import { unescapeCheck } from '../write/escape';
import { DRAFTED, draftedItems } from '../write/fields';
import { conflictBlockers, OPEN_QUESTION, recallBlocker, stillOpen } from '../write/readiness';
import { DETACHED, NO_COMMITS } from '../write/render-snapshot';
import { listChanges } from '../write/snapshot';
import { atSavedHead } from './compare';
import type { Standing } from './standing';

/** Everything that was found out about a Savepoint and the files. */
export interface Facts extends Pick<SavepointReport, 'path' | 'root' | 'drift' | 'comparedBy'>, MissingFiles {
  document: SavepointDocument;
  saved: SavepointDocument | undefined;
  openQuestions: string;
  problems: LocatedProblem[];
  scan: Scan | undefined;
  requiredFiles: string[];
  standing: Standing;
  edited: boolean;
  drafted: Drafted;
}

/** One line of the report, with what it holds against going on. */
export interface Finding {
  label: string;
  text: string;
  items?: string[];
  remark?: boolean;
  blockers?: Blocker[];
}

export function toLine({ label, text, items = [], remark, blockers = [] }: Finding): ReportLine {
  if (blockers.length > 0) return { label, text, items, level: 'problem' };
  return { label, text, items, level: remark ? 'note' : 'ok' };
}

const isSecret = ({ code }: LocatedProblem): boolean => code.endsWith('secret');
const isOfDetails = (problem: LocatedProblem): boolean => problem.code.startsWith('detail-') && !isSecret(problem);
const describeProblem = ({ line, message }: LocatedProblem): string => `line ${line}: ${message}`;

function loaded({ path, document, problems, edited }: Facts): Finding {
  const moved = problems.some(({ code }) => code === 'path-mismatch');
  const remarks = [
    ...(moved ? [`moved or copied from ${markerValue(document, 'SAVEPOINT_PATH') ?? ''}`] : []),
    ...(edited ? ['edited since it was saved'] : []),
  ];
  const remark = remarks.length > 0;
  return { label: 'Loaded', text: remark ? `${path} (${remarks.join('; ')})` : path, remark };
}

function drafting({ drafted }: Facts): Finding[] {
  const items = draftedItems(drafted);
  return items.length > 0 ? [{ label: DRAFTED, text: 'these parts are quotations', items, remark: true }] : [];
}

function gitRoot({ root, document }: Facts): Finding {
  const label = 'Git root';
  if (root === null) {
    const message = 'There is no Git repository here to compare with. Load the Savepoint from inside one.';
    return { label, text: 'none', blockers: [{ code: 'no-repository', message }] };
  }
  const saved = recallName(document, label);
  const remark = saved !== undefined && saved.replaceAll('\\', '/') !== root.replaceAll('\\', '/');
  return { label, text: remark ? `${root} (saved in ${saved})` : root, remark };
}

/** With a fingerprint, the files decide. Without one, where they stand is all there is to go by. */
function position(
  { comparedBy }: Facts,
  label: string,
  now: string,
  saved: string | undefined,
  same: boolean,
): Finding {
  if (same) return { label, text: now };
  const text = `${now} (saved at ${saved ?? 'an unknown one'})`;
  const message = `${label} is ${text}. Go back to it, or save again.`;
  return {
    label,
    text,
    remark: true,
    blockers: blockerIf(comparedBy === 'status', `${label.toLowerCase()}-mismatch`, message),
  };
}

function branch(facts: Facts): Finding[] {
  if (!facts.scan) return [];
  const now = facts.scan.branch ?? DETACHED;
  const saved = recallName(facts.document, 'Branch')?.replace(/^refs\/heads\//, '');
  const same = saved === now || (now === DETACHED && /^\(?(?:HEAD|detached)\b/.test(saved ?? ''));
  return [position(facts, 'Branch', now, saved, same)];
}

function head(facts: Facts): Finding[] {
  if (!facts.scan) return [];
  const saved = recallName(facts.document, 'Short HEAD');
  const now = facts.scan.head?.slice(0, 7) ?? NO_COMMITS;
  return [position(facts, 'HEAD', now, saved, atSavedHead(facts.document, facts.scan))];
}

function workingTree({ root, drift, comparedBy }: Facts): Finding {
  const label = 'Working tree drift';
  if (root === null) return { label, text: 'not checked', remark: true };
  if (comparedBy === 'unknown') {
    const message =
      'The files differ from the saved ones, and this repository lacks those to say how. Bring the work here, or save again.';
    return {
      label,
      text: 'the files differ; the saved ones are not in this repository',
      blockers: [{ code: 'drift-unknown', message }],
    };
  }
  const unexpected = drift.filter(({ expected }) => !expected).map(({ path }) => quotePath(path));
  const weaker =
    ' (a weaker check: with no fingerprint only the status is compared, so a further edit can pass unseen)';
  return {
    label,
    text: (drift.length === 0 ? 'none' : plural(drift.length, 'file')) + (comparedBy === 'status' ? weaker : ''),
    items: drift.map(describeDrift),
    remark: drift.length > 0 || comparedBy === 'status',
    blockers: blockerIf(
      unexpected.length > 0,
      'working-tree-drift',
      `${someOf(unexpected)} changed since the save. Review that, then save again.`,
    ),
  };
}

function requiredFiles({ root, requiredFiles, missingFiles, renamedFiles }: Facts): Finding {
  const label = 'Required files';
  if (requiredFiles.length === 0) return { label, text: 'none' };
  if (root === null) return { label, text: 'not checked', remark: true };
  return {
    label,
    text: missingFiles.length > 0 ? `${missingFiles.length} of ${requiredFiles.length} missing` : 'present',
    items: requiredFiles.map((path) => `${missingFiles.includes(path) ? 'missing ' : ''}${quotePath(path)}`),
    blockers: missingBlockers({ missingFiles, renamedFiles }),
  };
}

function lintFinding(label: string, fine: string, problems: LocatedProblem[], blocker: Blocker): Finding {
  if (problems.length === 0) return { label, text: fine };
  return { label, text: 'failed', items: problems.map(describeProblem), blockers: [blocker] };
}

function lintFindings({ document, problems }: Facts): Finding[] {
  const faults = problems.filter((problem) => isError(problem) && problem.code !== 'path-mismatch');
  const others = faults.filter((fault) => !isSecret(fault) && !isOfDetails(fault));
  return [
    lintFinding('Detail files', document.details.length > 0 ? 'present' : 'none', faults.filter(isOfDetails), {
      code: 'detail-file-missing',
      message: 'A cited detail file cannot be read. Bring it here, or save again.',
    }),
    lintFinding('Redaction', 'no secrets found', faults.filter(isSecret), {
      code: 'redaction-check-failed',
      message: 'The handoff holds a secret. Redact it.',
    }),
    lintFinding('Savepoint validation', 'passed', others, {
      code: 'savepoint-validation-failed',
      message: 'The file breaks the format. Correct it, or save again.',
    }),
  ];
}

function validation({ standing, document }: Facts): Finding {
  const { status, evidence, stale, checks, unrecordedFailures: failures } = standing;
  const { reason } = projectValidation(document);
  const ran = !status.startsWith('not-run');
  const seen = (kind: string) =>
    [...new Set(checks.flatMap((check) => (check.evidence === kind && check.where) || []))].join(' and ');
  const elsewhere = seen('claimed') && `claimed: observed ${seen('claimed')} in another clone, not here`;
  const source = evidence === 'observed' ? `observed ${seen('observed')}`.trim() : elsewhere || 'claimed, not observed';
  const age = stale && failures.length === 0 ? '; stale, as the files have changed since' : '';
  return {
    label: 'Project validation',
    text: STATUS_WORDS[status] + (ran ? ` (${source})${age}` : ''),
    items: [
      ...checks.map((check) => `${check.result} (${check.evidence}): ${check.command}`),
      ...(reason && failures.length === 0 ? [`reason: ${unescapeCheck(document, reason)}`] : []),
      ...failures.map((command) => `failed on the files as they are now (observed): ${command}`),
    ],
    remark: stale || evidence === 'claimed' || status !== 'passed',
    blockers: blockerIf(
      failures.length > 0,
      'validation-failed-blocking',
      `${someOf(failures.map((command) => `\`${command}\``))} failed on these files. Fix it and run it again.`,
    ),
  };
}

export const findings = (facts: Facts): Finding[] =>
  [loaded, drafting, gitRoot, branch, head, workingTree, requiredFiles, lintFindings, validation].flatMap((find) =>
    find(facts),
  );

/** What stands in the way and has no line of its own: what the file says of itself, and conflicts. */
export function furtherBlockers({ document, saved, scan, openQuestions, missingFiles }: Facts): Blocker[] {
  const standing = [...conflictBlockers(scan ? listChanges(scan, []) : []), ...stillOpen(openQuestions)];
  if (claimsReady(document)) return standing;
  const codes = markerCodes(document);
  const sentences = blockerSentences(document, saved);
  // These two are told as they are now. Once they are settled, only the marker is out of date.
  const toldAfresh = new Map([
    [OPEN_QUESTION, openQuestions !== ''],
    ['required-file-missing', missingFiles.length > 0],
  ]);
  const recorded = (code: string): Blocker[] => {
    if (!toldAfresh.has(code)) return [recallBlocker(code, `Saved as not ready: ${sentences.get(code) ?? code}`)];
    const message = 'This is settled, but the marker still says not ready.';
    return toldAfresh.get(code) ? [] : [{ code, message, next: [{ action: 'refresh' }] }];
  };
  return [...standing, ...(codes.length > 0 ? codes : ['not-resume-ready']).flatMap(recorded)];
}
