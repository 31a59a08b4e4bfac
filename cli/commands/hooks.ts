import { Argument, type Command } from 'commander';
import { text } from 'node:stream/consumers';
import { GIT_HOOKS, type GitHook } from '../../core/setup/git-hook-script';
import { installGitHooks, uninstallGitHooks } from '../../core/setup/git-hooks';
import { onGitHook } from '../../core/workflows/hooks/git';
import { repoOf } from '../input';
import { thisInstallation } from '../installation';
import { respond } from '../output';

export function register(program: Command): void {
  const hooks = program.command('hooks').description('make a Point for each commit that a Session worked on');

  hooks
    .command('install')
    .description("add Cairn's lines to the post-commit and post-rewrite hooks")
    .option('--shared', 'do so even where the hooks folder is tracked or shared, as with Husky or core.hooksPath')
    .action(async (options: { shared?: boolean }, command: Command) => {
      const status = await installGitHooks(await repoOf(command), thisInstallation(), options);
      respond(
        command,
        status,
        ({ folder }) => `Installed in ${folder}. A commit that a Session worked on now gets a Point.`,
      );
    });

  hooks
    .command('uninstall')
    .description("take Cairn's lines out again")
    .action(async (_options: unknown, command: Command) => {
      respond(command, await uninstallGitHooks(await repoOf(command)), () => 'Commits no longer get Points.');
    });

  hooks
    .command('run', { hidden: true })
    .addArgument(new Argument('<hook>').choices(GIT_HOOKS))
    .action(async (hook: GitHook, _options: unknown, command: Command) => {
      await onGitHook(await repoOf(command), hook, await text(process.stdin));
    });
}
