import { fileURLToPath } from 'node:url';
import { CodeActionKind, type Connection, TextDocuments, TextDocumentSyncKind } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { toCairnError } from '../core/platform/errors';
import { OpenFile } from '../core/savepoints/editing/open-file';
import { quickFixes } from '../core/savepoints/editing/quick-fixes';
import { toCodeAction, toCompletionItem, toDiagnostic, toDocumentLink, toHover } from './protocol';

/** Files or Git state have changed. The client debounces it. */
const WORKSPACE_CHANGED = 'cairn/workspaceChanged';

export function serve(connection: Connection): void {
  const documents = new TextDocuments(TextDocument);
  const files = new Map<string, OpenFile>();
  let trusted = false;

  function open(document: TextDocument): OpenFile {
    const { uri } = document;
    const file = new OpenFile(fileURLToPath(uri), {
      trusted,
      onProblems(problems) {
        const diagnostics = problems.map((problem) => toDiagnostic(document, problem));
        void connection.sendDiagnostics({ uri, version: document.version, diagnostics });
      },
      onError: (error) => connection.console.error(`${uri}: ${toCairnError(error).message}`),
    });
    files.set(uri, file);
    return file;
  }

  function withFile<Result>(uri: string, use: (file: OpenFile, document: TextDocument) => Result): Result | undefined {
    const [file, document] = [files.get(uri), documents.get(uri)];
    return file && document && use(file, document);
  }

  const recheckAll = (): void => files.forEach((file) => file.recheck());

  connection.onInitialize(({ initializationOptions }) => {
    trusted = (initializationOptions as { trusted?: unknown } | null | undefined)?.trusted === true;
    return {
      serverInfo: { name: 'cairn' },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
        completionProvider: { triggerCharacters: [':', ' '] },
        hoverProvider: true,
        documentLinkProvider: {},
      },
    };
  });

  // Also called when a document opens.
  documents.onDidChangeContent(({ document }) => {
    if (document.uri.startsWith('file:')) (files.get(document.uri) ?? open(document)).setText(document.getText());
  });
  // Saving a detail file changes the verdict on its Savepoint, and the other way round.
  documents.onDidSave(recheckAll);
  connection.onNotification(WORKSPACE_CHANGED, recheckAll);
  documents.onDidClose(({ document: { uri } }) => {
    files.get(uri)?.close();
    files.delete(uri);
    void connection.sendDiagnostics({ uri, diagnostics: [] });
  });

  connection.onCodeAction(({ textDocument, range }) =>
    withFile(textDocument.uri, (file, document) =>
      quickFixes(
        file.problems,
        { start: document.offsetAt(range.start), end: document.offsetAt(range.end) },
        file.restorable,
      ).map((fix) => toCodeAction(document, fix)),
    ),
  );
  connection.onCompletion(({ textDocument, position }) =>
    withFile(textDocument.uri, (file, document) =>
      file.complete(document.offsetAt(position)).map((item, index) => toCompletionItem(document, item, index)),
    ),
  );
  connection.onHover(({ textDocument, position }) =>
    withFile(textDocument.uri, (file, document) => {
      const hover = file.hover(document.offsetAt(position));
      return hover && toHover(document, hover);
    }),
  );
  connection.onDocumentLinks(({ textDocument }) =>
    withFile(textDocument.uri, async (file, document) =>
      (await file.links()).map((link) => toDocumentLink(document, link)),
    ),
  );

  documents.listen(connection);
  connection.listen();
}
