import * as z from 'zod/mini';
import type { FromGraph, FromWebview } from '../../webview-ui/protocol';
import type { FromReader } from '../../webview-ui/reader/protocol';
import { pointId } from './page';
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
