import { Argument, Option, type Command } from 'commander';
import { text } from 'node:stream/consumers';
import type { Agent } from '../../core/agents/session';
import { repoAt, type Repo } from '../../core/git/repo';
import { onGitHook } from '../../core/history/commit-points';
import { toCairnError } from '../../core/platform/errors';
import { followGitBranch } from '../../core/points/current';
import { GIT_HOOKS, installGitHooks, uninstallGitHooks, type GitHook } from '../../core/setup/git-hooks';
import { applySetup, changeOf, describeSetup, diffOf, planSetup } from '../../core/setup/plan';
import { isFailure, SCOPES, SETUP_AGENTS, type Scope, type SetupPlan } from '../../core/setup/settings';
import { confirm, folderOf, repoOf } from '../input';
import { thisInstallation } from '../installation';
import { respond, wantsJson, warn } from '../output';

interface Options {
  agent?: Agent[];
  scope: Scope;
  apply?: boolean;
  remove?: boolean;
  followGitBranch?: boolean;
}

export function addSetupCommand(program: Command): void {
  program
    .command('setup')
    .description('connect coding agents: hooks, the skill, slash commands and the MCP server')
    .addOption(new Option('--agent <names...>', 'which agents (default: those installed)').choices(SETUP_AGENTS))
    .addOption(new Option('--scope <scope>', 'for you, or for this repository').choices(SCOPES).default('user'))
    .option('--apply', 'make the changes without asking')
    .addOption(
      new Option('--follow-git-branch', 'give each Git branch of this repository a Point branch of its own').conflicts(
        'remove',
      ),
    )
    .option('--remove', 'take out what set-up added')
    .action(async ({ agent: agents, scope, apply = false, remove, ...options }: Options, command: Command) => {
      const repo = scope === 'repo' || options.followGitBranch ? await repoOf(command) : undefined;
      const plan = await planSetup(scope === 'repo' ? repo : undefined, { agents, scope, remove });
      if (!apply && process.stdin.isTTY && process.stderr.isTTY && !wantsJson(command)) {
        const { walkThrough } = await import('../welcome');
        await walkThrough(plan, repo ?? (await repoIfSound(command)), options);
        reportSkipped(plan);
        return;
      }
      if (apply) await applySetup(plan, thisInstallation());
      if (apply && repo && options.followGitBranch) await followGitBranch(repo);
      // Not the files' whole text, which may hold credentials.
      const files = plan.files.map((file) => ({ path: file.path, change: changeOf(file), diff: diffOf(file) }));
      const { skipped, steps } = plan;
      respond(
        command,
        { agents: plan.agents, scope, remove: plan.remove, applied: apply, files, skipped, steps },
        () => [
          describeSetup(plan, apply ? 'applied' : 'preview'),
          ...(options.followGitBranch
            ? [`Context ${apply ? 'now follows' : 'would follow'} the Git branch in this repository.`]
            : []),
          ...(apply || files.length === 0 ? [] : ['', 'Nothing was changed. Add --apply to go ahead.']),
        ],
      );
      reportSkipped(plan);
    });
}

/** A repository that Git refuses to open is no reason to leave the user's own settings as they are. */
const repoIfSound = (command: Command): Promise<Repo | undefined> =>
  repoAt(folderOf(command)).catch((error: unknown) => {
    warn(`This repository is left alone. ${toCairnError(error).message}`);
    return undefined;
  });

function reportSkipped({ skipped }: SetupPlan): void {
  const failures = skipped.filter(isFailure);
  if (failures.length === 0) return;
  for (const { path, reason } of failures) warn(`cairn: ${path} was left alone. ${reason}`);
  warn('Fix that, then run this again.');
  process.exitCode = 1;
}

export function addUninstallCommand(program: Command): void {
  program
    .command('uninstall')
    .description('disconnect every agent and Git hook, so that no repository records anything')
    .option('--delete-history', "also delete this repository's Points, Checkpoints, state and Savepoints")
    .option('--dry-run', 'only show what would go')
    .option('-y, --yes', 'do not ask')
    .action(async ({ deleteHistory, dryRun }: { deleteHistory?: boolean; dryRun?: boolean }, command: Command) => {
      const { applyUninstall, describeUninstall, planUninstall } = await import('../../core/workflows/uninstall');
      const repo = await (deleteHistory ? repoOf(command) : repoIfSound(command));
      const plan = await planUninstall(repo, { deleteHistory });
      const { removed, kept } = plan;
      if (dryRun || removed.length === 0) {
        respond(command, { removed, kept }, describeUninstall);
        return;
      }
      const question = deleteHistory
        ? 'Remove all this? Uncommitted work that only a Checkpoint holds is lost.'
        : 'Disconnect Cairn?';
      await confirm(command, describeUninstall(plan), question);
      await applyUninstall(repo, plan, thisInstallation());
      respond(command, { removed, kept }, () => [
        ...(command.opts<{ yes?: boolean }>().yes ? [describeUninstall(plan, true), ''] : []),
        'No repository records anything now. Restart any agent that is running, then remove the extension or package.',
      ]);
      if (plan.incomplete) process.exitCode = 1;
    });
}

export function addHooksCommand(program: Command): void {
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

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description("serve Cairn's tools to an agent, by the Model Context Protocol on standard input and output")
    .action(async (_options: unknown, command: Command) => {
      // Help loads every command, and should not pay for the SDK.
      const { serve } = await import('../mcp/server');
      await serve(command.optsWithGlobals<{ repo?: string }>().repo === undefined ? undefined : folderOf(command));
    });
}
