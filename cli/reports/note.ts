import { plural, shortId } from '../../core/platform/text';
import type { SavedNote } from '../../core/points/note';
import { shortAddress } from '../../core/points/reading/markdown';

export const describeNote = ({ id, target, branch, redactions }: SavedNote): string[] => [
  `Saved note ${shortId(id)} on ${branch}. It corrects ${shortAddress(target)}.`,
  ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
];
