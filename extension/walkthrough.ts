import * as vscode from 'vscode';
import type { Cairn } from './cairn';

const { executeCommand } = vscode.commands;

const WELCOME_PAGE = vscode.Uri.from({ scheme: 'walkThrough', authority: 'vscode_getting_started_page' });

export async function openWalkthrough({ context }: Cairn): Promise<void> {
  const selectedCategory = `${context.extension.id}#start`;
  const open = () => executeCommand('workbench.action.openWalkthrough', selectedCategory);
  // The editor may read extensions' walkthroughs only as its Welcome page first opens. It shows its own meanwhile,
  // and the tab keeps that one's title.
  await open();
  await executeCommand('workbench.action.closeActiveEditor');
  // No public command titles the tab. An editor without this one calls it "Welcome".
  const options = { selectedCategory, walkthroughPageTitle: 'Cairn', showWelcome: false };
  await executeCommand('_workbench.open', WELCOME_PAGE, [undefined, options]).then(undefined, open);
}
