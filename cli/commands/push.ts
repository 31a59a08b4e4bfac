import type { Command } from 'commander';
import { describePush } from '../../core/sharing/describe';
import { applyPush, needsConsent, planPush, refuseSecrets, sendsNothing } from '../../core/sharing/push';
import { remoteConnection } from '../connection';
import { confirm, repoOf } from '../input';
import { respond } from '../output';

interface Options {
  remote?: string;
  withFiles?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  verify: boolean;
}

export function register(program: Command): void {
  program
    .command('push')
    .description('send a Point branch to a remote, after showing what will go')
    .argument('[branch]', 'the Point branch (default: master)')
    .option('--remote <name>', 'a Git remote (default: the last one used, else origin)')
    .option('--with-files', "also publish the newest Point's uncommitted files, and the commits under them")
    .option('--dry-run', 'only say what would be sent')
    .option('--no-verify', 'skip the pre-push hook')
    .option('-y, --yes', 'do not ask')
    .action(async (branch: string | undefined, options: Options, command: Command) => {
      const { remote, withFiles, dryRun, yes, verify } = options;
      const repo = await repoOf(command);
      const connection = remoteConnection();
      const plan = await planPush(repo, { branch, remote, withFiles, ...connection });
      refuseSecrets(plan);
      const asks = !dryRun && !yes && needsConsent(plan);
      if (asks) await confirm(command, describePush(plan), 'Push?');
      if (!dryRun) await applyPush(repo, plan, { verify, ...connection });
      const sent = `Pushed ${plan.branch}${plan.files ? ' and its files' : ''} to ${plan.remote}.`;
      respond(command, { ...plan, pushed: !dryRun && !sendsNothing(plan) }, ({ pushed }) => [
        ...(asks ? [] : [describePush(plan)]),
        ...(sendsNothing(plan) ? [] : [pushed ? sent : 'Nothing was sent.']),
      ]);
    });
}
