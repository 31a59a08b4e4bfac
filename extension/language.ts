import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Cairn, Feature } from './cairn';
import { showError } from './ui/notifications';

const DOCUMENTS = [
  { scheme: 'file', pattern: '**/SAVEPOINT.md' },
  { scheme: 'file', pattern: '**/details/*.md' },
];

async function startClient({ context }: Cairn): Promise<LanguageClient> {
  const { LanguageClient, TransportKind } = await import('vscode-languageclient/node');
  const client = new LanguageClient(
    'cairn',
    'Cairn Language Server',
    { module: context.asAbsolutePath('dist/language-server.js'), transport: TransportKind.ipc },
    { documentSelector: DOCUMENTS, initializationOptions: () => ({ trusted: vscode.workspace.isTrusted }) },
  );
  await client.start();
  return client;
}

/** Runs the language server from the moment a Savepoint or a detail file is opened. */
export const language: Feature = (cairn) => {
  let starting: Promise<LanguageClient | undefined> | undefined;

  const fail = (error: unknown): undefined => {
    showError(cairn.log, error);
  };
  const withClient = async (use: (client: LanguageClient) => Promise<void>) => {
    const client = await starting;
    if (client?.isRunning()) await use(client).catch(fail);
  };
  const opened = (document: vscode.TextDocument) => {
    if (vscode.languages.match(DOCUMENTS, document)) starting ??= startClient(cairn).catch(fail);
  };

  vscode.workspace.textDocuments.forEach(opened);
  return [
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.workspace.onDidGrantWorkspaceTrust(() => withClient((client) => client.restart())),
    // Already batched by the repository's watcher.
    cairn.repositories.onDidChange(() => withClient((client) => client.sendNotification('cairn/workspaceChanged'))),
    new vscode.Disposable(() => withClient((client) => client.dispose())),
  ];
};
