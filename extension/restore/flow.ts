import { summarizeRestore } from '../../core/checkpoints/restore/describe';
import {
  changesNothing,
  KEEP_REASONS,
  type RestorePlan,
  type RestoreResult,
} from '../../core/checkpoints/restore/model';
import { hasCode } from '../../core/platform/errors';
import { quotePath } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { withStatus } from '../ui/commands';
import { type Action, notify, SHOW_LOG } from '../ui/notifications';
import { previewRestore } from './preview';
import { askToSave, unsavedWithin } from './unsaved';

export interface RestoreJob<Plan extends RestorePlan> {
  /** Called again whenever the files change before the plan is carried out. */
  plan(): Promise<Plan>;
  /** The preview's title, its confirming row, and the start of the result's message. */
  words(plan: Plan): { title: string; confirm: string; done: string };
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
    if (changesNothing(plan) && plan.kept.length === 0) {
      notify('info', `Nothing to change: the files on disk already match ${plan.request.source.name}.`);
      return undefined;
    }
    if (!(await previewRestore(repository, plan, { ...words, outdated }))) return undefined;

    // The preview does not lock the editors, and an agent may be writing too.
    const result = unsettled(plan).length === 0 ? await applyUnlessStale(cairn, repository, plan) : undefined;
    if (result) {
      announce(cairn, repository, words.done, result);
      return result;
    }
    outdated = true;
  }
}

async function applyUnlessStale({ core }: Cairn, { root }: Repository, plan: RestorePlan) {
  try {
    return await withStatus('Restoring files', () => core.call('applyRestore', root, plan));
  } catch (error) {
    if (hasCode(error, 'stale-plan')) return undefined;
    throw error;
  }
}

function announce({ log }: Cairn, repository: Repository, done: string, result: RestoreResult): void {
  for (const { path, reason } of result.kept) log.warn(`Kept ${quotePath(path)} (${KEEP_REASONS[reason]})`);
  const undo: Action = ['Undo', 'cairn.undoRestore', { repository, safety: result.safety }];
  const message = `${done}: ${summarizeRestore(result, 'done')}.`;
  // The preview showed every other file that was kept.
  if (result.kept.some(({ reason }) => reason === 'changed')) notify('warning', message, undo, SHOW_LOG);
  else notify('info', message, undo);
}
