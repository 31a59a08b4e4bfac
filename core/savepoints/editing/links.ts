import { stat } from 'node:fs/promises';
import { basename, dirname, relative, resolve } from 'node:path';
import { openRepo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { isWithin } from '../../platform/paths';
import type { SavepointDocument } from '../format/document';
import { SAVEPOINT_FOLDER } from '../format/fields';
import type { Range } from '../format/lines';
import { fileMentions } from '../lint/workspace';

export interface FileLink {
  /** Absolute. */
  target: string;
  range: Range;
}

/** Each candidate costs a look at the disk. */
const MAX_CANDIDATES = 1000;

/** A file that cannot be looked at cannot be opened either, whatever the cause. */
const isFile = (path: string): Promise<boolean> =>
  stat(path).then(
    (stats) => stats.isFile(),
    () => false,
  );

/** Links to the detail files beside `file` and to the files under `root` that the text names, where they exist. */
export async function findLinks(document: SavepointDocument, file: string, root: string): Promise<FileLink[]> {
  const details = new Set(document.details.map(({ range }) => range.start));
  const candidates = [
    ...document.details.map((mention) => ({ ...mention, base: dirname(file) })),
    ...fileMentions(document)
      .filter(({ range }) => !details.has(range.start))
      .map((mention) => ({ ...mention, base: root })),
  ]
    .slice(0, MAX_CANDIDATES)
    .flatMap(({ path, range, base }) => {
      const target = resolve(base, path);
      return isWithin(base, target) ? { target, range } : [];
    });
  const exists = await Promise.all(candidates.map(({ target }) => isFile(target)));
  return candidates.filter((_link, index) => exists[index]).sort((a, b) => a.range.start - b.range.start);
}

/** The folder that a Savepoint's paths start from, spelled as `file` is, so that a link opens the editor's own tab. */
export async function findRoot(file: string): Promise<string> {
  const folder = dirname(file);
  try {
    const { root, cwd } = await openRepo(folder);
    return resolve(folder, relative(cwd, root));
  } catch (error) {
    // Git's refusal is shown by the drift check.
    if (!(error instanceof CairnError)) throw error;
    return basename(folder) === SAVEPOINT_FOLDER ? dirname(folder) : folder;
  }
}
