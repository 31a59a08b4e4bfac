import { within } from '../../core/checkpoints/paths';
import type { RestoreRequest } from '../../core/checkpoints/restore/model';
import { SAVEPOINT_FOLDER } from '../../core/savepoints/format/fields';
import { fileUri, relativePath, type Repository } from '../repositories/repositories';
import { offerToSave, unsavedFiles } from '../repositories/unsaved';

const neverRestored = within([SAVEPOINT_FOLDER]);

/**
 * The edited files that a restore is about, not only those in its plan: one that matches on disk would still show other
 * text afterwards. Untitled editors have no file, so a restore leaves them as they are.
 */
export function unsavedWithin(repository: Repository, { exactly, paths }: RestoreRequest): string[] {
  const covered = within(exactly?.files ?? paths ?? ['']);
  return unsavedFiles(repository)
    .map((uri) => relativePath(repository, uri))
    .filter((path) => covered(path) && !neverRestored(path));
}

/** Gives the paths left unsaved, or undefined on Cancel. */
export const askToSave = (repository: Repository, paths: string[]): Promise<string[] | undefined> =>
  offerToSave(
    repository,
    paths.map((path) => fileUri(repository, path)),
    'Saved edits are put in a Checkpoint before any file changes, so Undo brings them back. Unsaved edits stay in their editors.',
  );
