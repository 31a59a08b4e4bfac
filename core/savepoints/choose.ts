import { existsSync } from 'node:fs';
import { currentGitBranch, defaultGitBranch, GIT_BRANCHES, lifeOf, renamings } from '../git/branches';
import { readObjects } from '../git/objects';
import { toRepoPath, type Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { formatBytes, shortId } from '../platform/text';
import { logPoints, readPointFile, readPoints, sessionKey, type Point } from '../points/log';
import { gitBranchOf } from '../recording/carried';
import { workIn } from '../recording/work';
import type { SavepointDocument } from './format/document';
import { SAVEPOINT_FILE, SAVEPOINT_FOLDER } from './format/fields';
import { parseSavepoint } from './format/parse';
import { MAX_FILE_BYTES } from './format/read';
import { CHANGES_DETAIL, defaultSavepointPath } from './location';
import { readWithMarker, recallName } from './recall';
import { findRecord, SAVEPOINT_IN_POINT } from './record';
import { CAPTURED_AT } from './write/fields';
import { writeSavepoint } from './write/target';

// A worktree has one SAVEPOINT.md, and each of the Git branches that pass through it has a handoff of its own.

export interface ChosenSavepoint {
  path: string;
  document: SavepointDocument;
  /** The Point that it was read from, where the file holds another. */
  heldBy?: string;
  /** The Git branch that it is of, where that is not this one. */
  otherBranch?: string;
}

const SEARCHED = 5000;

/** The handoff of this Git branch: the file's, else the latest that a Point holds, else the file's all the same. */
export async function chooseSavepoint(repo: Repo): Promise<ChosenSavepoint> {
  const path = defaultSavepointPath(repo);
  const [document, current] = await Promise.all([readWithMarker(path), currentGitBranch(repo)]);
  const file = { path, document };
  if (current === undefined || recallName(document, 'Branch')?.replace(GIT_BRANCHES, '') === current) return file;
  // Only Cairn's own is known to be in a Point, and a tracked file changes with the branch by itself.
  const [record, tracked] = await Promise.all([findRecord(repo, document), git(repo, ['ls-files', '--', path])]);
  if (!record || tracked !== '') return file;

  const [points, renamed, { createdAt }] = await Promise.all([
    logPoints(repo, { limit: SEARCHED }),
    renamings(repo),
    lifeOf(repo, GIT_BRANCHES + current),
  ]);
  const work = await workIn(repo, points);
  /** It goes along with its Session's uncommitted work. */
  const branchOf = (point: Point) => {
    const [saved, session] = [gitBranchOf(point), work.find(({ key }) => key === sessionKey(point))];
    const isCarried = session?.points.every((each) => each.kind === 'commit' || gitBranchOf(each) === saved);
    return (isCarried ? session?.gitBranch : undefined) ?? (saved && renamed(saved, Date.parse(point.createdAt)));
  };
  const [own] = await readPoints(repo, [record.point]);
  const otherBranch = own && branchOf(own);
  if (otherBranch === undefined || otherBranch === current) return file;
  // An earlier branch of the same name had another task.
  const isOurs = (point: Point) =>
    branchOf(point) === current && (gitBranchOf(point) !== current || Date.parse(point.createdAt) >= createdAt);
  const ours = points.filter((point) => point.kind === 'savepoint' && isOurs(point));
  const [latest] = ours.sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  return (latest && (await heldBy(repo, latest.id))) ?? { ...file, otherBranch };
}

/** The worktree's own file stands for this Git branch's handoff. Any other is only itself. */
export const savepointFor = async (repo: Repo, path: string): Promise<ChosenSavepoint> =>
  toRepoPath(repo, path) === `${SAVEPOINT_FOLDER}/${SAVEPOINT_FILE}`
    ? chooseSavepoint(repo)
    : { path, document: await readWithMarker(path) };

/** Puts a Point's Savepoint in the worktree, and says whether it holds one. Only the two files that a save writes are taken. */
export async function bringSavepoint(repo: Repo, id: string): Promise<boolean> {
  const names = [`${id}:${SAVEPOINT_IN_POINT}`, `${id}:savepoint/${CHANGES_DETAIL}`];
  const [text, changes] = (await readObjects(repo, names, MAX_FILE_BYTES)).map((file) => {
    if (!file || (file.type === 'blob' && file.content)) return file?.content?.toString();
    const problem = `is not a file of at most ${formatBytes(MAX_FILE_BYTES)}`;
    throw new CairnError('damaged-point', `The Savepoint of Point ${shortId(id)} ${problem}.`);
  });
  if (text === undefined) return false;
  const details: Record<string, string> = changes === undefined ? {} : { [CHANGES_DETAIL]: changes };
  await writeSavepoint(defaultSavepointPath(repo), { text, details });
  return true;
}

async function heldBy(repo: Repo, point: string): Promise<ChosenSavepoint | undefined> {
  const text = await readPointFile(repo, point, SAVEPOINT_IN_POINT);
  return text === undefined
    ? undefined
    : { path: defaultSavepointPath(repo), document: parseSavepoint(text), heldBy: point };
}

/** The Savepoint that a Point holds, or else the latest of its own Session's or branch's before it. */
export async function savepointAt(repo: Repo, id: string): Promise<ChosenSavepoint> {
  const [named, ...earlier] = await logPoints(repo, { from: [id], limit: SEARCHED });
  const isKin = (point: Point) =>
    named !== undefined && gitBranchOf(point) === (gitBranchOf(named) ?? gitBranchOf(point));
  const point = [named ?? [], earlier.filter(isKin)].flat().find(({ kind }) => kind === 'savepoint');
  const held = point && (await heldBy(repo, point.id));
  if (held) return held;
  throw new CairnError('savepoint-missing', `Point ${shortId(id)} holds no Savepoint, and follows none.`, {
    next: { action: 'list-points' },
  });
}

/** As `chooseSavepoint`, but undefined where there is none to tell a new Session of. */
export async function openSavepoint(repo: Repo): Promise<ChosenSavepoint | undefined> {
  if (!existsSync(defaultSavepointPath(repo))) return undefined;
  const chosen = await chooseSavepoint(repo);
  return chosen.otherBranch !== undefined || (await isMerged(repo, chosen.document)) ? undefined : chosen;
}

/** Whether this Git branch is in the default one, here or on a remote, which has moved since the Savepoint was made. */
async function isMerged(repo: Repo, document: SavepointDocument): Promise<boolean> {
  const [current, usual] = await Promise.all([currentGitBranch(repo), defaultGitBranch(repo)]);
  if (current === undefined || usual === undefined || current === usual) return false;
  const [{ hasCommits }, holders] = await Promise.all([
    lifeOf(repo, GIT_BRANCHES + current),
    git(
      repo,
      ['for-each-ref', '--format=%(refname)', '--contains=HEAD', GIT_BRANCHES + usual, `refs/remotes/*/${usual}`],
      { allow: [129] },
    ),
  ]);
  const savedAt = Date.parse(recallName(document, CAPTURED_AT) ?? '');
  const lives = await Promise.all((holders.match(/.+/g) ?? []).map((ref) => lifeOf(repo, ref)));
  return hasCommits && lives.some(({ movedAt }) => movedAt >= savedAt - 1000);
}
