import { Option, type Command } from 'commander';
import { oneLine, timeAgo } from '../../core/platform/text';
import { stash } from '../../core/recording/stash';
import { listSessions, type ListedSession } from '../../core/recording/unsaved';
import { repoOf } from '../input';
import { respond, table, warn } from '../output';
import { describeStashed, stashedWarnings } from '../reports/saving';

export function addSessionsCommand(program: Command): void {
  program
    .command('sessions')
    .description("list the agents' Sessions in this worktree, newest first")
    .action(async (_options: unknown, command: Command) => {
      const { sessions, warnings } = await listSessions(await repoOf(command));
      for (const warning of warnings) warn(warning);
      respond(command, sessions, () =>
        sessions.length === 0 ? 'No Sessions in this worktree.' : table(sessions.map(row)),
      );
    });
}

function row({ agent, id, updatedAt, unsavedEvents, title }: ListedSession): string[] {
  const state = unsavedEvents === 0 ? 'nothing new' : `${unsavedEvents} unsaved`;
  return [agent, oneLine(id), timeAgo(updatedAt), state, oneLine(title, 60)];
}

interface Flags {
  session?: string;
  sessionFile?: string;
  branch?: string;
  message?: string;
}

export function addStashCommand(program: Command): void {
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
