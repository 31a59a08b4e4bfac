import { createCheckpoint } from '../../../core/checkpoints/create';
import { describeCreatedCheckpoint } from '../../reports/checkpoint';
import { defineTool, optionalText } from '../tool';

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
