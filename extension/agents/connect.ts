import * as vscode from 'vscode';
import { connectedWith } from '../../core/agents/profiles';
import { CairnError } from '../../core/platform/errors';
import { isFailure, SCOPES, type Scope } from '../../core/setup/settings';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { notify } from '../ui/notifications';
import { choicesStep, choiceStep, runSteps, type Choice } from '../ui/steps';
import type { ResultOf } from '../worker/operations';
import { installGitHooks, thisInstallation, uninstallGitHooks } from './launcher';
import { previewSetup } from './preview';
import { SCOPE_NAMES, sourcesOf, type Source } from './rows';

/** A row of the Agents view also names its source. */
type SourceTarget = Target | (Target & Pick<Source, 'source'>);

const SCOPE_CHOICES: Choice<Scope>[] = [
  { value: 'user', icon: 'account', label: 'For Me', description: 'In every repository, from your home folder' },
  { value: 'repo', icon: 'repo', label: 'For This Repository', description: 'In files that you can commit' },
];

export const connectAgents = (cairn: Cairn, target: SourceTarget) => setUp(cairn, target, false);
export const disconnectAgents = (cairn: Cairn, target: SourceTarget) => setUp(cairn, target, true);

async function setUp(cairn: Cairn, target: SourceTarget, remove: boolean): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const title = cairn.repositories.title(remove ? 'Disconnect Agents' : 'Connect Agents', repository.root);
  const all = sourcesOf(await cairn.core.call('connections', repository.root));
  const offered = all.filter(({ connected }) => connected || !remove);
  if (offered.length === 0) {
    notify('info', 'No agent is connected.');
    return;
  }
  const answers = await ask(title, offered, target && 'source' in target ? target.source : undefined, remove);
  if (!answers) return;

  const { chosen, scope } = answers;
  const agents = chosen.flatMap(({ source }) => (source === 'git' ? [] : [source]));
  const git = chosen.some(({ source, connected, problem }) => source === 'git' && (remove || !connected || problem));
  const preview =
    agents.length > 0 ? await cairn.core.call('previewSetup', repository.root, { agents, scope, remove }) : undefined;
  const gitEffect = `${remove ? "take Cairn's lines out of" : "add Cairn's lines to"} the hooks of ${repository.name}`;
  try {
    if (preview?.files.length) {
      if (!(await previewSetup(title, preview, git ? gitEffect : undefined))) return;
      refuseUnsaved(preview);
      await cairn.core.call('applySetup', repository.root, preview.plan, thisInstallation(cairn.context));
      if (preview.follows) await cairn.core.call('followGitBranch', repository.root);
    }
    try {
      if (git || !preview) await (remove ? uninstallGitHooks : installGitHooks)(cairn, { repository });
    } finally {
      if (preview) report(preview, chosen);
    }
  } finally {
    await vscode.commands.executeCommand('_cairn.agents.refresh');
  }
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

function describeChoice({ source, connected, installed, scopes }: Source): string {
  if (connected) return `Connected ${scopes.map((scope) => SCOPE_NAMES[scope]).join(' and ')}`;
  if (source === 'git') return 'Gives a Point to each commit that a Session worked on';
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

function report({ plan, files, skipped }: ResultOf<'previewSetup'>, chosen: Source[]): void {
  const names = chosen.filter(({ source }) => source !== 'git').map(({ name }) => name);
  const subject = `${new Intl.ListFormat('en').format(names)} ${names.length > 1 ? 'are' : 'is'}`;
  const state = `${plan.remove ? 'disconnected' : 'connected'} ${SCOPE_NAMES[plan.scope]}`;
  const failed = skipped.some(isFailure);
  const heading = failed
    ? 'Some settings could not be changed.'
    : `${subject} ${files.length ? '' : 'already '}${state}.`;
  if (skipped.length === 0 && plan.steps.length <= 1) {
    notify('info', [heading, ...plan.steps].join(' '));
    return;
  }
  const list = (name: string, lines: string[]) => (lines.length > 0 ? [[name, ...lines].join('\n• ')] : []);
  const leftAlone = skipped.map(({ name, reason }) => `${name}: ${reason}`);
  // A notification would run the steps into one line, and go away before they are done.
  const detail = [...list('Left alone:', leftAlone), ...list('Left to you:', plan.steps)].join('\n\n');
  const show = failed ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void show(heading, { modal: true, detail });
}
