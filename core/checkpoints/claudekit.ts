import { diffTrees } from '../git/diff';
import { importTree } from '../git/fast-import';
import { emptyTree, treeOf } from '../git/objects';
import { textSetting, type Repo } from '../git/repo';
import { git } from '../git/run';
import { oneLine } from '../platform/text';
import type { Moment } from './model';

/** A stash that claudekit made. Cairn reads these and never changes them. */
export interface ClaudekitStash {
  id: string;
  number: null;
  kind: 'claudekit';
  description: string;
  createdAt: string;
  head: string;
  branch: string | null;
  /** Its place in the stash list now, such as `stash@{2}`. */
  stash: string;
  /** HEAD, the index, and the untracked files if it has any. */
  parents: string[];
}

/** Newest first. All worktrees share one stash list. */
export async function listClaudekitStashes(repo: Repo): Promise<ClaudekitStash[]> {
  // eslint-disable-next-line cairn/agent-names -- claudekit's own default, whichever agent is at work.
  const prefix = `${textSetting(repo, 'cairn.claudekitPrefix') ?? 'claude'}-checkpoint: `;
  const format = '--format=%H%x00%P%x00%ct%x00%gs%x00%s';
  const output = await git(repo, [
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--ignore-missing',
    format,
    'refs/stash',
    '--',
  ]);
  return output.split('\n').flatMap((line, position) => {
    const [id = '', parentIds = '', time, subject = '', title = ''] = line.split('\0');
    const message = subject.replace(/^On [^:]+: /, '');
    const parents = parentIds.split(' ');
    if (!message.startsWith(prefix) || parents.length < 2) return [];
    const description = oneLine(message.slice(prefix.length), 200);
    const createdAt = new Date(Number(time) * 1000).toISOString();
    return {
      id,
      number: null,
      kind: 'claudekit',
      description,
      createdAt,
      head: parents[0] ?? '',
      branch: /^(?:WIP on|On) ([^\s:]+): /.exec(title)?.[1] ?? null,
      stash: `stash@{${position}}`,
      parents,
    };
  });
}

export async function stashMoment(repo: Repo, { id, head, description, parents }: ClaudekitStash): Promise<Moment> {
  const [, indexCommit = head, untrackedCommit] = parents;
  const staged = await diffTrees(repo, head, indexCommit);
  const untracked = untrackedCommit ? await diffTrees(repo, emptyTree(repo), untrackedCommit) : [];
  const edits = untracked.flatMap(({ path, after }) => (after ? { path, ...after } : []));
  return {
    name: `claudekit's "${description}"`,
    tree: edits.length === 0 ? id : await importTree(repo, await treeOf(repo, id), edits),
    head,
    raw: [],
    skipped: [],
    index: staged.map(({ path, after }) => ({ path, stage: 0, entry: after })),
  };
}
