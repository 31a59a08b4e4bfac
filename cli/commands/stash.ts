import { Option, type Command } from 'commander';
import { stash } from '../../core/recording/stash';
import { repoOf } from '../input';
import { respond, warn } from '../output';
import { describeStashed, stashedWarnings } from '../reports/stash';

interface Flags {
  session?: string;
  sessionFile?: string;
  branch?: string;
  message?: string;
}

export function register(program: Command): void {
  program
    .command('stash')
    .description("save a Session's new events as a Point")
    .option('--session <id>', 'the Session (default: the calling one, else the newest here)')
    .addOption(new Option('--session-file <file>', "an agent's transcript, or any JSON Lines").conflicts('session'))
    .option('--branch <name>', 'put the Session on this branch')
    .option('-m, --message <title>', "the Point's title (default: the first new prompt)")
    .action(async ({ message, ...flags }: Flags, command: Command) => {
      const saved = await stash(await repoOf(command), { ...flags, title: message });
      stashedWarnings(saved).forEach(warn);
      respond(command, saved, describeStashed);
    });
}
