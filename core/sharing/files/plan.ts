import type { Drift } from '../../checkpoints/drift';
import { currentFingerprint } from '../../checkpoints/fingerprint';
import { SKIP_REASONS, type Fingerprint } from '../../checkpoints/model';
import { isSavepointPath } from '../../checkpoints/scan';
import { diffTrees } from '../../git/diff';
import { emptyTree, objectSizes, treeOf } from '../../git/objects';
import type { Destination } from '../../git/remotes';
import type { Repo } from '../../git/repo';
import { git } from '../../git/run';
import { CairnError } from '../../platform/errors';
import { shellQuote } from '../../platform/shell';
import { oneLine, plural } from '../../platform/text';
import { requireFilesOfPoint, type PointFiles } from '../../points/files';
import { PUBLISHED_FILES, writePublished } from '../../points/published';
import { redact } from '../../redaction/redact';
import { committedFiles } from './committed';
import { scanCommits, type FileSecret } from './scan';

/** What `--with-files` adds to a push. */
export interface FilesPlan {
  /** The ref on the remote, and the commit that it gets. */
  ref: string;
  commit: string;
  /** The remote has that ref already. */
  upToDate: boolean;
  /** The Point's HEAD, and how the files differ from it. */
  head: string | null;
  changes: Drift[];
  leftOut: { path: string; reason: string }[];
  /** The project's commits that go along, newest first. */
  commits: { id: string; subject: string }[];
  /** The remote has branches that were not fetched, and so may have some of `commits` after all. */
  unfetched: boolean;
  /** The files here are no longer those of the tip, which are the ones that go. */
  changedSince: boolean;
  /** Any of these stops the push. */
  secrets: FileSecret[];
}

const MAX_COMMITS = 1000;
const SAVE_FIRST = 'Run `cairn save` or `cairn stash` to record the files as they are now, then push again.';

/** Writes the commit of a Point's files, which no ref keeps yet, and works out what sending it would show. */
export async function planFiles(repo: Repo, tip: string, remote: string, places: Destination[]): Promise<FilesPlan> {
  const files = await requireFilesOfPoint(repo, tip, SAVE_FIRST);
  const { head, skipped } = files.moment;
  const fingerprint: Fingerprint =
    files.from === 'checkpoint'
      ? await committedFiles(repo, files.moment)
      : { tree: await treeOf(repo, files.moment.tree), stamps: [] };
  const commit = await commitOf(repo, files, fingerprint.tree);
  const ref = PUBLISHED_FILES + files.cited;
  const lacking = places.filter(({ refs }) => refs.get(ref) !== commit);
  if (lacking.some(({ refs }) => refs.has(ref))) throw otherFiles(remote, ref);

  const { commits, unfetched } = await unpushedCommits(repo, head, remote, lacking);
  const changes = await diffTrees(repo, head ?? emptyTree(repo), commit);
  const leftOut = new Map([
    ...fingerprint.stamps.map(({ path }) => [path, 'its changes are hidden from Git'] as const),
    ...skipped.map(({ path, reason }) => [path, SKIP_REASONS[reason]] as const),
  ]);
  return {
    ref,
    commit,
    upToDate: lacking.length === 0,
    head,
    changes: changes.filter(({ path }) => !isSavepointPath(path)).map(({ path, change }) => ({ path, change })),
    leftOut: Array.from(leftOut, ([path, reason]) => ({ path, reason })),
    commits,
    unfetched,
    changedSince: (await currentFingerprint(repo)).tree !== fingerprint.tree,
    secrets: lacking.length === 0 ? [] : await scanCommits(repo, [commit, ...commits.map(({ id }) => id)]),
  };
}

async function commitOf(repo: Repo, { from, cited, moment }: PointFiles, tree: string): Promise<string> {
  if (from === 'fetched') return moment.tree;
  const seconds = await git(repo, ['rev-list', '--no-walk', '--timestamp', cited]);
  const time = new Date(parseInt(seconds) * 1000);
  return (await writePublished(repo, { tree, head: moment.head, skipped: moment.skipped, time })).id;
}

/** Goes by what the remote says now. A remote-tracking branch may still have what was purged from it since. */
async function unpushedCommits(repo: Repo, head: string | null, remote: string, places: Destination[]) {
  const subjects = new Map<string, string>();
  let unfetched = false;
  for (const { refs } of head === null ? [] : places) {
    const held = await objectSizes(repo, [...refs.values()]);
    const input = [head, ...Array.from(held.keys(), (id) => `^${id}`), ''].join('\n');
    const output = await git(repo, ['rev-list', '--format=%x00%H %s', `--max-count=${MAX_COMMITS + 1}`, '--stdin'], {
      input,
    });
    for (const [, id = '', subject = ''] of output.matchAll(/\0(\w+) (.*)/g))
      subjects.set(id, oneLine(redact(subject).text, 100));
    unfetched ||= [...refs].some(([ref, id]) => ref.startsWith('refs/heads/') && !held.has(id));
  }
  if (subjects.size > MAX_COMMITS) {
    throw new CairnError('too-many-commits', `More than ${plural(MAX_COMMITS, 'commit')} would go with the files.`, {
      hint: unfetched
        ? `Run \`git fetch ${shellQuote(remote)}\`, so that Cairn can tell which it has, then push again.`
        : 'Push them with Git first.',
    });
  }
  return { commits: Array.from(subjects, ([id, subject]) => ({ id, subject })), unfetched };
}

function otherFiles(remote: string, ref: string): CairnError {
  return new CairnError('files-differ', `${remote} has other files for this Point, and Cairn never forces.`, {
    hint: `To replace them, run \`git push ${shellQuote(remote)} --delete ${ref}\`, then push again.`,
  });
}
