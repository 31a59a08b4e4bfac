import { join } from 'node:path';
import type { Drift } from '../checkpoints/drift';
import { currentFingerprint } from '../checkpoints/fingerprint';
import { SKIP_REASONS, type Fingerprint, type Moment } from '../checkpoints/model';
import { renderFiles, ruleFiles, withRulesOf } from '../checkpoints/render';
import { isSavepointPath } from '../checkpoints/scan';
import { readCheckpointState } from '../checkpoints/store';
import { diffTrees, treeEntries } from '../git/diff';
import { CAIRN_AUTHOR, importTree, Mode, userIdentity } from '../git/fast-import';
import { emptyTree, objectSizes, streamObjects, treeOf } from '../git/objects';
import { fetchObjects } from '../git/partial';
import type { Connection, Destination } from '../git/remotes';
import type { Repo } from '../git/repo';
import { downloading, git, joinRecords } from '../git/run';
import { withTemporaryFolder } from '../git/scratch';
import { parseIndex } from '../git/status';
import type { Advice } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { shellQuote } from '../platform/shell';
import { formatBytes, MB, oneLine, plural, quotePath, shortId } from '../platform/text';
import { requireFilesOfPoint, type PointFiles } from '../points/files';
import { readPublished, writePublished } from '../points/published';
import { findSecrets, isSecretFile, redact } from '../redaction/redact';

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
const SAVE_FIRST: Advice = {
  hint: 'Record the files as they are now, then push again.',
  next: [{ action: 'stash' }, { action: 'save', lead: 'For a handoff too' }],
};

/** Writes the commit of a Point's files, which no ref keeps yet, and works out what sending it would show. */
export async function planFiles(
  repo: Repo,
  tip: string,
  remote: string,
  { places, prefix }: { places: Destination[]; prefix: string },
  connection: Connection,
): Promise<FilesPlan> {
  const files = await requireFilesOfPoint(repo, tip, SAVE_FIRST);
  const { head, skipped } = files.moment;
  const fingerprint: Fingerprint =
    files.from === 'checkpoint'
      ? await committedFiles(repo, files.moment)
      : { tree: await treeOf(repo, files.moment.tree), stamps: [] };
  const ref = prefix + files.cited;
  const theirs = places.map(({ refs }) => refs.get(ref)).find(Boolean);
  const commit = await commitOf(repo, files, fingerprint.tree, theirs);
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
    secrets: lacking.length === 0 ? [] : await scanCommits(repo, [commit, ...commits.map(({ id }) => id)], connection),
  };
}

