import * as z from 'zod';
import { planRestore, planUndo } from '../../../core/checkpoints/restore/plan';
import { CairnError } from '../../../core/platform/errors';
import { restoreTitle, undoTitle } from '../../restore';
import { CONFIRMATION, previewOrRestore } from '../restore';
import { defineTool, optionalFlag } from '../tool';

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
    return previewOrRestore(repo, plan, undoTitle(plan), confirmation);
  },
});
