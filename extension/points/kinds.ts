import { shortId } from '../../core/platform/text';
import type { Point } from '../../core/points/log';
import { agentName } from '../../core/sessions/session';
import type { ListedPoint } from '../../core/workflows/overview';
import { shortTime } from '../ui/text';

export const KINDS: Record<Point['kind'], { icon: string; name: string }> = {
  savepoint: { icon: 'bookmark', name: 'Savepoint' },
  turn: { icon: 'comment', name: 'Turn' },
  stash: { icon: 'comment-discussion', name: 'Stash' },
  commit: { icon: 'git-commit', name: 'Commit' },
  link: { icon: 'link', name: 'Link' },
  join: { icon: 'git-merge', name: 'Join' },
  note: { icon: 'note', name: 'Note' },
  damaged: { icon: 'warning', name: 'Unreadable Point' },
};

/** Agent, kind, commit and time, on one line. */
export function summarize({ kind, manifest, link, createdAt }: ListedPoint): string {
  const commit = link && `${shortId(link.commit)}${link.linked ? '' : ' (unlinked)'}`;
  const agent = manifest?.source && agentName(manifest.source.agent);
  return [agent, [KINDS[kind].name, commit].join(' ').trim(), shortTime(createdAt)].filter(Boolean).join(' · ');
}
