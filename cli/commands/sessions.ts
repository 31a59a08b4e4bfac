import type { Command } from 'commander';
import { oneLine, timeAgo } from '../../core/platform/text';
import { listSessions, type ListedSession } from '../../core/recording/unsaved';
import { repoOf } from '../input';
import { respond, table, warn } from '../output';

export function register(program: Command): void {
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
