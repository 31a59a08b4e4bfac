import type { Command } from 'commander';
import { describeFetch } from '../../core/sharing/describe';
import { fetchPoints } from '../../core/sharing/fetch';
import { remoteConnection } from '../connection';
import { repoOf } from '../input';
import { respond } from '../output';

export function register(program: Command): void {
  program
    .command('fetch')
    .description("get a remote's Points and published files, and create or fast-forward the local branches")
    .option('--remote <name>', 'a Git remote (default: the last one used, else origin)')
    .option('--join', 'join each branch that has diverged, so that it continues from both sides')
    .action(async (options: { remote?: string; join?: boolean }, command: Command) => {
      const result = await fetchPoints(await repoOf(command), { ...options, ...remoteConnection() });
      respond(command, result, describeFetch);
    });
}
