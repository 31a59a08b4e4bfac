import { join } from 'node:path';
import { editsBetween } from '../checkpoints/between';
import type { FileEdit, Sighting } from '../checkpoints/model';
import { importTree, Mode } from '../git/fast-import';
import { emptyTree, objectSizes, streamObjects } from '../git/objects';
import { comparable } from '../git/partial';
import { withoutIndex, type Repo } from '../git/repo';
import { isPartialClone, startGit } from '../git/run';
import { lstatIfExists } from '../platform/files';
import { shortHash } from '../platform/hash';
import { textLines } from '../platform/lines';
import { MB } from '../platform/text';
import type { Changes, FileChange } from '../points/manifest';
import { traceRewrites, WITHHELD } from '../points/trace';
import { isSecretFile, redact } from '../redaction/redact';

type Lines = Pick<FileChange, 'hunks' | 'lines'>;

// A pull or a generator can change any amount in one turn, and a manifest must stay small.
const MAX_FILES = 10_000;
const MAX_UNCAPTURED = 100;
const MAX_LINES = 100_000;
const MAX_PATCH_BYTES = 16 * MB;

/** Stands for a line in a Point. It is taken after redaction, so it cannot confirm a guess at a secret. */
export const lineHash = (line: string): string => shortHash(redact(line.replace(/\r?\n?$/, '')).text, 8);

/** `isMade` marks one with a side that neither moment has. `isShared` may be another Session's work. */
export type OwnEdit = FileEdit & { isMade?: boolean; isShared?: boolean };

/** Texts by blob id. A binary or very large file has none. Whoever makes up a side adds its text. */
export type Texts = Map<string | undefined, string>;

/** Picks out, of all that changed, what is one turn's work. */
export type Sieve = (edits: FileEdit[], texts: Texts) => OwnEdit[] | Promise<OwnEdit[]>;

/** What was done to the files between two moments: blob ids, line ranges and hashes, and never content. */
export async function changesBetween(
  repo: Repo,
  from: Sighting,
  to: Sighting,
  sieve: Sieve = (edits) => edits,
): Promise<Omit<Changes, 'baseline'>> {
  const [{ edits: all, uncaptured }, lines] = await Promise.all([
    editsBetween(repo, from, to),
    changedLines(repo, from.fingerprint.tree, to.fingerprint.tree),
  ]);
  const texts = await readTexts(
    repo,
    all.slice(0, MAX_FILES).flatMap(({ before, after }) => [before?.id, after?.id]),
  );
  const edits = await sieve(all, texts);
  const listed = edits.slice(0, MAX_FILES);
  const isApart = (edit: OwnEdit) => edit.isMade === true || isRetraced(edit);
  const apart = await linesOfEdits(repo, listed.filter(isApart));
  const shared = listed.filter(({ isShared }) => isShared).map(({ path }) => path);
  return {
    files: listed.map((edit) => describe(edit, isApart(edit) ? apart : lines)),
    traces: traceEdits(listed, texts),
    omitted: edits.length > MAX_FILES ? edits.length - MAX_FILES : undefined,
    uncaptured: uncaptured.length > 0 ? uncaptured.slice(0, MAX_UNCAPTURED) : undefined,
    ...(shared.length > 0 && { concurrent: true, shared }),
  };
}

/** No id stands for no file, whose text is empty. */
export async function readTexts(
  repo: Repo,
  ids: (string | null | undefined)[],
  limit = MAX_PATCH_BYTES,
): Promise<Texts> {
  const texts: Texts = new Map([[undefined, '']]);
  const named = [...new Set(ids.filter((id) => typeof id === 'string'))];
  // Asking a partial clone for what it lacks ends the read.
  const wanted = isPartialClone(repo) ? [...(await objectSizes(repo, named)).keys()] : named;
  let size = 0;
  for await (const blob of wanted.length > 0 ? streamObjects(repo, `${wanted.join('\n')}\n`, limit / 4) : []) {
    if (!blob?.content || blob.type !== 'blob' || blob.content.subarray(0, 8000).includes(0)) continue;
    texts.set(blob.id, blob.content.toString());
    if ((size += blob.content.length) > limit) break;
  }
  return texts;
}

