import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../agents/session';
import { isUnrecordedHome } from '../checkpoints/settings';
import { diffTrees } from '../git/diff';
import { emptyTree, isObjectId } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { lstatIfExists } from '../platform/files';
import { storedId } from '../points/encode';
import { relinkCommits } from '../points/links';
import { sessionKey, type Point } from '../points/log';
import type { FileChange } from '../points/manifest';
import { draftManifest } from '../points/store';
import { recordFailure, recordSuccess } from '../recording/activity';
import { CallLog } from '../recording/calls';
import { chooseSession } from '../recording/choose';
import { editTimes } from '../recording/edits';
import { saveSession, type SavedSession } from '../recording/save-session';
import { readStanding, refOf } from '../recording/standing';
import { readUnsavedEvents } from '../recording/unsaved';
import { pathFinder, sessionsHere } from '../recording/whereabouts';
import { blameAdded } from './added';

/** Only this many of the latest Sessions are read for edits that no Point holds. Those that one holds count at any age. */
const RECENT = 20;

interface Commit {
  id: string;
  subject: string;
  branch: string | null;
  /** What it was made on top of, or for an amend, in place of. */
  base: string | undefined;
}

/**
 * Makes a `commit` Point for HEAD, once for each Session that ran the commit, or whose lines it adds.
 * One unreadable Session does not cost the others theirs.
 */
export async function recordCommit(repo: Repo, committer?: Session): Promise<SavedSession[]> {
  const failures: unknown[] = [];
  const attempt = <T>(work: Promise<T>) => work.catch((error: unknown) => void failures.push(error));
  const [commit, caller, { sessions: recent, more }] = await Promise.all([
    readHead(repo),
    committer ?? attempt(chooseSession(repo, { newest: false })).then((chosen) => chosen?.session),
    sessionsHere(repo, { limit: RECENT }),
  ]);
  const base = commit.base ?? emptyTree(repo);
  const paths = new Set((await diffTrees(repo, base, commit.id)).map(({ path }) => path));
  const unsaved: Point[] = [];
  for (const session of recent) unsaved.push(...((await attempt(unsavedCalls(repo, session, paths))) ?? []));
  const authors = recent.length > 0 ? await sessionsIn(repo, base, commit.id, unsaved) : new Set<string | undefined>();
  const named = [...authors].flatMap((key) =>
    recent.some((each) => keyOf(each) === key) ? [] : (key?.replace(/^[^/]*\//, '') ?? []),
  );
  const older = more && named.length > 0 ? (await sessionsHere(repo, { named })).sessions : [];
  const sessions = [...recent, ...older];

  const saved: SavedSession[] = [];
  for (const session of [
    ...sessions.filter((each) => authors.has(keyOf(each))).reverse(),
    ...(caller ? [caller] : []),
  ]) {
    const point = await attempt(savePoint(repo, session, commit, session.id === caller?.id));
    if (point?.id) saved.push(point);
  }
  if (failures.length > 0) throw failures[0];
  return saved;
}

const keyOf = ({ agent, id }: Session) => `${agent}/${storedId(id)}`;

/** The edit calls that no Point holds yet, as the Point that would. Only a Session that may have written these paths is read. */
async function unsavedCalls(repo: Repo, session: Session, paths: Set<string>): Promise<Point[]> {
  const edited = [...(await editTimes(repo, session)).keys()];
  if (!edited.some((path) => paths.has(path) || !existsSync(join(repo.root, path)))) return [];
  const log = new CallLog();
  for await (const events of readUnsavedEvents(repo, session)) log.see(events);
  const manifest = draftManifest(
    {
      ...{ kind: 'turn', title: '', parents: [], resumedFrom: [], branch: null, git: {} },
      source: { agent: session.agent, session: storedId(session.id) },
      calls: log.trace(repo, pathFinder(repo, session), 0, false),
    },
    new Date(session.updatedAt),
  );
  return [{ ...manifest, id: '', author: '', manifest }];
}

/** The Sessions whose lines a commit adds, or whose change to a file is the commit's own, as a deletion can be. */
async function sessionsIn(
  repo: Repo,
  base: string,
  commit: string,
  unsaved: Point[],
): Promise<Set<string | undefined>> {
  const { files, claims } = await blameAdded(repo, base, commit, unsaved);
  const byLines = files.flatMap(({ lines }) => lines.flatMap(({ claim }) => claim?.point ?? []));
  const byBlobs = files.flatMap(({ path, from, before, after }) => {
    const isSame = (file: FileChange) =>
      file.path === path && file.after === after && (from !== undefined || file.before === before);
    return claims.byPath.get(path)?.find(({ point }) => point.manifest?.changes?.files.some(isSame))?.point ?? [];
  });
  return new Set([...byLines, ...byBlobs].map(sessionKey));
}

async function savePoint(repo: Repo, session: Session, { id, subject, branch }: Commit, ranIt: boolean) {
  if ((await readStanding(repo, refOf(session))).manifest?.git.commit === id) return undefined;
  return saveSession(repo, session, {
    kind: 'commit',
    title: subject,
    git: { head: id, branch, commit: id },
    worksHere: ranIt,
  });
}

async function readHead(repo: Repo): Promise<Commit> {
  const log = (...args: string[]) => git(repo, ['log', '--no-show-signature', ...args, 'HEAD', '--']);
  const [head, reflog, branch] = await Promise.all([
    log('-1', '--format=%H%x00%P%x00%s'),
    log('-2', '--walk-reflogs', '--format=%H %gs'),
    git(repo, ['symbolic-ref', '--quiet', '--short', 'HEAD'], { allow: [1] }),
  ]);
  const [id = '', parents = '', subject = ''] = head.split('\0');
  const amended = new RegExp(`^${id} commit \\(amend\\).*\\n(\\w+)`).exec(reflog)?.[1];
  return { id, subject, branch: branch || null, base: amended ?? (parents.split(' ')[0] || undefined) };
}

/** Each resolves to the number of Points that it made. */
const HANDLERS = {
  'post-commit': async (repo: Repo) => {
    // A rebase replays work that has its Points already. `post-rewrite` links them when it ends.
    const rebasing = ['rebase-merge', 'rebase-apply'].some((name) => lstatIfExists(join(repo.gitDir, name)));
    return rebasing ? 0 : (await recordCommit(repo)).length;
  },
  'post-rewrite': (repo: Repo, input: string) => {
    const pairs = input.split('\n').map((line) => line.split(' ', 2));
    return relinkCommits(
      repo,
      pairs.filter((pair): pair is [string, string] => pair.length === 2 && pair.every(isObjectId)),
    );
  },
};

/** The commit is made already, so a failure is kept for `status` and not thrown. */
export async function onGitHook(repo: Repo, hook: keyof typeof HANDLERS, input: string): Promise<void> {
  try {
    if (isUnrecordedHome(repo)) return;
    if ((await HANDLERS[hook]({ ...repo, isHook: true }, input)) > 0) await recordSuccess(repo, 'git');
  } catch (error) {
    await recordFailure(repo, 'git', hook, error);
  }
}
