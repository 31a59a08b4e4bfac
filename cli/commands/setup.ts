import { Option, type Command } from 'commander';
import { applySetup } from '../../core/setup/apply';
import { changeOf, describeSetup, diffOf } from '../../core/setup/describe';
import { isFailure, SCOPES, SETUP_AGENTS, type Scope, type SetupAgent } from '../../core/setup/model';
import { planSetup } from '../../core/setup/plan';
import { repoOf } from '../input';
import { thisInstallation } from '../installation';
import { respond, warn } from '../output';

interface Options {
  agent?: SetupAgent[];
  scope: Scope;
  apply?: boolean;
  remove?: boolean;
}

export function register(program: Command): void {
  program
    .command('setup')
    .description('connect coding agents: hooks, the skill, slash commands and the MCP server')
    .addOption(new Option('--agent <names...>', 'which agents (default: those installed)').choices(SETUP_AGENTS))
    .addOption(new Option('--scope <scope>', 'for you, or for this repository').choices(SCOPES).default('user'))
    .option('--apply', 'make the changes instead of showing them')
    .option('--remove', 'take out what set-up added')
    .action(async ({ agent: agents, scope, apply = false, remove }: Options, command: Command) => {
      const plan = await planSetup(scope === 'repo' ? await repoOf(command) : undefined, { agents, scope, remove });
      if (apply) await applySetup(plan, thisInstallation());
      // Not the files' whole text, which may hold credentials.
      const files = plan.files.map((file) => ({ path: file.path, change: changeOf(file), diff: diffOf(file) }));
      const { skipped, steps } = plan;
      respond(
        command,
        { agents: plan.agents, scope, remove: plan.remove, applied: apply, files, skipped, steps },
        () => [
          describeSetup(plan, apply),
          ...(apply || files.length === 0 ? [] : ['', 'Nothing was changed. Add --apply to go ahead.']),
        ],
      );
      const failures = skipped.filter(isFailure);
      if (failures.length === 0) return;
      for (const { path, reason } of failures) warn(`cairn: ${path} was left alone. ${reason}`);
      warn('Fix that, then run this again.');
      process.exitCode = 1;
    });
}
