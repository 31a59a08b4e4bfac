import * as vscode from 'vscode';
import type { Cairn, Feature } from '../cairn';
import { requireTrust } from '../worker/client';
import { BlamedFile } from './file';
import { describeOrigin } from './hover';
import { Marks } from './marks';

/** All that blame holds and listens to. While it is off, there is nothing. */
let running: vscode.Disposable | undefined;

export const agentBlame: Feature = () => [{ dispose: stop }];

export function toggleAgentBlame(cairn: Cairn): void {
  requireTrust();
  const wasOn = running !== undefined;
  if (wasOn) stop();
  else running = start(cairn);
  vscode.window.setStatusBarMessage(`Agent blame is ${wasOn ? 'off' : 'on'}.`, 3000);
}

function stop(): void {
  running?.dispose();
  running = undefined;
}

function start(cairn: Cairn): vscode.Disposable {
  const marks = new Marks();
  const files = new Map<vscode.TextDocument, BlamedFile>();
  const editorsOf = (document: vscode.TextDocument) =>
    vscode.window.visibleTextEditors.filter((editor) => editor.document === document);

  function draw(document: vscode.TextDocument): void {
    const file = files.get(document);
    if (file) for (const editor of editorsOf(document)) marks.draw(editor, file.lines);
  }

  function followEditors(editors: readonly vscode.TextEditor[]): void {
    const shown = new Set(editors.map(({ document }) => document).filter(({ uri }) => uri.scheme === 'file'));
    for (const [document, file] of files) {
      if (shown.has(document)) continue;
      file.dispose();
      files.delete(document);
    }
    for (const document of shown) {
      if (files.has(document)) draw(document);
      else files.set(document, new BlamedFile(cairn, document, () => draw(document)));
    }
  }

  /** On the prompt, or at the cursor for the keyboard's Show Hover. Elsewhere it would crowd the language's own. */
  function provideHover(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
    const { lines, repository } = files.get(document) ?? {};
    const origin = lines?.[position.line];
    const isAtEnd = position.isEqual(document.lineAt(position).range.end);
    const isAsked = editorsOf(document).some(({ selection: { active } }) =>
      isAtEnd ? active.line === position.line : active.isEqual(position),
    );
    return origin && repository && isAsked ? new vscode.Hover(describeOrigin(repository.root, origin)) : undefined;
  }

  followEditors(vscode.window.visibleTextEditors);
  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(followEditors),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => draw(textEditor.document)),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) files.get(document)?.follow(contentChanges);
    }),
    cairn.repositories.onDidChange(({ repository, topics }) => {
      if (topics.has('points')) for (const file of files.values()) if (file.repository === repository) file.renew();
    }),
    cairn.repositories.onDidChangeList(() => files.forEach((file) => file.renew())),
    vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover }),
    { dispose: () => files.forEach((file) => file.dispose()) },
    marks,
  );
}
