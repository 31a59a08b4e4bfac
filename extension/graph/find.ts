import { hasCode } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import { explain, logError } from '../ui/notifications';
import type { Page } from './page';

const MATCH_LIMIT = 1000;

/** Tells the page which events hold `text`. */
export async function findEvents({ cairn, repository, post }: Page, text: string, signal: AbortSignal): Promise<void> {
  if (text.trim() === '') return;
  try {
    const query = { text, limit: MATCH_LIMIT };
    const { matches, more, damaged } = await cairn.core.callWith({ signal }, 'searchPoints', repository.root, query);
    post({
      type: 'found',
      text,
      matches: matches.map(({ point, address }) => ({ id: point, event: Number(address.split(':')[1]) })),
      more,
      problem: damaged[0] && `${plural(damaged.length, 'Point')} not searched. ${damaged[0]}`,
    });
  } catch (error) {
    if (hasCode(error, 'cancelled')) return;
    post({ type: 'found', text, matches: [], more: false, problem: explain(logError(cairn.log, error)) });
  }
}
