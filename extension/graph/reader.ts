import * as z from 'zod/mini';
import type { FromReader } from '../../webview-ui/reader/protocol';
import { type Page, pointId } from './page';

export const readerMessage: z.ZodMiniType<FromReader> = z.object({ type: z.literal('reader.open'), point: pointId });

/** Gets only messages that `readerMessage` accepts. What it throws becomes a notification. */
export async function answerReader({ cairn, repository, post }: Page, { point }: FromReader): Promise<void> {
  post({ type: 'reader.point', point, markdown: await cairn.core.call('pointDocument', repository.root, point) });
}
