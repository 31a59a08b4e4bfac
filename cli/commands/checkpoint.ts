import type { Command } from 'commander';
import type * as actions from '../checkpoint-actions';
import { create } from '../checkpoint-create';
import { wholeNumber } from '../input';

const NAME = 'its number, its id, or latest';

/** `create` runs often, so the other subcommands load only when asked for. */
const action =
  (name: keyof typeof actions) =>
  async (...args: unknown[]): Promise<void> =>
    (await import('../checkpoint-actions'))[name](args.at(-1) as Command);

export function addCheckpointCommand(program: Command): void {
  const checkpoint = program.command('checkpoint').description('save the files as they are, compare them, and go back');

  checkpoint
    .command('create')
    .description('save the working tree, untracked files and the index')
    .argument('[description...]', 'what this moment is')
    .action((words: string[], _options: unknown, command: Command) => create(words, command));

  checkpoint
    .command('list')
    .description("list this worktree's Checkpoints and claudekit's stashes, newest first")
    .option('-n, --limit <count>', 'list at most this many', wholeNumber)
    .option('--removed', 'list every Checkpoint of removed worktrees instead')
    .action(action('list'));

  checkpoint
    .command('show')
    .description('show what a Checkpoint holds')
    .argument('[checkpoint]', NAME, 'latest')
    .option('-p, --patch', 'also print its changes')
    .action(action('show'));

  checkpoint
    .command('diff')
    .description('print the changes from a Checkpoint to another, or to the files now')
    .usage('[options] [from] [to] [-- path...]')
    .argument('[names...]', `one or two Checkpoints (${NAME}), and paths after --`)
    .option('--name-status', 'list the files only')
    .action(action('diff'));

  checkpoint
    .command('restore')
    .description('bring back the files of a Checkpoint, after saving those that it replaces')
    .usage('[options] <checkpoint> [-- path...]')
    .argument('<checkpoint>', `${NAME}: the newest that differs from the files now`)
    .argument('[paths...]', 'restore only these files and folders')
    .option('--staged', 'restore the index too')
    .option('--dry-run', 'only say what would change')
    .option('-y, --yes', 'do not ask')
    .action(action('restore'));

  checkpoint
    .command('delete')
    .description('delete Checkpoints')
    .argument('<checkpoints...>', NAME)
    .option('-y, --yes', 'do not ask')
    .action(action('remove'));

  checkpoint
    .command('prune')
    .description('delete now the automatic and safety Checkpoints that retention no longer keeps')
    .option('--removed', 'delete every Checkpoint of removed worktrees instead, manual ones too')
    .option('--dry-run', 'only say what would go')
    .option('-y, --yes', 'do not ask; only --removed does')
    .action(action('prune'));
}
