import { changeKind, diffTrees } from '../../git/diff';
import { emptyTree, objectSizes, readObjects } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { oneLine } from '../../platform/text';
import { readPoints } from '../../points/log';
import type { FileChange, Manifest } from '../../points/manifest';
import type { ReaderCommit, ReaderPoint } from './model';

const LISTED_FILES = 500;

const blobsOf = ({ before, after }: FileChange): string[] => [before ?? [], after ?? []].flat();

/** What a Point changed, and how much of it this repository still has. */
export async function describeFiles(
  repo: Repo,
  manifest: Manifest | undefined,
): Promise<Pick<ReaderPoint, 'files' | 'moreFiles' | 'written' | 'concurrent' | 'filesMissing'>> {
  const { files: all = [], omitted = 0, concurrent = false } = manifest?.changes ?? {};
  const listed = all.slice(0, LISTED_FILES);
  const checkpoint = manifest?.git.checkpoint;
  const wanted = listed.length > 0 ? listed.flatMap(blobsOf) : [checkpoint ?? []].flat();
  const present = await objectSizes(repo, wanted);
  const files = listed.map((file) => ({
    path: file.path,
    change: changeKind(file.before ?? undefined, file.after ?? undefined),
    added: file.hunks.reduce((sum, [, , , count]) => sum + count, 0),
    removed: file.hunks.reduce((sum, [, count]) => sum + count, 0),
    available: blobsOf(file).every((id) => present.has(id)),
  }));
  const filesMissing = wanted.some((id) => !present.has(id));
  const compared = new Set(all.map(({ path }) => path));
  const written = (manifest?.written ?? []).filter((path) => !compared.has(path));
  return { files, moreFiles: all.length - listed.length + omitted, written, concurrent, filesMissing };
}

/** Both sides of each file that a Point changed and that can be shown, or of the one at `path`. */
export async function changedBlobs(repo: Repo, id: string, path?: string) {
  const [point] = await readPoints(repo, [id]);
  const files = (point?.manifest?.changes?.files ?? []).filter((file) => path === undefined || file.path === path);
  const present = await objectSizes(repo, files.flatMap(blobsOf));
  return files
    .filter((file) => blobsOf(file).every((blob) => present.has(blob)))
    .map(({ path, before, after }) => ({ path, before, after }));
}

async function readCommit(repo: Repo, id: string) {
  const [object] = await readObjects(repo, [id]);
  if (object?.type !== 'commit') return undefined;
  const [header = '', subject = ''] = String(object.content).split('\n\n', 2);
  const author = /^author (.*) </m.exec(header)?.[1] ?? '';
  return { subject: oneLine(subject, 200), author: oneLine(author, 100), parent: /^parent (\w+)$/m.exec(header)?.[1] };
}

export async function describeCommit(repo: Repo, id: string): Promise<ReaderCommit> {
  const commit = await readCommit(repo, id);
  return { id, details: commit && { subject: commit.subject, author: commit.author } };
}

/** What a commit changed in its first parent. Undefined when this repository does not have it. */
export async function commitChanges(repo: Repo, id: string) {
  const commit = await readCommit(repo, id);
  const parent = commit?.parent ?? emptyTree(repo);
  return commit && { parent, changes: await diffTrees(repo, parent, id) };
}
