import { join } from 'node:path';
import type { Fingerprint, Moment } from '../../checkpoints/model';
import { renderFiles } from '../../checkpoints/render';
import { ruleFiles, withRulesOf } from '../../checkpoints/rules';
import { readCheckpointState } from '../../checkpoints/store';
import { treeEntries } from '../../git/diff';
import { importTree } from '../../git/fast-import';
import { emptyTree, treeOf } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { git, joinRecords } from '../../git/run';
import { withTemporaryFolder } from '../../git/scratch';
import { parseIndex } from '../../git/status';

/** A Checkpoint's files as Git would commit them. Its own tree has raw bytes, which a filter may be there to keep in. */
export async function committedFiles(repo: Repo, checkpoint: Moment): Promise<Fingerprint> {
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
