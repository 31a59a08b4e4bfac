import type { ListedCheckpoint } from '../core/checkpoints/find';
import { shortId, timeAgo } from '../core/platform/text';
import { table } from './output';

export const checkpointRows = (checkpoints: ListedCheckpoint[]): string[] =>
  table(
    checkpoints.map((each) => [
      each.kind === 'claudekit' ? each.stash : `${each.number}`,
      shortId(each.id),
      each.kind,
      timeAgo(each.createdAt),
      each.description,
    ]),
  );
