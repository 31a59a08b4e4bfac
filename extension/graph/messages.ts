import * as z from 'zod/mini';
import { hasCode } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import type { FromGraph, FromWebview } from '../../webview-ui/protocol';
import type { FromReader } from '../../webview-ui/reader/protocol';
import { explain } from '../ui/advice';
import { logError } from '../ui/notifications';
import { pointId, type Page } from './page';
import { readerMessage } from './reader';

const graphMessage: z.ZodMiniType<FromGraph> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('received'), id: pointId }),
  z.object({ type: z.literal('selected'), id: pointId }),
  z.object({ type: z.literal('find'), text: z.string().check(z.maxLength(1000)) }),
  z.object({
    type: z.literal('run'),
    action: z.enum(['compare', 'continue', 'saveSession', 'showLog']),
    ids: z.array(pointId).check(z.maxLength(1000)),
  }),
]);

const message = z.union([graphMessage, readerMessage]);

/** The page shows hostile text, so nothing that it sends is taken on trust. */
export const parseMessage = (value: unknown): FromWebview | undefined => message.safeParse(value).data;

export const isFromReader = (sent: FromWebview): sent is FromReader => sent.type.startsWith('reader.');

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
