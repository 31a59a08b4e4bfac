import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { AGENT_LABELS } from '../../core/agents/profiles';
import type { ToWebview } from '../../webview-ui/protocol';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';

/** What the answer to a message may use. The repository is the panel's: no message can name another. */
export interface Page {
  cairn: Cairn;
  repository: Repository;
  post: (message: ToWebview) => void;
}

export const pointId = z.string().check(z.regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/));

/** The page may load only the extension's own bundle: no inline script or style, no image, no connection, no form. */
export function pageHtml(webview: vscode.Webview, dist: vscode.Uri, root: string): string {
  const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  const agents = new URLSearchParams([...AGENT_LABELS]).toString().replaceAll('&', '&amp;');
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Cairn Graph</title>
    <link rel="stylesheet" href="${address('webview.css')}">
  </head>
  <body data-root="${encodeURIComponent(root)}" data-agents="${agents}">
    <script nonce="${nonce}" src="${address('webview.js')}"></script>
  </body>
</html>`;
}
