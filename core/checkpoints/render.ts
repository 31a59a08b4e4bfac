import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { treeEntries } from '../git/diff';
import { Mode } from '../git/fast-import';
import { objectId, readObjects, streamObjects } from '../git/objects';
import { booleanSetting, type Repo } from '../git/repo';
import { git, joinRecords, splitRecords, type GitPlace } from '../git/run';
import { withTemporaryFolder } from '../git/scratch';
import { hasCode } from '../platform/errors';
import type { Content, Moment } from './model';
import { foldersAbove } from './paths';
import { readRaw } from './snapshot';
import { missingObject } from './store';

export interface WantedFile extends Content {
  path: string;
}

/** Where the rules for line endings and filters come from: the worktree, or else this tree. */
export type AttributeSource = string | undefined;

/** The source's own rules apply when the restore brings them back too. */
export function attributeSource(tree: string, restored: string[]): AttributeSource {
  return restored.some((path) => /(^|\/)\.gitattributes$/.test(path)) ? tree : undefined;
}

/** Writes files under `folder`, exactly as a restore will put them into the worktree. */
export async function renderFiles(
  repo: Repo,
  files: WantedFile[],
  folder: string,
  attributes: AttributeSource,
): Promise<void> {
  const [raw, referenced] = [files.filter((file) => file.raw), files.filter((file) => !file.raw)];
  if (raw.length > 0) await writeRaw(repo, raw, folder);
  if (referenced.length === 0) return;
  const paths = referenced.map(({ path }) => path);
  const run = (place: GitPlace) => checkOut(place, referenced, folder);
  await (attributes === undefined ? run(repo) : withRulesOf(repo, attributes, ruleFiles('.gitattributes', paths), run));
}

/** The id of the bytes that each of these files would have on disk, by path. */
export async function renderedIds(
  repo: Repo,
  files: WantedFile[],
  attributes?: AttributeSource,
): Promise<Map<string, string>> {
  const ids = new Map(files.map(({ path, id }) => [path, id]));
  const referenced = files.filter(({ raw }) => !raw);
  if (referenced.length === 0) return ids;
  return withTemporaryFolder(async (root) => {
    await renderFiles(repo, referenced, root, attributes);
    for (const { path } of referenced) ids.set(path, objectId(repo, 'blob', readRaw({ root }, path)));
    return ids;
  });
}

async function writeRaw(repo: Repo, files: WantedFile[], folder: string): Promise<void> {
  let index = 0;
  for await (const object of streamObjects(repo, files.map(({ id }) => `${id}\n`).join(''))) {
    const { path = '', mode } = files[index++] ?? {};
    if (!object?.content) throw missingObject(`the saved ${path}`);
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    if (mode === Mode.link && booleanSetting(repo, 'core.symlinks', true)) symlinkSync(object.content, file);
    else writeFileSync(file, object.content, { flag: 'wx', mode: mode === Mode.executable ? 0o777 : 0o666 });
  }
}

function checkOut(place: GitPlace, files: WantedFile[], folder: string): Promise<unknown> {
  return withTemporaryFolder(async (temporary) => {
    const env = { GIT_INDEX_FILE: join(temporary, 'index') };
    const input = joinRecords(files.map(({ path, mode, id }) => `${mode} ${id}\t${path}`));
    await git(place, ['update-index', '-z', '--index-info'], { env, input });
    return git(place, ['checkout-index', '--all', `--prefix=${folder}/`], { env });
  });
}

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
    return action({ ...repo, root, env: { ...repo.env, GIT_DIR: repo.gitDir, GIT_WORK_TREE: root } });
  });
}

type IgnoreRules = Pick<Moment, 'tree' | 'excludes'>;

/** Which of these paths a Checkpoint's ignore rules cover. It cannot tell whether it had such a file. */
export async function ignoredBy(repo: Repo, { tree, excludes }: IgnoreRules, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const output = await withRulesOf(repo, tree, ruleFiles('.gitignore', paths), (place) => {
    // No tree has a path with this name.
    const file = join(place.root, '.git');
    if (excludes !== undefined) writeFileSync(file, excludes);
    return git(place, ['check-ignore', '--no-index', '--stdin', '-z'], {
      // This command refuses literal pathspecs, so `./` keeps a leading colon from being magic.
      env: { GIT_LITERAL_PATHSPECS: '0' },
      config: excludes === undefined ? {} : { 'core.excludesFile': file },
      input: joinRecords(paths.map((path) => `./${path}`)),
      allow: [1],
    });
  });
  return new Set(splitRecords(output).map((path) => path.slice(2)));
}

/** As `ignoredBy`, for what may neither fail nor download for want of a file of rules, as in a partial clone. */
export const knownIgnoredBy = (repo: Repo, rules: IgnoreRules, paths: string[]): Promise<Set<string>> =>
  ignoredBy(repo, rules, paths).catch((error: unknown) => {
    if (hasCode(error, 'missing-object')) return new Set();
    throw error;
  });
