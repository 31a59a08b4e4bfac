import * as z from 'zod/mini';
import type { ToWebview } from '../../webview-ui/protocol';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';

/** What the answer to a message may use. The repository is the panel's: no message can name another. */
export interface Page {
  cairn: Cairn;
  repository: Repository;
  post: (message: ToWebview) => void;
}

export const pointId = z.string().check(z.regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/));
