import * as vscode from 'vscode';
import { agentName } from '../../core/agents/profiles';
import type { Agent } from '../../core/agents/session';

const SCHEME = 'cairn-agent';

/** The editor allows a badge two characters. */
const BADGES = new Map<string, string>([
  ['claude', 'CC'],
  ['codex', 'Cx'],
  ['gemini', 'Ge'],
  ['copilot', 'Cp'],
  ['vscode', 'VS'],
] satisfies [Agent, string][]);

export const badgeUri = (agent: string): vscode.Uri => vscode.Uri.from({ scheme: SCHEME, path: '/', query: agent });

/** A long title pushes a row's description out of sight, but never its badge. */
export const serveAgentBadges = (): vscode.Disposable =>
  vscode.window.registerFileDecorationProvider({
    provideFileDecoration({ scheme, query }) {
      const badge = scheme === SCHEME ? BADGES.get(query) : undefined;
      return badge === undefined ? undefined : new vscode.FileDecoration(badge, agentName(query));
    },
  });
