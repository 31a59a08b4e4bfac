import { diffTrees, type ChangeKind } from '../git/diff';
import { emptyTree, resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import { git, splitRecords } from '../git/run';
import { CairnError } from '../platform/errors';
import { shortId } from '../platform/text';
import { MILESTONE_TRAILER, VALIDATION_TRAILER } from './commit/message';

export interface Milestone {
  commit: string;
  /** Null for a repository's first commit. */
  parent: string | null;
  subject: string;
  author: string;
  createdAt: string;
  /** As `AGENT/ID`. */
  session: string;
  validation: string[];
}

export interface ShownMilestone extends Milestone {
  message: string;
  files: { path: string; change: ChangeKind }[];
}

const trailer = (key: string) => `%(trailers:key=${key},valueonly,unfold)`;
const FIELDS = ['%H', '%P', '%s', '%an', '%cI', trailer(MILESTONE_TRAILER), trailer(VALIDATION_TRAILER)];
const LOG = ['log', '--no-show-signature', '--encoding=UTF-8'];

async function readMilestones(repo: Repo, args: string[]): Promise<Milestone[]> {
  const records = splitRecords(await git(repo, [...LOG, '-z', `--format=${FIELDS.join('%x00')}`, ...args, '--']));
  const milestones: Milestone[] = [];
  for (let at = 0; at < records.length; at += FIELDS.length) {
    const [commit = '', parents = '', subject = '', author = '', createdAt = '', sessions = '', results = ''] =
      records.slice(at, at + FIELDS.length);
    const [parent, merged] = parents.split(' ');
    const [session] = sessions.split('\n');
    const validation = results.split('\n').filter(Boolean);
    if (session && !merged)
      milestones.push({ commit, parent: parent || null, subject, author, createdAt, session, validation });
  }
  return milestones;
}

/** The milestones in HEAD's history, newest first. */
export async function listMilestones(repo: Repo, limit?: number): Promise<Milestone[]> {
  const head = await resolveCommit(repo, 'HEAD');
  const most = limit === undefined ? [] : [`--max-count=${limit}`];
  return head ? readMilestones(repo, ['--basic-regexp', `--grep=^${MILESTONE_TRAILER}:`, ...most, head]) : [];
}

export async function requireCommit(repo: Repo, revision: string): Promise<string> {
  const commit = await resolveCommit(repo, revision);
  if (commit) return commit;
  throw new CairnError('unknown-revision', `There is no commit "${revision}".`, {
    next: { action: 'list-milestones' },
  });
}

export async function showMilestone(repo: Repo, revision: string): Promise<ShownMilestone> {
  const commit = await requireCommit(repo, revision);
  const [milestone] = await readMilestones(repo, ['-1', commit]);
  if (!milestone) {
    throw new CairnError('not-a-milestone', `${shortId(commit)} is not a milestone.`, {
      next: { action: 'list-milestones' },
    });
  }
  const [message, changes] = await Promise.all([
    git(repo, [...LOG, '-1', '--format=%B', commit, '--']),
    diffTrees(repo, milestone.parent ?? emptyTree(repo), commit),
  ]);
  return { ...milestone, message: message.trim(), files: changes.map(({ path, change }) => ({ path, change })) };
}
