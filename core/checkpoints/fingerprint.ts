import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { importTree, Mode, type TreeEdit } from '../git/fast-import';
import { emptyTree, resolveCommit } from '../git/objects';
import { textSetting, withoutIndex, type Repo } from '../git/repo';
import { git, joinRecords, splitRecords } from '../git/run';
import { withScratchObjects, withTemporaryFolder } from '../git/scratch';
import { parseIndex, type StatusEntry } from '../git/status';
import { lstatIfExists } from '../platform/files';
import { shortHash } from '../platform/hash';
import type { Fingerprint } from './model';
import { foldersAbove } from './paths';
import { isSavepointPath } from './scan';
import { takeSnapshot, type Snapshot } from './snapshot';

/** The fingerprint as one word: its tree's id, followed by a hash of the stamps if it has any. */
export function fingerprintId({ tree, stamps }: Fingerprint): string {
  if (stamps.length === 0) return tree;
  return `${tree}+${shortHash(JSON.stringify(stamps), 12)}`;
}

/** The fingerprint of the files now. Nothing is stored, so its tree may not exist afterwards. */
export async function currentFingerprint(repo: Repo): Promise<Fingerprint> {
  const snapshot = await takeSnapshot(repo);
  return withScratchObjects(repo, (scratch) => writeFingerprint(scratch, snapshot));
}

/** Writes the objects of a snapshot's fingerprint. The cost follows what changed, not the size of the index. */
export async function writeFingerprint(repo: Repo, snapshot: Snapshot): Promise<Fingerprint> {
  const { scan, raw, skipped } = snapshot;
  const hidden = new Set(scan.hidden);
  const rawIds = new Map(raw.map(({ path, id }) => [path, id]));
  const stamps = new Map(scan.hidden.map((path) => [path, rawIds.get(path) ?? 'absent']));
  for (const { path, stamp } of skipped) if (stamp) stamps.set(path, stamp);

  const entries = scan.entries.filter(({ path }) => !isSavepointPath(path));
  const unstaged = entries.filter(({ path, code }) => code[1] !== '.' && rawIds.has(path) && !hidden.has(path));
  const [cleaned, repositories] = await Promise.all([asCommitted(repo, unstaged), repositoryHeads(repo, skipped)]);
  const edits: TreeEdit[] = [
    { path: '.savepoint' },
    ...entries.filter(({ code }) => code === 'D.').map(({ path }) => ({ path })),
    ...entries.flatMap(({ path, code, index }) => (index && code[0] !== '.' ? { path, ...index } : [])),
    ...snapshot.deleted.filter((path) => !hidden.has(path)).map((path) => ({ path })),
    ...snapshot.referenced,
    ...cleaned,
    ...repositories,
  ];
  return {
    tree: await importTree(repo, scan.headTree, edits),
    stamps: [...stamps].map(([path, stamp]) => ({ path, stamp })).sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

/** Attributes under which Git may commit other bytes than a file has, even one without a carriage return. */
const CONVERSIONS = ['filter', 'ident', 'working-tree-encoding'];

/** Whether the fingerprint is simply the snapshot's own tree, as it mostly is. A Checkpoint then needs no second one. */
export async function isOwnFingerprint(repo: Repo, { scan, raw, skipped }: Snapshot): Promise<boolean> {
  if (skipped.length + scan.hidden.length > 0 || raw.some(({ content }) => content?.includes(0x0d) ?? true))
    return false;
  const staged = new Map(scan.entries.map(({ path, code, index }) => [path, code[1] === '.' ? index?.id : undefined]));
  if (raw.some(({ path, id }) => (staged.get(path) ?? id) !== id)) return false;
  if (raw.length === 0 || !mayHaveAttributes(repo, raw)) return true;
  const attributes = await git(repo, ['check-attr', '-z', '--stdin', ...CONVERSIONS], {
    env: withoutIndex(repo),
    input: joinRecords(raw.map(({ path }) => path)),
  });
  return splitRecords(attributes).every(
    (value, index) => index % 3 !== 2 || value === 'unspecified' || value === 'unset',
  );
}

/** Where Git for Windows, Homebrew and Apple keep the system's own is not known here, and those name no conversion. */
function mayHaveAttributes(repo: Repo, files: { path: string }[]): boolean {
  const folders = new Set(['', ...files.flatMap(({ path }) => foldersAbove(path))]);
  const places = [
    ...[...folders].map((folder) => join(repo.root, folder, '.gitattributes')),
    join(repo.commonDir, 'info', 'attributes'),
    join(process.env['XDG_CONFIG_HOME'] || join(homedir(), '.config'), 'git', 'attributes'),
    '/etc/gitattributes',
  ];
  const isSet = ['core.attributesFile', 'attr.tree'].some((key) => textSetting(repo, key) !== undefined);
  return isSet || places.some((place) => existsSync(place));
}

/** Stages files into an index that holds only them, so that filters and line endings apply as in `git add`. */
async function asCommitted(repo: Repo, entries: StatusEntry[]): Promise<TreeEdit[]> {
  if (entries.length === 0) return [];
  return withTemporaryFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    // What is staged matters: Git keeps CRLF that it already holds, and a mode that the file system cannot show.
    const known = entries.flatMap(({ path, index, stages }) => {
      const entry = index ?? stages?.[1];
      return entry ? `${entry.mode} ${entry.id}\t${path}` : [];
    });
    if (known.length > 0) await git(repo, ['update-index', '-z', '--index-info'], { env, input: joinRecords(known) });
    await git(repo, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
      env,
      config: { 'core.ignoreStat': 'false' },
      input: joinRecords(entries.map(({ path }) => path)),
    });
    return parseIndex(await git(repo, ['ls-files', '--stage', '-z'], { env }));
  });
}

/** Git commits a repository inside the worktree as the commit that it has checked out. */
async function repositoryHeads(repo: Repo, skipped: Snapshot['skipped']): Promise<TreeEdit[]> {
  const edits: TreeEdit[] = [];
  for (const { path, reason } of skipped) {
    const root = join(repo.root, path);
    if ((reason !== 'submodule' && reason !== 'nested-repository') || !lstatIfExists(join(root, '.git'))) continue;
    const id = await resolveCommit({ root }, 'HEAD');
    if (id?.length === emptyTree(repo).length) edits.push({ path, mode: Mode.submodule, id });
  }
  return edits;
}
