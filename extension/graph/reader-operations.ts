import { readObjects } from '../../core/git/objects';
import { formatBytes, MB } from '../../core/platform/text';
import { changedBlobs, commitChanges } from '../../core/workflows/reader/files';
import type { PageQuery } from '../../core/workflows/reader/model';
import { openReader, readEventText, readHindsight, readPage } from '../../core/workflows/reader/read';
import type { OperationTable } from '../worker/protocol';
import { renderPage } from './reader-markdown';

export const readerOperations = {
  readEventText,
  readHindsight,
  changedBlobs,
  commitChanges,
  async openReader(repo, id: string, event?: number) {
    const point = await openReader(repo, id, event);
    return { ...point, page: renderPage(point.page) };
  },
  readPage: async (repo, id: string, query: PageQuery) => renderPage(await readPage(repo, id, query)),
  async readBlobText(repo, id: string) {
    const [blob] = await readObjects(repo, [id], 50 * MB);
    if (blob?.type !== 'blob') return undefined;
    const { content, size } = blob;
    return content && !content.includes(0)
      ? new TextDecoder().decode(content)
      : `A binary or very large file of ${formatBytes(size)}, stored as ${id}.`;
  },
} satisfies OperationTable;
