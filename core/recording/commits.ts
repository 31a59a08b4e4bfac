import { join } from 'node:path';
import type { Session } from '../agents/session';
import { isUnrecordedHome } from '../checkpoints/settings';
import { diffTrees } from '../git/diff';
import { emptyTree, isObjectId } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { lstatIfExists } from '../platform/files';
import { relinkCommits } from '../points/links';
import { recordFailure, recordSuccess } from './activity';
import { chooseSession } from './choose';
import { settleEdits, uncommittedEdits } from './edits';
import { saveSession, type SavedSession } from './save-session';
import { readStanding, refOf } from './standing';
import { sessionsHere } from './whereabouts';

interface Commit {
  id: string;
  subject: string;
  branch: string | null;
  /** What it was made on top of, or for an amend, in place of. */
  base: string | undefined;
}

/**
 * Makes a `commit` Point for HEAD, once for each Session that ran the commit, or that changed a committed path since
 * that path was last committed. One unreadable Session does not cost the others theirs.
 */
export async function recordCommit(repo: Repo, committer?: Session): Promise<SavedSession[]> {
  const failures: unknown[] = [];
  const attempt = <T>(work: Promise<T>) => work.catch((error: unknown) => void failures.push(error));
  const [commit, caller, { sessions }] = await Promise.all([
    readHead(repo),
    committer ?? attempt(chooseSession(repo, { newest: false })).then((chosen) => chosen?.session),
    sessionsHere(repo),
  ]);
  const paths = (await diffTrees(repo, commit.base ?? emptyTree(repo), commit.id)).map(({ path }) => path);
  const committed = new Set(paths);

  const edits = new Map<Session, [string, number][]>();
  for (const session of sessions) {
    const own = [...((await attempt(uncommittedEdits(repo, session))) ?? [])].filter(([path]) => committed.has(path));
    if (own.length > 0) edits.set(session, own);
  }
  const oldest = [...edits.values()].flat().reduce((least, [, at]) => Math.min(least, at), Infinity);
  const lastCommitted = await commitTimes(repo, commit.base, oldest);
  const authors = [...edits].filter(([, own]) => own.some(([path, at]) => at >= (lastCommitted.get(path) ?? 0)));

  const saved: SavedSession[] = [];
  for (const session of [...authors.map(([author]) => author).reverse(), ...(caller ? [caller] : [])]) {
    const point = await attempt(savePoint(repo, session, commit, session.id === caller?.id));
    if (point?.id) saved.push(point);
  }
  for (const session of edits.keys()) await settleEdits(repo, session, paths);
  if (failures.length > 0) throw failures[0];
  return saved;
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

/** When each path was last committed in the history of `base`, as far back as `since`. */
async function commitTimes(repo: Repo, base: string | undefined, since: number): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  if (base === undefined || since === Infinity) return times;
  const commits = await git(repo, ['rev-list', `--max-age=${Math.floor(since / 1000)}`, base]);
  const args = ['diff-tree', '--stdin', '-r', '-z', '--root', '--name-only', '--no-renames', '--format=/%ct'];
  let time = 0;
  for (const record of (await git(repo, args, { input: `${commits}\n` })).split(/\0\n?/)) {
    // No path starts with a slash.
    if (record.startsWith('/')) time = Number(record.slice(1)) * 1000;
    else times.set(record, Math.max(times.get(record) ?? 0, time));
  }
  return times;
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
    if ((await HANDLERS[hook](repo, input)) > 0) await recordSuccess(repo, 'git');
  } catch (error) {
    await recordFailure(repo, 'git', hook, error);
  }
}
