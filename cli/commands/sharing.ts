import type { Command } from 'commander';
import { applyForget, describeForget, describeForgotten } from '../../core/forget/apply';
import { planForget } from '../../core/forget/plan';
import type { Connection } from '../../core/git/remotes';
import type { Repo } from '../../core/git/repo';
import { commandLine } from '../../core/platform/actions';
import { signalToRaise, thisSystem } from '../../core/platform/system';
import { section } from '../../core/platform/text';
import { followsGitBranch } from '../../core/points/current';
import { DEFAULT_BRANCH } from '../../core/points/refs';
import { looseWork } from '../../core/recording/work';
import { describeFetch, describePush, describeSummary } from '../../core/sharing/describe';
import { fetchPoints } from '../../core/sharing/fetch';
import {
  applyPush,
  needsConsent,
  planPush,
  refuseSecrets,
  sendsNothing,
  type PushOptions,
} from '../../core/sharing/push';
import { agrees, confirm, repoOf } from '../input';
import { respond, warn } from '../output';

interface Options extends PushOptions {
  dryRun?: boolean;
  yes?: boolean;
  verify: boolean;
}

export function addPushCommand(program: Command): void {
  program
    .command('push')
    .description('send a Point branch to a remote, after showing what will go')
    .argument('[branch]', 'the Point branch (default: the current one)')
    .option('--remote <name>', 'a Git remote (default: the last one used, else origin)')
    .option('--with-files', "also publish the newest Point's uncommitted files, and the commits under them")
    .option('--with-sessions', "take along this Git branch's Sessions that are on no Point branch")
    .option('--as-branch', 'push to refs/heads/cairn/, for a host that takes only branches; remembered for the remote')
    .option('--dry-run', 'only say what would be sent')
    .option('--no-verify', 'skip the pre-push hook')
    .option('-y, --yes', 'do not ask')
    .action(async (branch: string | undefined, options: Options, command: Command) => {
      const { dryRun, yes, verify } = options;
      const repo = await repoOf(command);
      const connection = remoteConnection();
      const withSessions = options.withSessions ?? (dryRun || yes ? undefined : await offerSessions(repo, branch));
      const plan = await planPush(repo, { ...options, branch, withSessions, ...connection });
      refuseSecrets(plan);
      const asks = !dryRun && !yes && needsConsent(plan);
      if (asks) await confirm(command, describePush(plan), 'Push?');
      if (!dryRun) await applyPush(repo, plan, { verify, ...connection });
      const sent = `Pushed ${plan.branch}${plan.files ? ' and its files' : ''} to ${plan.remote}.`;
      respond(command, { ...plan, pushed: !dryRun && !sendsNothing(plan) }, ({ pushed }) => [
        ...(asks ? [] : [describePush(plan)]),
        ...(plan.loose.length > 0 ? ['Add --with-sessions to take them along.'] : []),
        ...(sendsNothing(plan) ? [] : [pushed ? sent : 'Nothing was sent.']),
      ]);
    });
}

/** At a terminal, asks whether the loose Sessions are to go too. Undefined leaves it to the setting. */
async function offerSessions(repo: Repo, branch: string | undefined): Promise<boolean | undefined> {
  const isOffered = process.stdin.isTTY && !followsGitBranch(repo) && (branch ?? DEFAULT_BRANCH) === DEFAULT_BRANCH;
  const work = isOffered ? await looseWork(repo) : [];
  if (work.length === 0) return undefined;
  const named = work.map((each) => describeSummary({ ...each, points: each.points.length }));
  warn(section('These Sessions worked on this Git branch, and are on no Point branch:', named).join('\n'));
  return agrees('Take them along?');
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
      // With this listener gone, the signal does what it would have done.
      process.kill(process.pid, signalToRaise(name, thisSystem()));
    });
  }
  return { terminal: process.stdin.isTTY, signal: controller.signal };
}
