import * as vscode from 'vscode';
import { HEAD_CHANGED, MERGED, summarizeRestore } from '../../core/checkpoints/restore/describe';
import { KEEP_REASONS, type RestorePlan, type Step } from '../../core/checkpoints/restore/model';
import type { ChangeKind } from '../../core/git/diff';
import { plural, quotePath } from '../../core/platform/text';
import type { Repository } from '../repositories/repositories';
import { CHANGE_ICONS, compareSides, WORKING_TREE } from '../revisions';
import { entry, section, type Entry } from '../ui/questions';
import { literal } from '../ui/text';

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
  const picker = vscode.window.createQuickPick<Entry>();
  picker.title = literal(wording.title);
  picker.placeholder = outdated
    ? 'The files changed meanwhile, so nothing was done. This is the new plan.'
    : 'What is replaced goes into a Checkpoint first, so you can undo this.';
  picker.ignoreFocusOut = true;
  return new Promise<boolean>((resolve, reject) => {
    picker.items = [
      idle
        ? entry('close', 'Close', summarizeRestore(plan, 'planned'), () => resolve(false))
        : entry('discard', wording.confirm, summarizeRestore(plan, 'planned'), () => resolve(true)),
      ...(wording.remarks ?? []),
      ...planEntries(repository, plan, wording.outcome),
    ];
    picker.onDidAccept(() => Promise.resolve(picker.selectedItems[0]?.choose?.()).catch(reject));
    picker.onDidHide(() => resolve(false));
    picker.show();
  }).finally(() => picker.dispose());
}

function planEntries(
  repository: Repository,
  { request, steps, merged, kept, staged, headChanged }: RestorePlan,
  name = request.source.name,
): Entry[] {
  const changes = steps.map((step) => ({ path: step.path, change: changeOf(step) }));
  const source = { id: request.source.tree, name };
  const review = (some: typeof changes) => () => compareSides(repository, WORKING_TREE, source, some);
  const keepsEdits = new Set(merged);
  const effect = ({ path, change }: (typeof changes)[number]) =>
    keepsEdits.has(path) ? `merge: ${MERGED}` : EFFECTS[change];
  const files = (...kinds: ChangeKind[]) =>
    changes
      .filter(({ change }) => kinds.includes(change))
      .map((one) => entry(CHANGE_ICONS[one.change], quotePath(one.path), effect(one), review([one])));
  return [
    ...(changes.length > 1
      ? [entry('diff-multiple', 'Review the Changes', plural(changes.length, 'file'), review(changes))]
      : []),
    ...(headChanged ? [entry('info', HEAD_CHANGED, '')] : []),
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
