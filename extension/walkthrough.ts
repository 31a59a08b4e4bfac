import * as vscode from 'vscode';
import type { Cairn } from './cairn';

const { executeCommand } = vscode.commands;

const WELCOME_PAGE = vscode.Uri.from({ scheme: 'walkThrough', authority: 'vscode_getting_started_page' });

const walkthroughId = ({ context }: Cairn) => `${context.extension.id}#start`;

export async function tickConnectStep(cairn: Cairn): Promise<void> {
  await executeCommand('setContext', 'cairn.agents.connected', true);
  // The editor ignores a key that was set before it read the walkthrough. This command keeps the tick even then,
  // though it fails afterwards, on a step that it does not know yet.
  await Promise.allSettled([executeCommand('welcome.markStepComplete', `${walkthroughId(cairn)}#connect`)]);
}

export async function openWalkthrough(cairn: Cairn): Promise<void> {
  const selectedCategory = walkthroughId(cairn);
  const open = () => executeCommand('workbench.action.openWalkthrough', selectedCategory);
  // The editor may read extensions' walkthroughs only as its Welcome page first opens. It shows its own meanwhile,
  // and the tab keeps that one's title.
  await open();
  await executeCommand('workbench.action.closeActiveEditor');
  // No public command titles the tab. An editor without this one calls it "Welcome".
  const options = { selectedCategory, walkthroughPageTitle: 'Cairn', showWelcome: false };
  await executeCommand('_workbench.open', WELCOME_PAGE, [vscode.ViewColumn.Active, options]).then(undefined, open);
}
