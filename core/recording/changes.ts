import { join } from 'node:path';
import { editsBetween } from '../checkpoints/between';
import type { FileEdit, Sighting } from '../checkpoints/model';
import { Mode } from '../git/fast-import';
import { objectSizes, streamObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { isPartialClone } from '../git/run';
import { lstatIfExists } from '../platform/files';
import { shortHash } from '../platform/hash';
import { gapsBetween, textLines } from '../platform/lines';
import { MB } from '../platform/text';
import type { Changes, FileChange } from '../points/manifest';
import { traceRewrites, WITHHELD } from '../points/trace';
import { isSecretFile, redact } from '../redaction/redact';

// A pull or a generator can change any amount in one turn, and a manifest must stay small.
const MAX_FILES = 10_000;
const MAX_UNCAPTURED = 100;
const MAX_LINES = 100_000;
const MAX_TEXT_BYTES = 16 * MB;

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
  const { edits: all, uncaptured } = await editsBetween(repo, from, to);
  const texts = await readTexts(
    repo,
    all.slice(0, MAX_FILES).flatMap(({ before, after }) => [before?.id, after?.id]),
  );
  const edits = await sieve(all, texts);
  const listed = edits.slice(0, MAX_FILES);
  const room = { lines: MAX_LINES };
  const shared = listed.filter(({ isShared }) => isShared).map(({ path }) => path);
  return {
    files: listed.map((edit) => describe(edit, texts, room)),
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
  limit = MAX_TEXT_BYTES,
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

function describe(edit: FileEdit, texts: Texts, room: { lines: number }): FileChange {
  const { path, before, after } = edit;
  // With their endings, as Git compares them.
  const [old, now] = [before, after].map((side) =>
    texts
      .get(side?.id)
      ?.split(/(?<=\n)/)
      .filter(Boolean),
  );
  const gaps = old && now ? gapsBetween(old, now) : [];
  const added = gaps.flatMap(([, , start, end]) => now?.slice(start, end) ?? []);
  const fits = added.length + gaps.length <= room.lines;
  if (fits) room.lines -= added.length + gaps.length;
  const modes: FileChange['modes'] = [before?.mode ?? Mode.file, after?.mode ?? Mode.file];
  return {
    path,
    before: before?.id ?? null,
    after: after?.id ?? null,
    modes: modes.every((mode) => mode === Mode.file) ? undefined : modes,
    raw: isRetraced(edit) ? [before?.raw === true, after?.raw === true] : undefined,
    hunks: fits
      ? gaps.map(([start, end, newStart, newEnd]) => [...asInGit(start, end), ...asInGit(newStart, newEnd)])
      : [],
    lines: fits && !isSecretFile(path) ? added.map(lineHash) : [],
  };
}

/** A range without lines names the line before it. */
const asInGit = (start: number, end: number): [number, number] => [end > start ? start + 1 : start, end - start];
