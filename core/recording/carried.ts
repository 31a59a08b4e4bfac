import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSafePath } from '../checkpoints/paths';
import { GIT_BRANCHES, movesOfHead, renamings, type Move } from '../git/branches';
import { objectId, readObjects } from '../git/objects';
import { listCheckouts, type Repo } from '../git/repo';
import { lstatIfExists } from '../platform/files';
import { shortHash } from '../platform/hash';
import { MB } from '../platform/text';
import type { Point } from '../points/log';
import type { FileChange } from '../points/manifest';
import { everyWorktree } from '../state/store';

// Which Git branch a Session works on.

/** Work that is older than this many Sessions has been committed or dropped, and is not followed through checkouts. */
const FOLLOWED = 30;
const SAMPLED_FILES = 5;

/** Where HEAD was when a Point was saved. */
export const gitBranchOf = ({ manifest }: Point): string | undefined => manifest?.git.branch ?? manifest?.git.left;

/**
 * For each Session, that of its latest turn that changed files, else the one where its latest turn ended. Uncommitted
 * work takes its Session along to another. The Sessions are given as their Points, and both are newest first.
 */
export async function gitBranchesOf(repo: Repo, sessions: Point[][]): Promise<(string | undefined)[]> {
  if (!sessions.some((points) => points.some(gitBranchOf))) return sessions.map(() => undefined);
  const [renamed, ...logs] = await Promise.all([
    renamings(repo),
    ...everyWorktree(repo).map(({ gitDir }) => movesOfHead(gitDir)),
  ]);
  const moves = logs
    .flat()
    .map((move) => ({
      ...move,
      from: renamed(move.from, 1000 * move.second),
      to: renamed(move.to, 1000 * move.second),
    }))
    .sort((a, b) => a.second - b.second);

  const found: (string | undefined)[] = [];
  for (const points of sessions) {
    const placed = points.filter(gitBranchOf);
    const changing = placed.findIndex(({ manifest }) => manifest?.changes?.files.length || manifest?.written);
    const committed = placed.slice(0, Math.max(changing, 0)).findLast(({ kind }) => kind === 'commit');
    // Any other Point says where the Session was saved, which need not be where it worked.
    const point = committed ?? placed[changing] ?? placed.find(({ kind }) => kind === 'turn') ?? placed[0];
    const [name, time] = [point && gitBranchOf(point), Date.parse(point?.createdAt ?? '')];
    const home = name === undefined ? undefined : renamed(name, time);
    const files = found.length < FOLLOWED ? point?.manifest?.changes?.files : undefined;
    const later = moves.filter(({ second }) => second >= Math.floor(time / 1000));
    found.push(home !== undefined && files ? await follow(repo, home, files, later) : home);
  }
  return found;
}

/** Goes with HEAD until a commit holds the work. If none does, nor the files at the end, it was left where it was made. */
async function follow(repo: Repo, home: string, files: FileChange[], moves: Move[]): Promise<string> {
  const sample = files.filter(({ path }) => isSafePath(path) && !path.includes('\n')).slice(0, SAMPLED_FILES);
  const route: { branch: string; commit: string | undefined }[] = [];
  let branch = home;
  for (const { from, to, left } of moves) {
    if (from !== branch) continue;
    route.push({ branch, commit: left });
    branch = to;
  }
  if (route.length === 0 || sample.length === 0) return home;
  const stops = [...route.slice(0, 20), { branch, commit: GIT_BRANCHES + branch }];
  const blobs = await readObjects(
    repo,
    stops.flatMap(({ commit = 'none' }) => sample.map(({ path }) => `${commit}:${path}`)),
    MB,
  );
  const holdsAll = (contents: (Buffer | undefined)[]) =>
    sample.filter((file, at) => holds(repo, file, contents[at])).length > sample.length / 2;
  const holder = stops.find((_, at) =>
    holdsAll(blobs.slice(at * sample.length, (at + 1) * sample.length).map((blob) => blob?.content)),
  );
  if (holder) return /^[\da-f]{40,}$/.test(holder.branch) ? home : holder.branch;
  const root = (await listCheckouts(repo)).find((each) => each.branch === branch)?.root;
  return root !== undefined && holdsAll(sample.map(({ path }) => readSmall(join(root, path)))) ? branch : home;
}

function readSmall(file: string): Buffer | undefined {
  const stat = lstatIfExists(file);
  return stat?.isFile() && stat.size <= MB ? readFileSync(file) : undefined;
}

/** Whether a file is as the turn left it, or still has most of the lines that it added. */
function holds(repo: Repo, { before, after, lines }: FileChange, content: Buffer | undefined): boolean {
  const id = content && objectId(repo, 'blob', content);
  if (id === (after ?? undefined) || !content || id === before) return id === (after ?? undefined);
  const present = new Set(
    content
      .toString()
      .split(/\r?\n/)
      .map((line) => shortHash(line, 8)),
  );
  const added = [...new Set(lines)];
  return added.filter((line) => present.has(line)).length > added.length / 2;
}
