import { openRepo, type Repo } from '../core/git/repo';
import { commandLine } from '../core/platform/actions';
import { CairnError } from '../core/platform/errors';
import { plural, printable } from '../core/platform/text';
import { followGitBranch } from '../core/points/current';
import { describeImported, importSessions } from '../core/recording/import';
import { installGitHooks } from '../core/setup/git-hooks';
import { workingLauncher } from '../core/setup/launcher';
import { applySetup, describeSetup } from '../core/setup/plan';
import type { SetupPlan } from '../core/setup/settings';
import { readOffers, thingsToTry } from '../core/workflows/welcome';
import { asking, type Ask } from './input';
import { thisInstallation } from './installation';
import { progressLine, table, warn } from './output';

const say = (...lines: string[]) => void process.stdout.write(`${printable(lines.join('\n'))}\n`);

/** `cairn setup` for a person at a terminal. */
export function walkThrough(
  plan: SetupPlan,
  repo: Repo | undefined,
  options: { followGitBranch?: boolean },
): Promise<void> {
  return asking(async (ask) => {
    say(describeSetup(plan, 'question'), '');
    // Hooks that are there already, as from a clone, begin to record with the launcher.
    const changes = plan.files.length > 0 || (!plan.remove && !workingLauncher()?.agents);
    if (changes && !(await ask(plan.remove ? 'Disconnect?' : 'Connect?')))
      throw new CairnError('not-confirmed', 'Nothing was changed.');
    await applySetup(plan, thisInstallation());
    if (plan.remove) {
      if (changes) say('Disconnected.');
      return;
    }

    if (repo) await offer(repo, ask, options.followGitBranch);
    if (plan.steps.length > 0) say('', 'Left to you:', ...plan.steps.map((step) => `  ${step}`));
    if (!repo) {
      say('', 'Try next: run `cairn setup` in a repository, to import its past Sessions.');
      return;
    }
    const ideas = (await thingsToTry(repo)).map((each) => [`  ${commandLine(each)}`, each.lead]);
    say('', 'Try next:', ...table(ideas));
  });
}

async function offer(repo: Repo, ask: Ask, follows = false): Promise<void> {
  const { gitHook, follow, pastSessions } = await readOffers(repo);
  const where = gitHook?.shared ? ` It goes in ${gitHook.folder}, which may be tracked or shared.` : '';
  if (gitHook && (await ask(`Add a Git hook, so that each commit is linked to its conversation?${where}`)))
    await installGitHooks(repo, thisInstallation(), gitHook);
  if (follows || (follow && (await ask("Follow the Git branch, so that each branch's conversations stay apart?"))))
    await followGitBranch(repo);
  if (
    pastSessions === 0 ||
    !(await ask(`Import this repository's ${plural(pastSessions, 'past Session')}? They stay on this machine.`))
  )
    return;
  const imported = await importSessions(await openRepo(repo.root), { onProgress: progressLine('Importing Sessions') });
  imported.warnings.forEach(warn);
  say(describeImported(imported));
}
