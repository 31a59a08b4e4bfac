import type { Range } from '../format/lines';
import type { Problem, TextEdit } from '../lint/problem';
import { isMendedByRefresh } from '../lint/workspace';

/** Saving the Savepoint again, or bringing back the files that it saved. */
export type HostAction = 'refresh' | 'restore';

export interface QuickFix {
  title: string;
  /** The problems at the cursor that it mends. */
  problems: Problem[];
  /** Edits to the text, or work for the host. */
  action: TextEdit[] | HostAction;
}

const overlaps = (a: Range, b: Range): boolean => a.start <= b.end && b.start <= a.end;

/** The fixes for the problems in a range, each offered once. `restorable`: the repository has the Savepoint's Checkpoint. */
export function quickFixes(problems: readonly Problem[], range: Range, restorable = false): QuickFix[] {
  const here = problems.filter((problem) => overlaps(problem.range, range));
  const distinct = new Map<string, QuickFix>();
  for (const problem of here) {
    for (const each of [problem.fix, problem.otherFix].filter((fix) => fix !== undefined)) {
      const key = JSON.stringify(each);
      const fix = distinct.get(key) ?? { title: each.title, problems: [], action: each.edits };
      fix.problems.push(problem);
      distinct.set(key, fix);
    }
  }
  const fixes = [...distinct.values()];

  const secrets = problems.filter(({ code }) => code === 'secret');
  const secretsHere = here.filter(({ code }) => code === 'secret');
  if (secretsHere.length > 0 && secrets.length > 1) {
    const action = secrets.flatMap(({ fix }) => fix?.edits ?? []);
    fixes.push({ title: `Redact all ${secrets.length} secrets`, problems: secretsHere, action });
  }
  const outdated = here.filter(isMendedByRefresh);
  if (outdated.length > 0) fixes.push({ title: 'Refresh the Savepoint', problems: outdated, action: 'refresh' });
  const drift = restorable ? here.filter(({ code }) => code === 'drift') : [];
  if (drift.length > 0) fixes.push({ title: 'Restore the files as saved', problems: drift, action: 'restore' });
  return fixes;
}
