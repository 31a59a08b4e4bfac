import type { Command } from 'commander';
import { folderOf } from '../input';

export function register(program: Command): void {
  program
    .command('mcp')
    .description("serve Cairn's tools to an agent, by the Model Context Protocol on standard input and output")
    .action(async (_options: unknown, command: Command) => {
      // Help loads every command, and should not pay for the SDK.
      const { serve } = await import('../mcp/server');
      await serve(command.optsWithGlobals<{ repo?: string }>().repo === undefined ? undefined : folderOf(command));
    });
}
