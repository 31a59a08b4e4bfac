import { join } from 'node:path';
import type { Content } from '../checkpoints/model';
import { isSafePath } from '../checkpoints/paths';
import { renderFiles } from '../checkpoints/render';
import { isSavepointPath } from '../checkpoints/scan';
import { readRaw } from '../checkpoints/snapshot';
import { Mode } from '../git/fast-import';
import { readObjects } from '../git/objects';
import { fetchCommitted } from '../git/partial';
import type { Repo } from '../git/repo';
import { withTemporaryFolder } from '../git/scratch';
import { CairnError } from '../platform/errors';
import { quotePath } from '../platform/text';
import type { FileChange } from '../points/manifest';
import { REDACTED } from '../redaction/redact';

/** A file's bytes in the working tree, or a link's target. */
export interface Version {
  mode: string;
  content: Buffer;
}

/** A side is undefined where there is no such file. */
export interface Edit<Side = Content & Version> {
  path: string;
  before: Side | undefined;
  after: Side | undefined;
}

/** What a turn did, newest first, with each file as a checkout would write it. */
export async function readEdits(repo: Repo, changes: FileChange[]): Promise<Edit[]> {
  const edits = netEdits(changes);
  // A fetched manifest can name any path.
  const unsafe = edits.find(({ path }) => !isSafePath(path) || isSavepointPath(path) || path.includes('\0'));
  if (unsafe) {
    throw new CairnError('unsafe-path', `The turn names ${quotePath(unsafe.path)}, where Cairn does not write.`);
  }
  const hidden = edits.find(({ path }) => path.includes(REDACTED));
  if (hidden) throw new CairnError('incomplete-turn', `The name of ${quotePath(hidden.path)} was not kept whole.`);
  await requireBlobs(repo, edits);
  const [before, after] = await Promise.all([checkOut(repo, edits, 'before'), checkOut(repo, edits, 'after')]);
  return edits.map((edit) => ({ path: edit.path, before: before.get(edit), after: after.get(edit) })).reverse();
}

const sameEntry = (a?: Content, b?: Content) => a?.id === b?.id && a?.mode === b?.mode;

/** Joins the changes to a file where one starts from what the last one left. */
function netEdits(changes: FileChange[]): Edit<Content>[] {
  const edits: Edit<Content>[] = [];
  const latest = new Map<string, Edit<Content>>();
  for (const { path, modes, raw, ...ids } of changes) {
    const [before, after] = [ids.before, ids.after].map((id, side) =>
      id === null ? undefined : { id, mode: modes?.[side] ?? Mode.file, raw: raw?.[side] === true },
    );
    const last = latest.get(path);
    if (last && sameEntry(last.after, before)) last.after = after;
    else {
      const edit = { path, before, after };
      edits.push(edit);
      latest.set(path, edit);
    }
  }
  return edits.filter(({ before, after }) => !sameEntry(before, after));
}

async function requireBlobs(repo: Repo, edits: Edit<Content>[]): Promise<void> {
  const needed = edits.flatMap(({ path, before, after }) =>
    [before, after].flatMap((side) => (side ? { path, ...side } : [])),
  );
  await fetchCommitted(repo, needed);
  const objects = await readObjects(
    repo,
    needed.map(({ id }) => id),
    0,
  );
  const lost = new Set(needed.filter((_, at) => objects[at]?.type !== 'blob').map(({ path }) => quotePath(path)));
  if (lost.size === 0) return;
  throw new CairnError(
    'turn-files-gone',
    `This repository lacks the turn's versions of ${[...lost].join(', ')}. Its Checkpoints were deleted or pruned, or it ran in another clone. Nothing was changed.`,
    { hint: 'Revert it in the clone where it ran, or use `git revert` if it was committed.' },
  );
}

async function checkOut(repo: Repo, edits: Edit<Content>[], side: 'before' | 'after') {
  const versions = new Map<Edit<Content>, Content & Version>();
  let waiting = edits.flatMap((edit) => (edit[side] ? { edit, entry: edit[side] } : []));
  while (waiting.length > 0) {
    // A folder holds one version of a path at a time.
    const round = new Map(waiting.map((each) => [each.edit.path, each]));
    // A link's target is written as a plain file, so that nothing is ever written or read through a link.
    const files = [...round].map(([path, { entry }]) => ({
      path,
      id: entry.id,
      mode: Mode.file,
      raw: entry.raw || entry.mode === Mode.link,
    }));
    await withTemporaryFolder(async (folder) => {
      const root = join(folder, side);
      await renderFiles(repo, files, root, undefined);
      for (const [path, { edit, entry }] of round) versions.set(edit, { ...entry, content: readRaw({ root }, path) });
    });
    waiting = waiting.filter(({ edit }) => !versions.has(edit));
  }
  return versions;
}
