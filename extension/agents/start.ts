import { rm } from 'node:fs/promises';
import * as vscode from 'vscode';
import { agentName } from '../../core/agents/profiles';
import type { Agent } from '../../core/agents/session';
import { nameInSettings, onlyFromPath, thisSystem } from '../../core/platform/system';
import type { Launch } from '../../core/workflows/launch';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { logError } from '../ui/notifications';

const OPEN_CHAT = 'workbench.action.chat.open';
const SHELL_START_MS = 3000;

/** The PATH that a new terminal starts with. */
export function terminalPath(): string {
  const system = nameInSettings(thisSystem());
  const variables = vscode.workspace.getConfiguration('terminal.integrated.env').get<Record<string, unknown>>(system);
  const set = Object.entries(variables ?? {}).find(([name]) => name.toUpperCase() === 'PATH')?.[1];
  if (typeof set !== 'string') return process.env.PATH ?? '';
  return set.replace(/\$\{env:(\w+)\}/g, (_, name: string) => process.env[name] ?? '');
}

/** In the user's own shell, whose profile may hold the agent's settings, and which outlives an agent that fails. */
export async function startInTerminal(cairn: Cairn, repository: Repository, agent: Agent, launch: Launch) {
  const line = await cairn.core.call('agentCommandLine', repository.root, agent, launch.prompt);
  const terminal = vscode.window.createTerminal({
    name: agentName(agent),
    iconPath: new vscode.ThemeIcon('hubot'),
    cwd: repository.uri,
    env: onlyFromPath(thisSystem()),
  });
  const closing = vscode.window.onDidCloseTerminal((closed) => {
    if (closed !== terminal) return;
    closing.dispose();
    rm(launch.file, { force: true }).catch((error: unknown) => logError(cairn.log, error));
  });
  cairn.context.subscriptions.push(closing);
  terminal.show();
  await shellStarted(terminal);
  if (terminal.exitStatus === undefined) terminal.sendText(line);
}

/** A profile that is still running can swallow what is typed. A shell without integration never says that it is done. */
function shellStarted(terminal: vscode.Terminal): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      listener.dispose();
      resolve();
    };
    const timer = setTimeout(done, SHELL_START_MS);
    const listener = vscode.window.onDidChangeTerminalShellIntegration(
      (event) => event.terminal === terminal && done(),
    );
  });
}

export const hasChat = async (): Promise<boolean> =>
  vscode.workspace.getConfiguration('chat').get('disableAIFeatures') !== true &&
  (await vscode.commands.getCommands(true)).includes(OPEN_CHAT);

/** Leaves the prompt unsent, so that the user can choose a model first. */
export async function openChat({ prompt, file }: Launch): Promise<void> {
  await vscode.commands.executeCommand(OPEN_CHAT);
  await vscode.commands.executeCommand('workbench.action.chat.newChat');
  const attachFiles = [vscode.Uri.file(file)];
  await vscode.commands.executeCommand(OPEN_CHAT, { mode: 'agent', query: prompt, isPartialQuery: true, attachFiles });
}
