import * as vscode from 'vscode';
import { agentName, profileOf } from '../../core/agents/profiles';

const SCHEME = 'cairn-agent';

export const badgeUri = (agent: string): vscode.Uri => vscode.Uri.from({ scheme: SCHEME, path: '/', query: agent });

/** A long title pushes a row's description out of sight, but never its badge. */
export const serveAgentBadges = (): vscode.Disposable =>
  vscode.window.registerFileDecorationProvider({
    provideFileDecoration({ scheme, query }) {
      const badge = scheme === SCHEME ? profileOf(query)?.badge : undefined;
      return badge === undefined ? undefined : new vscode.FileDecoration(badge, agentName(query));
    },
  });
