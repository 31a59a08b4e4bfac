import type { ListedCheckpoint } from '../../core/checkpoints/find';
import { shortTime } from '../ui/text';

export const KINDS: Record<ListedCheckpoint['kind'], { icon: string; name: string }> = {
  manual: { icon: 'device-camera', name: 'Made on request' },
  auto: { icon: 'history', name: 'Made automatically' },
  savepoint: { icon: 'bookmark', name: 'Made for a Savepoint' },
  safety: { icon: 'shield', name: 'Made before a restore' },
  claudekit: { icon: 'archive', name: 'Stashed by claudekit' },
};

export const nameOf = (checkpoint: ListedCheckpoint): string =>
  checkpoint.kind === 'claudekit' ? checkpoint.stash : `Checkpoint ${checkpoint.number}`;

/** Leads a row, because a long description would push whatever follows it out of view. */
export const numberAndTime = (checkpoint: ListedCheckpoint): string =>
  `${checkpoint.kind === 'claudekit' ? checkpoint.stash : `#${checkpoint.number}`} · ${shortTime(checkpoint.createdAt)}`;
