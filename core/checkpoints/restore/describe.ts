import { firstFew, plural, quotePath } from '../../platform/text';
import type { ResumeChange } from '../model';
import { changesNothing, KEEP_REASONS, type RestorePlan } from './model';

type Outcome = Pick<
  RestorePlan,
  'written' | 'merged' | 'conflicted' | 'deleted' | 'edited' | 'kept' | 'staged' | 'headChanged'
>;

export const HEAD_CHANGED = 'HEAD has changed since then. It stays where it is.';
export const MERGED = 'later edits stay';
export const CONFLICTED = 'with conflict markers';
export const EDITED = 'edited since';

function replaced({ written, merged }: Outcome): string[] {
  const others = new Set(merged);
  return written.filter((path) => !others.has(path));
}

/** One line, such as `2 files written, 1 deleted`, or with `to be` for a preview. */
export function summarizeRestore(outcome: Outcome, tense: 'planned' | 'done'): string {
  const { merged = [], deleted, kept, staged } = outcome;
  const parts = Object.entries({ written: replaced(outcome), merged, deleted, restaged: staged, kept }).filter(
    ([, list]) => list.length > 0,
  );
  const counts = parts.map(
    ([verb, { length }], index) =>
      `${index === 0 ? plural(length, 'file') : length} ${tense === 'planned' ? 'to be ' : ''}${verb}`,
  );
  return [...(changesNothing(outcome) ? ['nothing to change'] : []), ...counts].join(', ');
}

/** What happens to each file, a line each, with at most `limit` of a kind. */
export function listRestore(outcome: Outcome, limit = Infinity): string[] {
  const { merged = [], deleted, kept, staged } = outcome;
  const [edited, conflicted] = [new Set(outcome.edited), new Set(outcome.conflicted)];
  // What would lose an edit comes first, so that a limit does not hide it.
  const marked = (paths: string[]) => [
    ...paths.filter((path) => edited.has(path)).map((path) => `${quotePath(path)} (${EDITED})`),
    ...paths.filter((path) => !edited.has(path)).map(quotePath),
  ];
  const groups = {
    write: marked(replaced(outcome)),
    merge: [
      ...[...conflicted].map((path) => `${quotePath(path)} (${CONFLICTED})`),
      ...merged.filter((path) => !conflicted.has(path)).map((path) => `${quotePath(path)} (${MERGED})`),
    ],
    delete: marked(deleted),
    restage: staged.map(quotePath),
    keep: kept.map(({ path, reason }) => `${quotePath(path)} (${KEEP_REASONS[reason]})`),
  };
  return Object.entries(groups).flatMap(([verb, paths]) =>
    firstFew(paths, limit).map((path) => `${verb.padEnd(7)} ${path}`),
  );
}

/** What an undo does to the resume of a rewind. */
export function describeResume({ session, before, after }: ResumeChange): string {
  const who = session ? 'The Session that was rewound' : 'The next Session';
  const on = (branch: string | null | undefined) => branch ?? 'no Point branch';
  return after
    ? `${who} continues on ${on(after.branch)} again.`
    : `${who} is no longer briefed with the history of ${on(before?.branch)}.`;
}
