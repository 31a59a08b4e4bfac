import { shortAddress } from '../../core/briefing/markdown';
import type { SavedNote } from '../../core/briefing/notes';
import { plural, shortId } from '../../core/platform/text';

export const describeNote = ({ id, target, branch, redactions }: SavedNote): string[] => [
  `Saved note ${shortId(id)} on ${branch}. It corrects ${shortAddress(target)}.`,
  ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
];
