import * as vscode from 'vscode';
import { agentName, profileOf } from '../../core/agents/profiles';
import { oneLine, shortId } from '../../core/platform/text';
import { KIND_NAMES } from '../../core/points/graph/model';
import type { Point } from '../../core/points/log';
import { modelOf } from '../../core/points/usage';
import type { ListedPoint } from '../../core/workflows/overview';
import { shortTime } from '../ui/text';

export const KINDS: Record<Point['kind'], { icon: string; name: string }> = {
  savepoint: { icon: 'bookmark', name: KIND_NAMES.savepoint },
  turn: { icon: 'comment', name: KIND_NAMES.turn },
  stash: { icon: 'comment-discussion', name: KIND_NAMES.stash },
  commit: { icon: 'git-commit', name: KIND_NAMES.commit },
  link: { icon: 'link', name: KIND_NAMES.link },
  join: { icon: 'git-merge', name: KIND_NAMES.join },
  note: { icon: 'note', name: KIND_NAMES.note },
  damaged: { icon: 'warning', name: KIND_NAMES.damaged },
};

/** Agent, kind, commit, time and model, on one line. */
export function summarize({ kind, manifest, link, undone, createdAt }: ListedPoint): string {
  const commit = link && `${shortId(link.commit)}${link.linked ? '' : ' (unlinked)'}`;
  const agent = manifest?.source && agentName(manifest.source.agent);
  return [undone, agent, [KINDS[kind].name, commit].join(' ').trim(), shortTime(createdAt), modelOf(manifest)]
    .filter(Boolean)
    .join(' · ');
}

/** Agent and model, on one line. */
export const writerOf = ({ agent, model }: { agent: string | null; model: string | null }): string =>
  oneLine([agent === null ? 'An agent' : agentName(agent), model].filter(Boolean).join(' · '), 80);

const BADGE_SCHEME = 'cairn-agent';

export const badgeUri = (agent: string): vscode.Uri =>
  vscode.Uri.from({ scheme: BADGE_SCHEME, path: '/', query: agent });

/** A long title pushes a row's description out of sight, but never its badge. */
export const serveAgentBadges = (): vscode.Disposable =>
  vscode.window.registerFileDecorationProvider({
    provideFileDecoration({ scheme, query }) {
      const badge = scheme === BADGE_SCHEME ? profileOf(query)?.badge : undefined;
      return badge === undefined ? undefined : new vscode.FileDecoration(badge, agentName(query));
    },
  });
