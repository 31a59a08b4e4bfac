import { basename, dirname, join, resolve } from 'node:path';
import { toRepoPath, type Repo } from '../../git/repo';
import { git } from '../../git/run';
import { CairnError, hasCode } from '../../platform/errors';
import { lstatIfExists, removeFile, writeAtomic } from '../../platform/files';
import { printable } from '../../platform/text';
import type { SavepointDocument } from '../format/document';
import { SAVEPOINT_FILE } from '../format/fields';
import { readSavepoint } from '../inspect';
import { CHANGES_DETAIL, defaultSavepointPath, prepareFolder, refuseLink, savepointFolderOf } from '../location';
import { findRecord } from '../record';
import type { Composition } from './compose';

/** What is already at the place of a save. */
export interface Existing {
  /** Undefined when it cannot be read. */
  document: SavepointDocument | undefined;
  /** Whether a Point holds this very text. */
  recorded: boolean;
  /** The text as it was saved, if a Point here has it. */
  saved?: SavepointDocument | undefined;
  /** That Point. */
  point?: string | undefined;
  /** Why replacing it needs `force`, if it does. */
  needsForce: string | undefined;
}

export function resolveOutput(repo: Repo, output: string | undefined): string {
  const path = output === undefined ? defaultSavepointPath(repo) : resolve(repo.cwd, output);
  const refuse = (problem: string): never => {
    throw new CairnError('invalid-output', `${path} ${problem}.`, { next: { action: 'choose-output' } });
  };
  if (basename(path) !== SAVEPOINT_FILE) refuse(`must be named ${SAVEPOINT_FILE}`);
  if (printable(path) !== path || /[\n\u2028\u2029]/.test(path)) refuse('holds a character that the marker cannot');
  if (toRepoPath(repo, path)?.toLowerCase().split('/').includes('.git')) refuse("is in Git's own folder");
  if (lstatIfExists(path)?.isDirectory()) refuse('is a folder');
  refuseLink(savepointFolderOf(path));
  return path;
}

export async function readExisting(repo: Repo, path: string): Promise<Existing | undefined> {
  if (!lstatIfExists(path)) return undefined;
  let document: SavepointDocument;
  try {
    document = await readSavepoint(path);
  } catch (error) {
    if (!hasCode(error, 'file-too-large', 'file-unreadable', 'savepoint-missing')) throw error;
    return { document: undefined, recorded: false, needsForce: 'cannot be read as a Savepoint' };
  }
  const repoPath = toRepoPath(repo, path);
  const [record, tracked] = await Promise.all([
    findRecord(repo, document),
    repoPath === undefined ? '' : git(repo, ['ls-files', '--', repoPath]),
  ]);
  if (!record?.unedited) {
    return {
      document,
      saved: record?.saved,
      point: record?.point,
      recorded: false,
      needsForce: record ? 'was edited by hand' : 'is in no Point of this repository',
    };
  }
  return {
    document,
    saved: record.saved,
    point: record.point,
    recorded: true,
    needsForce: tracked ? 'is tracked by Git' : undefined,
  };
}

/** The detail comes first, so that the Savepoint never cites a file that is not there. */
export async function writeSavepoint(
  path: string,
  { text, details }: Pick<Composition, 'text' | 'details'>,
): Promise<void> {
  const changes = details[CHANGES_DETAIL];
  const detailPath = join(dirname(path), CHANGES_DETAIL);
  await prepareFolder(path);
  if (changes !== undefined) {
    refuseLink(dirname(detailPath));
    await writeAtomic(detailPath, changes);
  }
  await writeAtomic(path, text);
  if (changes === undefined && lstatIfExists(dirname(detailPath))?.isDirectory()) removeFile(detailPath);
}
