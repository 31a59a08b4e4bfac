import * as vscode from 'vscode';

/** The part of the built-in Git extension's API that is used here. Not every editor has `env`. */
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { git: { env?: Record<string, string> } };
}

/** The variables that make Git and SSH ask for a password in the editor, as they do for the Source Control view. */
export async function askpassEnvironment(): Promise<Record<string, string>> {
  const git = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  const variables = git?.enabled ? git.getAPI(1).git.env : undefined;
  return Object.fromEntries(Object.entries(variables ?? {}).filter(([name]) => /ASKPASS|_IPC_/.test(name)));
}
