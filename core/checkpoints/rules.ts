import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { treeEntries } from '../git/diff';
import { readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { git, joinRecords, splitRecords, type GitPlace } from '../git/run';
import { withTemporaryFolder } from '../git/scratch';
import { foldersAbove } from './paths';
import { missingObject } from './store';

/** The places where a file of rules, such as `.gitignore`, could govern these paths. */
export function ruleFiles(name: string, paths: string[]): string[] {
  return [name, ...[...new Set(paths.flatMap(foldersAbove))].map((folder) => `${folder}/${name}`)];
}

/** Runs Git on a stand-in worktree that holds only a tree's own files of rules. */
export function withRulesOf<T>(
  repo: Repo,
  tree: string,
  files: string[],
  action: (place: GitPlace) => Promise<T>,
): Promise<T> {
  return withTemporaryFolder(async (root) => {
    const entries = [...(await treeEntries(repo, tree, files))].filter(([, { mode }]) => mode.startsWith('100'));
    const objects = await readObjects(
      repo,
      entries.map(([, { id }]) => id),
    );
    for (const [index, [path]] of entries.entries()) {
      const content = objects[index]?.content;
      if (!content) throw missingObject(`the saved ${path}`);
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    return action({ root, env: { ...repo.env, GIT_DIR: repo.gitDir, GIT_WORK_TREE: root } });
  });
}

/** Which of these paths a tree's own ignore rules cover. A Checkpoint cannot tell whether it had such a file. */
export async function ignoredBy(repo: Repo, tree: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const output = await withRulesOf(repo, tree, ruleFiles('.gitignore', paths), (place) =>
    git(place, ['check-ignore', '--no-index', '--stdin', '-z'], {
      // This command refuses literal pathspecs, so `./` keeps a leading colon from being magic.
      env: { GIT_LITERAL_PATHSPECS: '0' },
      input: joinRecords(paths.map((path) => `./${path}`)),
      allow: [1],
    }),
  );
  return new Set(splitRecords(output).map((path) => path.slice(2)));
}
