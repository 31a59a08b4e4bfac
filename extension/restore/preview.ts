import { CONFLICTED, EDITED, MERGED, summarizeRestore } from '../../core/checkpoints/restore/describe';
import { KEEP_REASONS, type RestorePlan, type Step } from '../../core/checkpoints/restore/model';
import type { ChangeKind } from '../../core/git/diff';
import { plural, quotePath } from '../../core/platform/text';
import type { Repository } from '../repositories/repositories';
import { CHANGE_ICONS, compareSides, WORKING_TREE } from '../revisions';
import { diffEntry, showPreview } from '../ui/preview';
import { entry, section, type Entry } from '../ui/questions';

export interface Wording {
  title: string;
  /** The row that agrees. */
  confirm: string;
  /** The name of the planned side in a diff. By default, that of what is restored. */
  outcome?: string;
  /** Rows to read before agreeing. */
  remarks?: Entry[];
}

interface Situation {
  /** There is nothing to agree to. */
  idle: boolean;
  /** The user agreed to an earlier plan, and the files changed before it was carried out. */
  outdated: boolean;
}

const EFFECTS: Record<ChangeKind, string> = { added: 'bring back', modified: 'overwrite', deleted: 'delete' };

const changeOf = ({ found, wanted }: Step): ChangeKind => (!wanted ? 'deleted' : found ? 'modified' : 'added');

/** Lists what will happen to each file. It stays open while the user looks at their diffs. True when they agree. */
export function previewRestore(
  repository: Repository,
  plan: RestorePlan,
  wording: Wording,
  { outdated, idle }: Situation,
): Promise<boolean> {
  const placeholder = outdated
    ? 'The files changed meanwhile, so nothing was done. This is the new plan.'
    : 'What is replaced goes into a Checkpoint first, so you can undo this.';
  return showPreview(wording.title, placeholder, (answer) => [
    idle
      ? entry('close', 'Close', summarizeRestore(plan, 'planned'), () => answer(false))
      : entry('discard', wording.confirm, summarizeRestore(plan, 'planned'), () => answer(true)),
    ...(wording.remarks ?? []),
    ...planEntries(repository, plan, wording.outcome),
  ]);
}

function headEntry({ request: { source }, gitBranch }: RestorePlan): Entry {
  const name = (branch: string | null) => branch ?? 'a detached HEAD';
  const label =
    source.branch === undefined || source.branch === gitBranch
      ? `${gitBranch ?? 'HEAD'} is at another commit now`
      : `These files are from ${name(source.branch)}, and you are on ${name(gitBranch)}`;
  return entry('git-branch', label, 'Your commits stay as they are');
}

function planEntries(repository: Repository, plan: RestorePlan, name = plan.request.source.name): Entry[] {
  const { request, steps, merged, conflicted, edited, kept, staged, headChanged } = plan;
  const changes = steps.map((step) => ({ path: step.path, change: changeOf(step) }));
  const source = { id: request.source.tree, name };
  const review = (some: typeof changes) => () => compareSides(repository, WORKING_TREE, source, some);
  const keepsEdits = new Set(merged);
  const getsMarkers = new Set(conflicted);
  const losesEdits = new Set(edited);
  const effect = ({ path, change }: (typeof changes)[number]) =>
    keepsEdits.has(path)
      ? `merge: ${getsMarkers.has(path) ? CONFLICTED : MERGED}`
      : `${EFFECTS[change]}${losesEdits.has(path) ? `: ${EDITED}` : ''}`;
  const files = (...kinds: ChangeKind[]) =>
    changes
      .filter(({ change }) => kinds.includes(change))
      .map((one) => diffEntry(CHANGE_ICONS[one.change], quotePath(one.path), effect(one), review([one])));
  return [
    ...(changes.length > 1
      ? [diffEntry('diff-multiple', 'Review the Changes', plural(changes.length, 'file'), review(changes))]
      : []),
    ...(headChanged ? [headEntry(plan)] : []),
    // The end of a long list is out of sight, so what can surprise comes first.
    ...section('To delete', files('deleted')),
    ...section(
      'To keep',
      kept.map(({ path, reason }) => entry('lock', quotePath(path), KEEP_REASONS[reason])),
    ),
    ...section('To write', files('added', 'modified')),
    ...section(
      'To restage',
      staged.map((path) => entry('git-commit', quotePath(path), '')),
    ),
  ];
}
