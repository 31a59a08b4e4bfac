import type { Command } from 'commander';
import { applyForget, describeForget, describeForgotten } from '../../core/forget/apply';
import { planForget } from '../../core/forget/plan';
import type { Connection } from '../../core/git/remotes';
import { commandLine } from '../../core/platform/actions';
import { describeFetch, describePush } from '../../core/sharing/describe';
import { fetchPoints } from '../../core/sharing/fetch';
import { applyPush, needsConsent, planPush, refuseSecrets, sendsNothing } from '../../core/sharing/push';
import { confirm, repoOf } from '../input';
import { respond } from '../output';

interface Options {
  remote?: string;
  withFiles?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  verify: boolean;
}

export function addPushCommand(program: Command): void {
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

export function addFetchCommand(program: Command): void {
  program
    .command('fetch')
    .description("get a remote's Points and published files, and create or fast-forward the local branches")
    .option('--remote <name>', 'a Git remote (default: the last one used, else origin)')
    .option('--join', 'join each branch that has diverged, so that it continues from both sides')
    .action(async (options: { remote?: string; join?: boolean }, command: Command) => {
      const result = await fetchPoints(await repoOf(command), { ...options, ...remoteConnection() });
      respond(command, result, () => describeFetch(result, commandLine));
    });
}

export function addForgetCommand(program: Command): void {
  program
    .command('forget')
    .description('remove a Session or one event from the local Points, for good')
    .argument('<session|address>', "a Session's id, its start or AGENT/ID; or POINT:LINE")
    .option('-y, --yes', 'do not ask')
    .action(async (name: string, _options: unknown, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planForget(repo, name);
      await confirm(command, describeForget(plan), 'Forget it?');
      respond(command, await applyForget(repo, plan), (result) => describeForgotten(plan, result));
    });
}

/** For a command that talks to a remote. A signal sent to Cairn alone, as by a script or an agent, ends Git and ssh too. */
function remoteConnection(): Connection {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      controller.abort();
      // With this listener gone, the signal does what it would have done. Windows cannot send a SIGHUP.
      process.kill(process.pid, process.platform === 'win32' ? 'SIGTERM' : name);
    });
  }
  return { terminal: process.stdin.isTTY, signal: controller.signal };
}
