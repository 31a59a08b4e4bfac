import type { Repo } from '../../git/repo';
import { oneLine } from '../../platform/text';
import { projectValidation, type SavepointDocument } from '../format/document';
import type { ValidationStatus } from '../format/validation';
import { observedChecks } from '../observed';
import { recallChecks, recallId } from '../recall';
import type { Witness } from '../record';
import { FINGERPRINT, FINGERPRINT_APART } from '../write/fields';
import { evidenceOf, sameCommand, type Check, type Evidence } from '../write/validation';
import { atSavedHead, type Comparison } from './compare';

/** How a Savepoint's validation stands for the files as they are now. */
export interface Standing {
  status: ValidationStatus;
  evidence: Evidence;
  /** Whether the files have changed since, and no run has given each result again. */
  stale: boolean;
  /** As the file lists them. */
  checks: Check[];
  /** Commands that Cairn saw fail on these files, which the Savepoint does not own up to. */
  unrecordedFailures: string[];
}

export function judgeValidation(
  repo: Repo | undefined,
  document: SavepointDocument,
  comparison: Comparison | undefined,
  witness: Witness | undefined,
): Standing {
  const { status } = projectValidation(document);
  const unchanged =
    comparison?.drift?.length === 0 && (comparison.method === 'content' || atSavedHead(document, comparison.scan));
  const saved = [recallId(document, FINGERPRINT), recallId(document, FINGERPRINT_APART)];
  const runsOn = (ids: (string | undefined)[]): Check[] => (repo ? observedChecks(repo, ids) : []);
  const [then, now] = [runsOn(saved), runsOn([comparison?.current, ...(unchanged ? saved : [])])];
  const among = (checks: Check[], { command, result }: Check): boolean =>
    checks.some((check) => check.result === result && sameCommand(check.command, command));

  // Anyone can type "observed". It counts in a file that is as this clone wrote it, or where a run bears it out.
  const checks = recallChecks(document).map((check): Check => {
    const run = [...now, ...then].find((each) => among([each], check));
    if (run) return { ...check, evidence: 'observed', where: run.where };
    if (check.evidence !== 'observed' || !witness) return { ...check, evidence: 'claimed' };
    return witness.here
      ? check
      : { ...check, evidence: 'claimed', where: `by ${oneLine(witness.author, 80) || 'its author'}` };
  });
  const excused = (run: Check): boolean =>
    status.startsWith('failed') &&
    (checks.length > 0 ? among(checks, run) : document.text.includes(`\`${run.command}\``));
  const unrecordedFailures = now
    .filter((run) => run.result === 'failed' && !excused(run))
    .map(({ command }) => command);
  if (unrecordedFailures.length > 0) {
    return { status: 'failed-blocking', evidence: 'observed', stale: !unchanged, checks, unrecordedFailures };
  }
  const repeated = checks.length > 0 && checks.every((check) => among(now, check));
  const borneOut =
    status === 'passed' ? checks.every(({ result }) => result === 'passed') : status.startsWith('failed');
  const evidence = borneOut ? evidenceOf(checks) : 'claimed';
  return { status, evidence, stale: !unchanged && !repeated, checks, unrecordedFailures };
}