function traceEdits(edits: FileEdit[], texts: Texts): string[][] {
  const isRead = ({ before, after }: FileEdit) => texts.has(before?.id) && texts.has(after?.id);
  const rewrites = edits.map((edit) => {
    const linesOf = (id?: string) => (isRead(edit) && !isSecretFile(edit.path) ? textLines(texts.get(id) ?? '') : []);
    return { before: linesOf(edit.before?.id), after: linesOf(edit.after?.id) };
  });
  let room = MAX_LINES;
  return traceRewrites(rewrites).map((hunks, at) => {
    const size = hunks.reduce((sum, hunk) => sum + hunk.length, 0) / 10;
    const edit = edits[at];
    // Nothing is left of a deleted file to look for.
    if (!edit?.after || edit.after.id === edit.before?.id) return [];
    if (!isRead(edit) || size > room) return [WITHHELD];
    room -= size;
    return hunks;
  });
}

/** When a path last changed. A deletion leaves its time on the folder, and a move shows only in the change time. */
export function changedAt(repo: Repo, path: string): number {
  let file = join(repo.root, path);
  let stat;
  while (!(stat = lstatIfExists(file))) file = join(file, '..');
  return Math.max(Number(stat.mtimeMs), Number(stat.ctimeMs));
}

const isRetraced = ({ before, after }: FileEdit) => (before ?? after)?.raw !== undefined;

/** For edits that no two trees hold. */
async function linesOfEdits(repo: Repo, edits: FileEdit[]): Promise<Map<string, Lines>> {
  if (edits.length === 0) return new Map();
  // A partial clone lacks the committed version of a file outside its sparse checkout.
  const present = await objectSizes(
    repo,
    edits.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()),
  );
  const treeOf = (side: 'before' | 'after') =>
    importTree(
      repo,
      emptyTree(repo),
      edits.flatMap(({ [side]: entry }, at) =>
        entry && present.has(entry.id) ? { path: String(at), mode: Mode.file, id: entry.id } : [],
      ),
    );
  // One side may be as committed and the other as on disk.
  return changedLines(repo, await treeOf('before'), await treeOf('after'), ['--ignore-cr-at-eol']);
}

function describe(edit: FileEdit, known: Map<string, Lines>): FileChange {
  const { path, before, after } = edit;
  const { hunks = [], lines = [] } = known.get(`${before?.id ?? ''}..${after?.id ?? ''}`) ?? {};
  const modes: FileChange['modes'] = [before?.mode ?? Mode.file, after?.mode ?? Mode.file];
  return {
    path,
    before: before?.id ?? null,
    after: after?.id ?? null,
    modes: modes.every((mode) => mode === Mode.file) ? undefined : modes,
    raw: isRetraced(edit) ? [before?.raw === true, after?.raw === true] : undefined,
    hunks,
    lines: isSecretFile(path) ? [] : lines,
  };
}

/** By `before..after`, which spares unquoting paths. */
async function changedLines(repo: Repo, from: string, to: string, options: string[] = []): Promise<Map<string, Lines>> {
  if (from === to) return new Map();
  const args = [
    'diff-tree',
    '-p',
    '--unified=0',
    '--full-index',
    '--no-renames',
    '--no-ext-diff',
    '--no-textconv',
    ...options,
    ...(await comparable(repo, from, to)),
  ];
  const running = startGit(repo, args, { env: withoutIndex(repo) });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of running.stdout) {
    chunks.push(chunk);
    if ((size += chunk.length) <= MAX_PATCH_BYTES) continue;
    running.stop();
    break;
  }
  await running.exit;

  const sections = `\n${Buffer.concat(chunks).toString()}`.split('\ndiff --git ');
  const found = new Map<string, Lines>();
  let room = MAX_LINES;
  for (const section of size > MAX_PATCH_BYTES ? sections.slice(0, -1) : sections) {
    const [header = '', ...parts] = section.split('\n@@ ');
    const blobs = /\nindex (\w+)\.\.(\w+)/.exec(header)?.slice(1);
    const added = parts.flatMap((part) => part.split('\n').filter((line) => line.startsWith('+')));
    if (!blobs || added.length + parts.length > room) continue;
    room -= added.length + parts.length;
    const key = blobs.map((id) => id.replace(/^0+$/, '')).join('..');
    found.set(key, { hunks: parts.map(parseRange), lines: added.map((line) => lineHash(line.slice(1))) });
  }
  return found;
}

function parseRange(hunk: string): FileChange['hunks'][number] {
  const [, oldStart, oldCount = 1, newStart, newCount = 1] = /^-(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(hunk) ?? [];
  return [Number(oldStart), Number(oldCount), Number(newStart), Number(newCount)];
}
