import * as z from 'zod';
import { createCheckpoint } from '../../../core/checkpoints/create';
import { listWithRemoved } from '../../../core/checkpoints/find';
import { changesNothing, isIdle, type RestorePlan } from '../../../core/checkpoints/restore/model';
import { planRestore } from '../../../core/checkpoints/restore/plan';
import type { Repo } from '../../../core/git/repo';
import { planRevert } from '../../../core/history/revert';
import { commitMilestone } from '../../../core/milestones/commit/milestone';
import { CairnError } from '../../../core/platform/errors';
import { shortHash } from '../../../core/platform/hash';
import { underWayWarnings } from '../../../core/recording/under-way';
import { restoreFiles } from '../../../core/recording/restore-files';
import { applyRewind, planRewind } from '../../../core/workflows/resume';
import { applyUndo, planUndo } from '../../../core/workflows/undo';
import { checkpointRows, describeCreatedCheckpoint } from '../../reports/checkpoints';
import { describeCommitted } from '../../reports/milestone';
import { describeResumed, revertTitle, rewindTitle } from '../../reports/points';
import { describePlan, describeRestored, restoreTitle, resumeLines, undoTitle } from '../../restore';
import { fittingLines, page, pastTheEnd } from '../paging';
import { defineTool, OFFSET, optionalFlag, optionalText, SESSION } from '../tool';

/** The arguments that every tool which restores files has. */
const CONFIRMATION = {
  confirm: optionalText('The token from the preview, once the user agrees to it. Leave it out to get the preview.'),
  offset: OFFSET,
};

export const checkpointCreate = defineTool({
  name: 'checkpoint_create',
  title: 'Create a Checkpoint',
  description:
    'Saves the files as they are, untracked ones and staging too, so that `checkpoint_restore` can bring them back. ' +
    'Call it before a risky change. It changes no file and makes no commit. Files that Git ignores are not saved.',
  effect: 'records',
  input: { description: optionalText('What this moment is, in a few words.') },
  async run(repo, { description }) {
    const { checkpoint, skipped } = await createCheckpoint(repo, { kind: 'manual', description });
    return describeCreatedCheckpoint({ ...checkpoint, skipped });
  },
});

export const checkpointList = defineTool({
  name: 'checkpoint_list',
  title: 'List Checkpoints',
  description:
    "Lists this worktree's Checkpoints, newest first: number, id, kind, age and description. `auto` ones were taken " +
    'around turns, and `safety` ones just before a restore. Those of removed worktrees come last, and go by id.',
  effect: 'reads',
  input: { limit: z.int().min(1).max(200).default(20).describe('The most to list.'), offset: OFFSET },
  async run(repo, { limit, offset }) {
    const all = await listWithRemoved(repo, offset + limit + 1);
    if (all.length === 0) return 'No Checkpoints yet. `checkpoint_create` makes one.';
    if (offset >= all.length) throw pastTheEnd(offset, all.length);
    const rows = fittingLines(checkpointRows(all.slice(offset, offset + limit)));
    const next = offset + rows.length;
    return next < all.length ? [...rows, `[There are older ones. Call again with offset: ${next}.]`] : rows;
  },
});

export const checkpointRestore = defineTool({
  name: 'checkpoint_restore',
  title: 'Restore a Checkpoint',
  description:
    'Brings back the files of a Checkpoint, overwriting later edits and deleting files made since. Only when the user ' +
    'asks for it. It takes two calls: the first changes nothing, and gives a preview to show the user and a token; ' +
    'the second, with the same arguments and that token as `confirm`, does exactly what was previewed. What it ' +
    'replaces is saved first, so `undo` can take it back. HEAD never moves.',
  effect: 'changes-files',
  input: {
    checkpoint: z
      .union([z.string(), z.int()])
      .optional()
      .describe('Its number or id. By default "latest": the newest that differs from the files now.'),
    paths: z.array(z.string()).min(1).optional().describe("Only these files and folders, from the repository's root."),
    staged: optionalFlag('Restore what was staged too.'),
    undo: optionalFlag('Take back the last restore instead. Give no checkpoint, paths or staged with it.'),
    ...CONFIRMATION,
  },
  async run(repo, { checkpoint, paths, staged, undo, ...confirmation }) {
    if (!undo) {
      const plan = await planRestore(repo, String(checkpoint ?? 'latest'), { paths, staged });
      return previewOrRestore(repo, plan, restoreTitle(plan), confirmation);
    }
    if (checkpoint !== undefined || paths !== undefined || staged) {
      throw new CairnError('invalid-argument', '`undo` takes back the whole of the last restore.', {
        hint: 'Call again without `checkpoint`, `paths` and `staged`, or without `undo`.',
      });
    }
    const plan = await planUndo(repo);
    const title = undoTitle(plan);
    const carryOut = async () => [...describeRestored(await applyUndo(repo, plan), title, UNDO), ...resumeLines(plan)];
    return previewOrRestore(repo, plan, title, confirmation, isIdle(plan) ? undefined : carryOut);
  },
});

