import { createCheckpoint } from '../core/checkpoints/create';
import { repoOf } from './input';
import { reportError, respond, type Invocation } from './output';
import { describeCreatedCheckpoint } from './reports/checkpoints';
import { withSandboxHint } from './sandbox';

const NO_OPTIONS = { optsWithGlobals: () => ({}) } as Invocation;

export async function create(words: string[], command = NO_OPTIONS): Promise<void> {
  try {
    const created = await createCheckpoint(await repoOf(command), { kind: 'manual', description: words.join(' ') });
    const { id, number, description } = created.checkpoint;
    respond(command, { id, number, description, skipped: created.skipped }, describeCreatedCheckpoint);
  } catch (error) {
    reportError(command, withSandboxHint(error, 'checkpoint create'));
  }
}
