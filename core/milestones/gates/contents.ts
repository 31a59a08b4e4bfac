import { readRaw } from '../../checkpoints/snapshot';
import type { TreeChange } from '../../git/diff';
import { Mode } from '../../git/fast-import';
import { streamObjects } from '../../git/objects';
import type { TurnFacts } from './gate';
import { MAX_FILE_BYTES } from './paths';

/** What Git LFS or an encrypting filter stores in place of a file. */
const isStandIn = (blob: Buffer) => /^(version https:\/\/git-lfs|\0GITCRYPT)/.test(blob.toString('latin1', 0, 32));

/** The new content of the changed files that `wanted` picks, one at a time. `large-file` refuses those left out. */
export async function* newContents(
  { repo, snapshot, work }: TurnFacts,
  wanted: (change: TreeChange) => boolean,
): AsyncGenerator<TreeChange & { content: Buffer }> {
  const changes = work.changes.filter((change) => change.after && wanted(change));
  if (changes.length === 0) return;
  const names = changes.map(({ after }) => `${after?.id ?? ''}\n`).join('');
  let index = 0;
  for await (const object of streamObjects(repo, names, MAX_FILE_BYTES)) {
    const change = changes[index++];
    if (!object || !change) throw new Error('Git lacks the content of a changed file.');
    if (!object.content) continue;
    const raw = isStandIn(object.content) ? snapshot.raw.find(({ path }) => path === change.path) : undefined;
    yield { ...change, content: raw ? (raw.content ?? readRaw(repo, raw.path)) : object.content };
  }
}

export const fileNamed =
  (name: RegExp) =>
  ({ path, after }: TreeChange): boolean =>
    after?.mode !== Mode.link && name.test(path);
