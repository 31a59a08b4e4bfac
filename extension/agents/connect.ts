import * as vscode from 'vscode';
import { connectedWith } from '../../core/agents/profiles';
import { CairnError } from '../../core/platform/errors';
import { SCOPES, type Scope } from '../../core/setup/settings';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { notify } from '../ui/notifications';
import { choicesStep, choiceStep, runSteps, type Choice } from '../ui/steps';
import type { ResultOf } from '../worker/operations';
import { installGitHooks, thisInstallation, uninstallGitHooks } from './launcher';
import { makeOffers } from './offers';
import { previewSetup } from './preview';
import { reportSetup, type Welcome } from './report';
import { describeConnection, sourcesOf, type Source } from './rows';
import { terminalPath } from './start';
import { switchOn } from './uninstall';

/** A row of the Agents view also names its source. */
type SourceTarget = Target | (Target & Pick<Source, 'source'>);

const SCOPE_CHOICES: Choice<Scope>[] = [
  { value: 'user', icon: 'account', label: 'For Me', description: 'In every repository, from your home folder' },
  { value: 'repo', icon: 'repo', label: 'For This Repository', description: 'In files that you can commit' },
];

export async function connectAgents(cairn: Cairn, target: SourceTarget): Promise<void> {
  await switchOn(cairn);
  await setUp(cairn, target, false);
}

export const disconnectAgents = (cairn: Cairn, target: SourceTarget) => setUp(cairn, target, true);

async function setUp(cairn: Cairn, target: SourceTarget, remove: boolean): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const title = cairn.repositories.title(remove ? 'Disconnect Agents' : 'Connect Agents', repository.root);
  const all = sourcesOf(await cairn.core.call('connections', repository.root));
  const only = target && 'source' in target ? target.source : undefined;
  // Unless it is asked for by name, the Git hook is among the offers that follow.
  const offered = all.filter(({ source, connected }) => (remove ? connected : source !== 'git' || only === 'git'));
  if (offered.length === 0) {
    notify('info', 'No agent is connected.');
    return;
  }
  const answers = await ask(title, offered, only, remove);
  if (!answers) return;

  const { chosen, scope } = answers;
  const agents = chosen.flatMap(({ source }) => (source === 'git' ? [] : [source]));
  const git = chosen.some(({ source }) => source === 'git');
  const preview =
    agents.length > 0 ? await cairn.core.call('previewSetup', repository.root, { agents, scope, remove }) : undefined;
  const names = chosen.filter(({ source }) => source !== 'git').map(({ name }) => name);
  const gitEffect = git ? `take Cairn's lines out of the hooks of ${repository.name}` : undefined;
  try {
    if (preview) {
      if ((preview.files.length > 0 || preview.wakes) && !(await previewSetup(title, preview, gitEffect))) return;
      refuseUnsaved(preview);
      // Even with no file to change, since it also mends the launcher.
      await cairn.core.call('applySetup', repository.root, preview.plan, thisInstallation(cairn.context));
    }
    let welcome: Welcome | undefined;
    try {
      if (git || !preview) await (remove ? uninstallGitHooks : installGitHooks)(cairn, { repository });
      else if (!remove) welcome = await welcomeTo(cairn, repository.root, title);
    } finally {
      if (preview) reportSetup(preview, names, welcome);
    }
  } finally {
    await vscode.commands.executeCommand('_cairn.agents.refresh');
  }
}

async function welcomeTo(cairn: Cairn, root: string, title: string): Promise<Welcome> {
  const done = await makeOffers(cairn, root, title);
  return { root, done, ideas: await cairn.core.call('thingsToTry', root, terminalPath()) };
}

async function ask(title: string, offered: Source[], only: Source['source'] | undefined, remove: boolean) {
  let chosen = offered.filter(({ source, installed }) => (only ? source === only : remove || installed));
  let scope: Scope | undefined;
  const scopes = () =>
    SCOPES.filter((each) => chosen.some((one) => (remove ? one.scopes.includes(each) : one.source !== 'git')));
  const whom = () =>
    choicesStep({
      placeholder: remove ? 'Choose what should stop recording' : 'Choose what Cairn should record',
      choices: offered.map((source) => ({
        value: source,
        icon: source.source === 'git' ? 'git-commit' : 'hubot',
        label: source.name,
        description: describeChoice(source),
      })),
      values: chosen,
      keep: (values) => (chosen = values),
    });
  const where = () =>
    choiceStep({
      placeholder: remove ? 'Choose which settings to take Cairn out of' : 'Choose where the settings go',
      choices: SCOPE_CHOICES,
      value: scope ?? chosen.flatMap((one) => one.scopes)[0],
      keep: (value) => (scope = value),
    });
  if (!(await runSteps(title, () => [...(only ? [] : [whom()]), ...(scopes().length > 1 ? [where()] : [])]))) return;
  return { chosen, scope: scopes().length > 1 ? scope : scopes()[0] };
}

function describeChoice(choice: Source): string {
  const { source, connected, installed } = choice;
  if (connected) return `Connected ${describeConnection(choice)}`;
  return [installed ? 'Installed' : 'Not installed', ...connectedWith(source).map(({ label }) => `also ${label}`)].join(
    ' · ',
  );
}

/** Saving that editor later would undo the change. */
function refuseUnsaved({ files }: ResultOf<'previewSetup'>): void {
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri.fsPath);
  const file = files.find(({ path }) => unsaved.includes(vscode.Uri.file(path).fsPath));
  if (!file) return;
  throw new CairnError('unsaved-settings', `${file.name} has unsaved changes, so nothing was written.`, {
    hint: 'Save it, then try again.',
  });
}
