import { agentName } from '../agents/profiles';
import type { Command } from '../platform/actions';
import { oneLine, plural, quotePath, section, shortId } from '../platform/text';
import type { SessionSummary } from '../points/log';
import type { BranchUpdate, FetchResult } from './fetch';
import type { FilesPlan } from './files';
import type { PushPlan } from './push';

export const describeSummary = ({ agent, id, title, points }: SessionSummary): string =>
  oneLine(`${agentName(agent)} ${id}: ${title} (${plural(points, 'Point')})`);

export function describePush(plan: PushPlan): string {
  const { remote, branch, sessions } = plan;
  const carried = plan.files ? describeFiles(plan.files, `${remote} (${plan.urls.join(', ')})`) : [];
  const loose = section('These Sessions worked on this Git branch, and stay behind:', plan.loose.map(describeSummary));
  if (plan.upToDate) return [`${remote} has all of ${branch} already.`, ...carried, ...loose].join('\n');
  const files = plan.privateFiles.map(({ path, reason }) => `${quotePath(path)} (${reason})`);
  // The user agrees to these lists, so they are never cut short.
  return [
    `${plural(plan.points, 'Point')} of ${branch} for ${remote} (${plan.urls.join(', ')})`,
    ...section(`Sessions new to ${remote}:`, sessions.filter(({ isNew }) => isNew).map(describeSummary), Infinity),
    ...section('More of these Sessions:', sessions.filter(({ isNew }) => !isNew).map(describeSummary), Infinity),
    ...section('Some of their turns were made on other Git branches:', plan.otherGitBranches, Infinity),
    ...section('They quote files that are ignored or outside the repository:', files, Infinity),
    ...carried,
    ...loose,
  ].join('\n');
}

const OUTCOMES: Record<BranchUpdate['outcome'], (update: BranchUpdate) => string> = {
  created: ({ tip }) => `created at ${shortId(tip)}`,
  'fast-forwarded': ({ behind }) => plural(behind, 'new Point'),
  joined: ({ behind, tip }) => `joined with ${plural(behind, 'new Point')} at ${shortId(tip)}`,
  diverged: ({ ahead, behind }) => `diverged, ${ahead} ahead and ${behind} behind`,
  ahead: ({ ahead }) => `${plural(ahead, 'Point')} to push`,
  'up-to-date': () => 'up to date',
};

/** `spell` is for a host that names the next steps in the text. */
export function describeFetch(result: FetchResult, spell?: (command: Command) => string): string {
  const step = (words: string, command: Command) => (spell ? `${words}: ${spell(command)}` : `${words}.`);
  const { remote, branches, files, deleted, skipped, damaged, withheld } = result;
  const updates = branches.map((update) => `${update.name}: ${OUTCOMES[update.outcome](update)}`);
  return [
    ...(updates.length > 0
      ? section(`Fetched from ${remote}:`, updates, Infinity)
      : [`No Points came from ${remote}.`]),
    ...(files > 0 ? [step(`The files of ${plural(files, 'Point')} came too`, { action: 'resume-in-worktree' })] : []),
    ...section(`Deleted on ${remote}; your own branches stay:`, deleted),
    ...section(
      'Skipped:',
      skipped.map(({ name, reason }) => `${name}: ${reason}`),
    ),
    ...section(
      'These cannot be read; the rest work:',
      damaged.map(({ reason }) => oneLine(reason)),
    ),
    ...section(`What you forgot was left out, but ${remote} still has it on:`, withheld),
    ...(spell && branches.some(({ outcome }) => outcome === 'diverged')
      ? [step('To continue from both sides', { action: 'fetch', remote, join: true })]
      : []),
  ].join('\n');
}

const FILES_CHANGED =
  'The files have changed since the last Point was saved, and go as they were then. To send them as they are now, ' +
  'save or stash first.';

const COMMITS_UNSURE = 'The remote may have some of these already. After `git fetch`, Cairn can tell.';

/** The user agrees to these lists, so they are never cut short. */
function describeFiles(files: FilesPlan, remote: string): string[] {
  const changes = files.changes.map(({ path, change }) => `${change.padEnd(8)} ${quotePath(path)}`);
  const leftOut = files.leftOut.map(({ path, reason }) => `${quotePath(path)} (${reason})`);
  const commits = files.commits.map(({ id, subject }) => `${shortId(id)} ${subject}`);
  const sent =
    changes.length > 0 ? section(`Uncommitted files for ${remote}:`, changes, Infinity) : ['No file is uncommitted.'];
  return [
    ...(files.upToDate ? [`${remote} has the files already.`] : sent),
    ...section('Not included:', leftOut, Infinity),
    ...section(`${plural(commits.length, 'unpushed commit')} of the project will go along:`, commits, Infinity),
    ...(files.unfetched && commits.length > 0 ? [COMMITS_UNSURE] : []),
    ...(files.changedSince ? [FILES_CHANGED] : []),
  ];
}
