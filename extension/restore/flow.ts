import { within } from '../../core/checkpoints/paths';
import { describeResume, summarizeRestore } from '../../core/checkpoints/restore/describe';
import {
  changesNothing,
  isIdle,
  KEEP_REASONS,
  type RestorePlan,
  type RestoreRequest,
  type RestoreResult,
} from '../../core/checkpoints/restore/model';
import type { UndoPlan } from '../../core/checkpoints/restore/plan';
import { hasCode } from '../../core/platform/errors';
import { quotePath, someOf } from '../../core/platform/text';
import { SAVEPOINT_FOLDER } from '../../core/savepoints/format/fields';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { fileUri, relativePath, type Repository } from '../repositories/repositories';
import { offerToSave, unsavedFiles } from '../repositories/unsaved';
import { refusal, SHOW_LOG, type Button } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';
import { entry } from '../ui/questions';
import { shortTime } from '../ui/text';
import { previewRestore, type Wording } from './preview';

export interface RestoreJob<Plan extends RestorePlan> {
  /** Called again whenever the files change before the plan is carried out. */
  plan(): Promise<Plan>;
  /** For a job that does more than restore, and so is worth doing even if no file changes. */
  apply?(plan: Plan): Promise<RestoreResult>;
  /** Where such a job can have nothing to do either. */
  isIdle?(plan: Plan): boolean;
  words(plan: Plan): Words;
}

interface Words extends Wording {
  /** The start of the result's message. */
  done: string;
  /** The message when no file would change. */
  nothing?: string;
  /** Offered with the result. */
  next?: Button;
}

/** Previews a plan, carries it out if the user agrees, and offers Undo. Undefined when nothing was changed. */
export async function runRestore<Plan extends RestorePlan>(
  cairn: Cairn,
  repository: Repository,
  job: RestoreJob<Plan>,
): Promise<RestoreResult | undefined> {
  const leftUnsaved = new Set<string>();
  const unsettled = (plan: Plan) => unsavedWithin(repository, plan.request).filter((path) => !leftUnsaved.has(path));
  for (let outdated = false; ;) {
    const plan = await withStatus('Comparing the files', () => job.plan());
    const words = job.words(plan);

    const unsaved = unsettled(plan);
    if (unsaved.length > 0) {
      const left = await askToSave(repository, unsaved);
      if (!left) return undefined;
      for (const path of left) leftUnsaved.add(path);
      continue;
    }
    const idle = job.isIdle?.(plan) ?? (changesNothing(plan) && !job.apply);
    if (idle && plan.kept.length === 0) {
      notify(
        'info',
        words.nothing ?? `Nothing to change: the files on disk already match ${plan.request.source.name}.`,
      );
      return undefined;
    }
    const title = cairn.repositories.title(words.title, repository.root);
    const warnings = changesNothing(plan) ? [] : await cairn.core.call('underWayWarnings', repository.root);
    const remarks = [...warnings.map((warning) => entry('warning', warning, '')), ...(words.remarks ?? [])];
    if (!(await previewRestore(repository, plan, { ...words, title, remarks }, { outdated, idle }))) return undefined;

    // The preview does not lock the editors, and an agent may be writing too.
    const result =
      unsettled(plan).length === 0
        ? await applyUnlessStale(() => job.apply?.(plan) ?? cairn.core.call('restoreFiles', repository.root, plan))
        : undefined;
    if (result) {
      announce(cairn, repository, words, result);
      return result;
    }
    outdated = true;
  }
}

async function applyUnlessStale(apply: () => Promise<RestoreResult>) {
  try {
    return await withStatus('Restoring files', apply);
  } catch (error) {
    if (hasCode(error, 'stale-plan')) return undefined;
    throw error;
  }
}

function announce({ log }: Cairn, repository: Repository, { done, next }: Words, result: RestoreResult): void {
  for (const { path, reason } of result.kept) log.warn(`Kept ${quotePath(path)} (${KEEP_REASONS[reason]})`);
  const undo: Button = ['Undo', 'cairn.undoRestore', { repository, safety: result.safety }];
  const actions = [...(next ? [next] : []), ...(changesNothing(result) ? [] : [undo])];
  const conflicts = result.conflicted?.length
    ? ` Resolve the conflicts in ${someOf(result.conflicted.map(quotePath))}.`
    : '';
  const message = `${done}: ${summarizeRestore(result, 'done')}.${conflicts}`;
  // The preview showed every other file that was kept.
  if (result.kept.some(({ reason }) => reason === 'changed')) notify('warning', message, ...actions, SHOW_LOG);
  else notify('info', message, ...actions);
}

const neverRestored = within([SAVEPOINT_FOLDER]);

/**
 * The edited files that a restore is about, not only those in its plan: one that matches on disk would still show other
 * text afterwards. Untitled editors have no file, so a restore leaves them as they are.
 */
function unsavedWithin(repository: Repository, { exactly, paths }: RestoreRequest): string[] {
  const covered = within(exactly?.files ?? paths ?? ['']);
  return unsavedFiles(repository)
    .map((uri) => relativePath(repository, uri))
    .filter((path) => covered(path) && !neverRestored(path));
}

/** Gives the paths left unsaved, or undefined on Cancel. */
const askToSave = (repository: Repository, paths: string[]): Promise<string[] | undefined> =>
  offerToSave(
    repository,
    paths.map((path) => fileUri(repository, path)),
    'Saved edits are put in a Checkpoint before any file changes, so Undo brings them back. Unsaved edits stay in their editors.',
  );

/** A notification can be answered much later, so its Undo names the restore that it is about. */
type UndoTarget = Target | { repository: Repository; safety: string };

export async function undoRestore(cairn: Cairn, target: UndoTarget): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  let safety = target && 'safety' in target ? target.safety : undefined;
  await runRestore<UndoPlan>(cairn, repository, {
    async plan() {
      const plan = await cairn.core.call('planUndo', repository.root);
      safety ??= plan.undoes.id;
      if (plan.undoes.id === safety) return plan;
      throw refusal(
        repository.root,
        'not-last-restore',
        'That is no longer the last restore, so nothing was undone.',
        { action: 'list-checkpoints' },
        'The Checkpoints view has the files from before each restore.',
      );
    },
    apply: (plan) => cairn.core.call('applyUndo', repository.root, plan),
    isIdle,
    words: ({ undoes, request }) => ({
      title: `Undo: back to ${undoes.description.replace(/^Before/, 'before')} (${shortTime(undoes.createdAt)})`,
      confirm: 'Undo',
      done: 'Undone',
      remarks: request.resumes?.map((change) => entry('git-branch', describeResume(change), '')),
    }),
  });
}
