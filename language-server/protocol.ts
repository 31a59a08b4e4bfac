import { pathToFileURL } from 'node:url';
import * as lsp from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Completion } from '../core/savepoints/editing/completion';
import type { Hover } from '../core/savepoints/editing/hover';
import type { FileLink } from '../core/savepoints/editing/links';
import type { HostAction, QuickFix } from '../core/savepoints/editing/quick-fixes';
import type { Range } from '../core/savepoints/format/lines';
import type { Problem, Severity, TextEdit } from '../core/savepoints/lint/problem';

/** The extension's commands. Each takes the Savepoint's URI. */
const COMMANDS: Record<HostAction, string> = {
  refresh: 'cairn.refreshSavepoint',
  restore: 'cairn.restoreSavepointFiles',
};

const SEVERITIES: Record<Severity, lsp.DiagnosticSeverity> = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  information: lsp.DiagnosticSeverity.Information,
};

const toRange = (document: TextDocument, { start, end }: Range): lsp.Range => ({
  start: document.positionAt(start),
  end: document.positionAt(end),
});

const toEdit = (document: TextDocument, { range, text }: TextEdit): lsp.TextEdit => ({
  range: toRange(document, range),
  newText: text,
});

const markdown = (value: string): lsp.MarkupContent => ({ kind: lsp.MarkupKind.Markdown, value });

export function toDiagnostic(document: TextDocument, { code, severity, message, range }: Problem): lsp.Diagnostic {
  return { source: 'cairn', code, severity: SEVERITIES[severity], message, range: toRange(document, range) };
}

export function toCodeAction(document: TextDocument, { title, problems, action }: QuickFix): lsp.CodeAction {
  return {
    title,
    kind: lsp.CodeActionKind.QuickFix,
    diagnostics: problems.map((problem) => toDiagnostic(document, problem)),
    ...(typeof action === 'string'
      ? { command: { title, command: COMMANDS[action], arguments: [document.uri] } }
      : { edit: { changes: { [document.uri]: action.map((edit) => toEdit(document, edit)) } } }),
  };
}

export function toCompletionItem(document: TextDocument, completion: Completion, index: number): lsp.CompletionItem {
  return {
    label: completion.label,
    kind: completion.kind === 'name' ? lsp.CompletionItemKind.Field : lsp.CompletionItemKind.EnumMember,
    documentation: markdown(completion.about),
    sortText: String(index).padStart(2, '0'),
    textEdit: toEdit(document, completion),
  };
}

export function toHover(document: TextDocument, hover: Hover): lsp.Hover {
  return { contents: markdown(hover.markdown), range: toRange(document, hover.range) };
}

export function toDocumentLink(document: TextDocument, { target, range }: FileLink): lsp.DocumentLink {
  return { target: pathToFileURL(target).href, range: toRange(document, range) };
}
