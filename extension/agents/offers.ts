import type * as vscode from 'vscode';
import { plural } from '../../core/platform/text';
import { describeImported } from '../../core/recording/import';
import type { Cairn } from '../cairn';
import { runImport } from '../sessions/import';
import { workspaceStorage } from '../sessions/list';
import { withCancel } from '../ui/progress';
import { entry, pickMany } from '../ui/questions';
import { literal } from '../ui/text';
import { thisInstallation } from './launcher';

interface Offer extends vscode.QuickPickItem {
  /** Resolves to a sentence that says what was done. */
  accept(): Promise<string>;
}

const offer = (icon: string, label: string, detail: string, accept: Offer['accept']): Offer => ({
  ...entry(icon, label, ''),
  detail: literal(detail),
  picked: true,
  accept,
});

async function listOffers(cairn: Cairn, root: string): Promise<Offer[]> {
  const { core, context } = cairn;
  const { gitHook, follow, pastSessions } = await withCancel('Looking for past Sessions', (signal) =>
    core.callWith({ signal }, 'readOffers', root, workspaceStorage(cairn)),
  );
  const offers: Offer[] = [];
  if (gitHook) {
    const { shared, folder } = gitHook;
    const detail = shared
      ? `It goes in a folder that may be tracked or shared: ${folder}`
      : 'Links each commit to its conversation';
    const install = async () => {
      await core.call('installGitHooks', root, thisInstallation(context), { shared });
      return 'The Git hook is installed.';
    };
    offers.push({ ...offer('git-commit', 'Add a Git hook', detail, install), picked: !shared });
  }
  if (follow) {
    offers.push(
      offer('git-branch', 'Follow the Git branch', "Keeps each branch's conversations apart", async () => {
        await core.call('followGitBranch', root);
        return 'Context follows the Git branch.';
      }),
    );
  }
  // Last, so that its turns are filed by the choice above.
  if (pastSessions > 0) {
    const label = `Import ${plural(pastSessions, 'past Session')}`;
    offers.push(
      offer('history', label, 'Makes them searchable. They stay on this machine.', async () => {
        const imported = await runImport(cairn, root);
        return imported
          ? describeImported(imported)
          : 'The import was stopped. Import Past Sessions takes it up again.';
      }),
    );
  }
  return offers;
}

/** Offers what a repository lacks besides connected agents, and says what was done. Escape declines it all. */
export async function makeOffers(cairn: Cairn, root: string, title: string): Promise<string[]> {
  const offers = await listOffers(cairn, root);
  if (offers.length === 0) return [];
  const chosen = await pickMany(offers, { title, placeHolder: 'Choose what else to do in this repository' });
  const done = [];
  for (const each of offers) if (chosen.includes(each)) done.push(await each.accept());
  return done;
}