export const rewind = defineTool({
  name: 'rewind',
  title: 'Go back to a Point',
  description:
    "Brings back a Point's files, overwriting later edits, and continues from it on a new Point branch. Only when " +
    'the user asks for it. It takes two calls: the first changes nothing, and gives a preview to show the user and a ' +
    'token; the second passes that token as `confirm`. What it replaces is saved first. HEAD never moves.',
  effect: 'changes-files',
  input: {
    point: z.string().describe('A Point id, a Point branch or REMOTE/BRANCH.'),
    branch: z.string().describe('The new Point branch.'),
    session: SESSION,
    ...CONFIRMATION,
  },
  async run(repo, { point, branch, session, ...confirmation }) {
    const plan = await planRewind(repo, point, branch);
    const title = rewindTitle(plan);
    return previewOrRestore(repo, plan.restore, title, confirmation, async () => {
      const result = await applyRewind(repo, plan, { session });
      return [...describeRestored(result, title, UNDO), describeResumed({ ...result, tips: [plan.point] }, '`branch`')];
    });
  },
});

export const revert = defineTool({
  name: 'revert',
  title: 'Revert one turn',
  description:
    'Takes back what one turn did to the files, and keeps every later edit. On a conflict it changes nothing, ' +
    'unless `merge` is set. Only when the user asks for it. It takes two calls: the first gives a preview to show the user and a token; the ' +
    'second, with that token as `confirm`, does exactly what was previewed.',
  effect: 'changes-files',
  input: {
    point: z.string().describe("The id of the turn's Point, as `why` or `search` gives it."),
    paths: z.array(z.string()).min(1).optional().describe("Only these files and folders, from the repository's root."),
    merge: optionalFlag('Write conflict markers into text files that conflict, for you to resolve.'),
    ...CONFIRMATION,
  },
  async run(repo, { point, paths, merge, ...confirmation }) {
    const plan = await planRevert({ ...repo, cwd: repo.root }, point, { paths, merge });
    return [...plan.warnings, ...(await previewOrRestore(repo, plan, revertTitle(plan), confirmation))];
  },
});

export const milestoneCommit = defineTool({
  name: 'milestone_commit',
  title: 'Commit this turn as a milestone',
  description:
    "Commits this turn's changes to the user's branch, with their commit hooks, if every milestone gate passes. " +
    'Call it only when the work is one coherent piece, finished and validated. A refusal lists every blocker: ' +
    'mend those that are faults in your work, and report the rest to the user. It never pushes.',
  effect: 'changes-files',
  input: {
    message: z.string().describe('The commit message: a short subject, and a body if it helps.'),
    session: SESSION,
  },
  async run(repo, input) {
    const made = await commitMilestone(repo, { ...input, by: 'agent' });
    return [...describeCommitted(made), ...made.warnings];
  },
});

const UNDO = '`checkpoint_restore` with `undo: true`';

/**
 * Previews a plan, or carries it out if `confirm` is the token of a preview of this very plan.
 * `carryOut` is for an operation that does more than restore.
 */
async function previewOrRestore(
  repo: Repo,
  plan: RestorePlan,
  title: string,
  { confirm, offset }: { confirm?: string; offset: number },
  carryOut?: () => Promise<string[]>,
): Promise<string[]> {
  const token = tokenOf(repo, plan);
  if (confirm === undefined) {
    const preview = await page([describePlan(plan, title).join('\n')], offset);
    const next = `Nothing has changed yet. If the user agrees, call again with the same arguments and confirm: "${token}".`;
    if (changesNothing(plan)) return carryOut ? [preview, next] : [preview];
    return [preview, ...(await underWayWarnings(repo)), next];
  }
  if (confirm !== token) {
    throw new CairnError(
      'stale-plan',
      "Nothing was restored: the files or the arguments changed after the preview, or this is not a preview's token.",
      { next: { action: 'preview-again' } },
    );
  }
  return carryOut ? carryOut() : describeRestored(await restoreFiles(repo, plan), title, UNDO);
}

/** A step names a file's content now and afterwards, so an edit to any file that would be replaced changes the token. */
function tokenOf(repo: Repo, { request, steps, indexSteps }: RestorePlan): string {
  const facts = JSON.stringify([repo.root, request.source.tree, steps, indexSteps, request.resumes]);
  return shortHash(facts);
}
