import * as vscode from 'vscode';
import type { CommandTable } from '../ui/commands';

export const walkthroughCommands: CommandTable = {
  'cairn.openWalkthrough': async ({ context }) => {
    const open = () =>
      vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
    // The editor may read extensions' walkthroughs only as its Welcome page first opens, and show its own meanwhile.
    await open();
    await open();
  },
};
