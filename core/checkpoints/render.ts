import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Mode } from '../git/fast-import';
import { streamObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { git, joinRecords, type GitPlace } from '../git/run';
import { withTemporaryFolder } from '../git/scratch';
import { booleanSetting } from '../git/settings';
import type { Entry } from '../git/status';
import { missingObject } from './store';
import { ruleFiles, withRulesOf } from './rules';

export interface WantedFile extends Entry {
  path: string;
  raw: boolean;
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