/** `theirs` is the commit that the remote has for them. It stands if it holds the same, whoever made it. */
async function commitOf(
  repo: Repo,
  { from, cited, moment }: PointFiles,
  tree: string,
  theirs: string | undefined,
): Promise<string> {
  if (from === 'fetched') return moment.tree;
  const seconds = await git(repo, ['rev-list', '--no-walk', '--timestamp', cited]);
  const files = { tree, head: moment.head, skipped: moment.skipped, time: new Date(parseInt(seconds) * 1000) };
  const { id } = await writePublished(repo, { ...files, author: userIdentity(repo) });
  if (theirs === undefined || theirs === id) return id;
  // No ref here keeps a commit that was pushed, so one made without an identity is made again to compare.
  await writePublished(repo, { ...files, author: CAIRN_AUTHOR });
  const held = await readPublished(repo, theirs);
  return 'head' in held && held.head === moment.head && (await treeOf(repo, theirs)) === tree ? theirs : id;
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

/** A Checkpoint's files as Git would commit them. Its own tree has raw bytes, which a filter may be there to keep in. */
async function committedFiles(repo: Repo, checkpoint: Moment): Promise<Fingerprint> {
  const kept = (await readCheckpointState(repo, checkpoint.tree))?.fingerprint;
  const own = await treeOf(repo, checkpoint.tree);
  if (kept) return { tree: own, ...kept };

  // A Point also cites a manual or safety Checkpoint that had the same files, and those keep no fingerprint.
  const skipped = checkpoint.skipped.map(({ path }) => path);
  const unchanged = await treeEntries(repo, checkpoint.head ?? emptyTree(repo), skipped);
  const edits = [...Array.from(unchanged, ([path, entry]) => ({ path, ...entry })), ...(await clean(repo, checkpoint))];
  return { tree: await importTree(repo, own, edits), stamps: [] };
}

/** Adds the raw files to an index of their own, in a stand-in worktree with the Checkpoint's attributes. */
async function clean(repo: Repo, { tree, head, raw }: Moment) {
  if (raw.length === 0) return [];
  const [saved, committed] = await Promise.all([
    treeEntries(repo, tree, raw),
    treeEntries(repo, head ?? emptyTree(repo), raw),
  ]);
  const files = Array.from(saved, ([path, entry]) => ({ path, ...entry, raw: true }));
  const rules = ruleFiles('.gitattributes', raw).filter((path) => !saved.has(path));
  return withRulesOf(repo, tree, rules, (place) =>
    withTemporaryFolder(async (folder) => {
      const env = { GIT_INDEX_FILE: join(folder, 'index') };
      await renderFiles(repo, files, place.root, undefined);
      // Git keeps CRLF that it already holds.
      const held = Array.from(committed, ([path, { mode, id }]) => `${mode} ${id}\t${path}`);
      await git(place, ['update-index', '-z', '--index-info'], { env, input: joinRecords(held) });
      await git(place, ['update-index', '--add', '-z', '--stdin'], {
        env,
        config: { 'core.ignoreStat': 'false' },
        input: joinRecords([...saved.keys()]),
      });
      return parseIndex(await git(place, ['ls-files', '--stage', '-z'], { env }));
    }),
  );
}

export interface FileSecret {
  commit: string;
  /** Null for the commit's message. */
  path: string | null;
  /** Null when the file's name gives it away. */
  line: number | null;
  kind: string;
}

interface Written {
  commit: string;
  path: string | null;
  id: string;
  /** What the commit's parents have at that path. */
  earlier: string[];
}

const MAX_SCANNED_BYTES = 100 * MB;

/** The first secret that each of these commits adds to each file. One that a later commit took out would still go. */
async function scanCommits(repo: Repo, commits: string[], connection: Connection): Promise<FileSecret[]> {
  const messages = commits.map((id) => ({ commit: id, path: null, id, earlier: [] }));
  const written: Written[] = [...(await writtenFiles(downloading(repo), commits)), ...messages];
  const ids = written.flatMap(({ id, earlier }) => [id, ...earlier]);
  await fetchObjects(repo, ids, connection);
  const objects = streamObjects(repo, ids.map((id) => `${id}\n`).join(''), MAX_SCANNED_BYTES);
  const next = async () => {
    const result = await objects.next();
    return result.done ? undefined : result.value?.content;
  };
  const secrets: FileSecret[] = [];
  try {
    for (const { commit, path, earlier } of written) {
      const content = await next();
      if (!content) throw unreadable(path ?? commit);
      // Whole files are scanned, since a key spans lines, and attributes can hide a file from a patch.
      const text = content.toString('utf8', path === null ? content.indexOf('\n\n') + 2 : 0);
      let added = findSecrets(text);
      for (let count = earlier.length; count > 0; count--) {
        const before = await next();
        const known = secretsIn(added.length > 0 ? (before?.toString() ?? '') : '');
        added = added.filter(({ start, end }) => !known.has(text.slice(start, end)));
      }
      const [first] = added;
      if (path !== null && isSecretFile(path)) secrets.push({ commit, path, line: null, kind: 'secret-file' });
      else if (first)
        secrets.push({ commit, path, line: text.slice(0, first.start).split('\n').length, kind: first.kind });
    }
  } finally {
    await objects.return(undefined);
  }
  return secrets;
}

const secretsIn = (text: string) => new Set(findSecrets(text).map(({ start, end }) => text.slice(start, end)));

/** Of a merge, the files that differ from every parent. The others are in a commit of their own. */
async function writtenFiles(repo: Repo, commits: string[]): Promise<Written[]> {
  const args = ['diff-tree', '--stdin', '-r', '-z', '-c', '--raw', '--root', '--no-renames', '--no-abbrev'];
  const output = await git(repo, args, { input: commits.map((id) => `${id}\n`).join('') });
  const written: Written[] = [];
  let commit = '';
  for (const [, header, colons = '', record = '', path = ''] of output.matchAll(/(\w+)\0|(:+)([^\0]*)\0([^\0]*)\0/g)) {
    commit = header ?? commit;
    const [fields, parents] = [record.split(' '), colons.length];
    const blobs = fields
      .slice(parents + 1, -1)
      .map((id, side) => (/[^0]/.test(id) && fields[side] !== Mode.submodule ? id : undefined));
    const id = blobs.pop();
    if (id !== undefined) written.push({ commit, path, id, earlier: blobs.flatMap((each) => each ?? []) });
  }
  return written;
}

function unreadable(path: string): CairnError {
  const cause = `is missing or larger than ${formatBytes(MAX_SCANNED_BYTES)}`;
  return new CairnError('unscannable-file', `${quotePath(path)} ${cause}, so it cannot be checked. Nothing was sent.`, {
    hint: 'Commit it and push it with Git, then save and push again.',
  });
}

export const listFileSecrets = (files: FilesPlan): string[] =>
  placeFileSecrets(files).map(({ where, what }) => `${where}  ${what}`);

/** Never holds a secret itself. */
export const placeFileSecrets = (files: FilesPlan): { where: string; what: string }[] =>
  files.secrets.map(({ commit, path, line, kind }) => {
    const place = path === null ? 'the message' : `${quotePath(path)}${line === null ? '' : `:${line}`}`;
    const what = line === null ? 'an environment file or a private key' : kind;
    return { where: commit === files.commit ? place : `${place} in commit ${shortId(commit)}`, what };
  });
