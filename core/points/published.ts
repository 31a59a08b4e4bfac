import { asRecord, asString, parseRecord } from '../agents/json';
import { SKIP_REASONS, type Skipped } from '../checkpoints/model';
import { foldersAbove, isSafePath } from '../checkpoints/paths';
import { importCommits, type NewCommit } from '../git/fast-import';
import { readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { git, splitRecords } from '../git/run';
import { CairnError } from '../platform/errors';
import { MB, quotePath } from '../platform/text';

// These lead into the project's history, so they lie outside `refs/points/`. Each is named for the Checkpoint that a
// Point cites, which stays the same when `forget` gives the Point another id.
export const PUBLISHED_FILES = 'refs/point-files/published/';
export const FETCHED_FILES = 'refs/point-files/remotes/';

export const fetchedFilesRefs = (remote: string): string => `${FETCHED_FILES}${remote}/`;

/** A Point's files as they travel: one commit on top of its HEAD. */
export interface PublishedFiles {
  id: string;
  head: string | null;
  skipped: Skipped[];
}

const FORMAT = 1;
const TRAILER = '\n\nCairn-Files: ';

/** The same files and author always give the same commit, so pushing again finds nothing to do. */
export async function writePublished(
  repo: Repo,
  {
    tree,
    head,
    skipped,
    time,
    author,
  }: Omit<PublishedFiles, 'id'> & Pick<NewCommit, 'time' | 'author'> & { tree: string },
): Promise<PublishedFiles> {
  const message = `Uncommitted files of a Point${TRAILER}${JSON.stringify({ format: FORMAT, skipped })}\n`;
  const [commit] = await importCommits(repo, [
    { author, time, message, parents: head ? [head] : [], base: tree, edits: [] },
  ]);
  if (!commit) throw new CairnError('git-failed', 'Git did not report the commit of the files.');
  return { id: commit.id, head, skipped };
}

/** Anyone may have written the object, so the answer is the files, or why it is none. */
export async function readPublished(repo: Repo, id: string): Promise<PublishedFiles | { fault: string }> {
  const [object] = await readObjects(repo, [id], 16 * MB);
  const text = (object?.type === 'commit' && object.content?.toString()) || '';
  const at = text.lastIndexOf(TRAILER);
  const facts = at < 0 ? undefined : parseRecord(Buffer.from(text.slice(at + TRAILER.length)));
  const format = facts?.['format'];
  const [head = null, another] = text.slice(0, text.indexOf('\n\n')).match(/(?<=^parent )\w+$/gm) ?? [];
  if (typeof format === 'number' && format > FORMAT) return { fault: `it has format ${format}; update Cairn` };
  if (format !== FORMAT || another !== undefined) return { fault: "it is not a Point's files" };
  const skipped = [facts?.['skipped']].flat().flatMap((each) => {
    const [path, reason = ''] = [asString(asRecord(each)['path']), asString(asRecord(each)['reason'])];
    return path && Object.hasOwn(SKIP_REASONS, reason) ? ({ path, reason } as Skipped) : [];
  });
  return { id, head, skipped };
}

/** Why a tree from elsewhere must not be written to disk, if so. One name twice could be a link and a folder behind it. */
export async function treeFault(repo: Repo, tree: string): Promise<string | undefined> {
  const paths = splitRecords(await git(repo, ['ls-tree', '-r', '-z', '--name-only', tree]));
  const files = new Set(paths);
  const unsafe = paths.find((path) => !isSafePath(path) || foldersAbove(path).some((folder) => files.has(folder)));
  return unsafe === undefined ? undefined : `the path ${quotePath(unsafe)} is not safe to write`;
}
