import * as vscode from 'vscode';
import type { Cairn, Disposable } from '../cairn';
import { thisInstallation } from './launcher';

/** The part of VS Code 1.101's API that Cairn uses. Its types are those of the oldest editor that it supports. */
interface McpApi {
  lm?: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: { onDidChangeMcpServerDefinitions: vscode.Event<void>; provideMcpServerDefinitions(): unknown },
    ): Disposable;
  };
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => { cwd?: vscode.Uri };
}

/** Offers `cairn mcp` to the editor's own chat. Restricted Mode has no repositories, and so no server. */
export function offerMcpServer({ context, repositories }: Cairn): Disposable[] {
  const { lm, McpStdioServerDefinition: Definition } = vscode as McpApi;
  if (!lm?.registerMcpServerDefinitionProvider || !Definition) return [];
  const { node, cli, version } = thisInstallation(context);
  const provider = {
    onDidChangeMcpServerDefinitions: repositories.onDidChangeList,
    async provideMcpServerDefinitions() {
      // One server is enough: it learns of the other folders from the editor.
      const [first] = await repositories.list();
      if (!first) return [];
      const server = new Definition('Cairn', node, [cli, 'mcp'], { ELECTRON_RUN_AS_NODE: '1' }, version);
      server.cwd = first.uri;
      return [server];
    },
  };
  return [lm.registerMcpServerDefinitionProvider('cairn', provider)];
}
