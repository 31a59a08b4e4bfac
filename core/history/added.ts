import { withoutIndex, type Repo } from '../git/repo';
import { git } from '../git/run';
import { alignLines } from '../platform/lines';
import type { Point } from '../points/log';
import { readTexts } from '../recording/changes';
import { authorsOf, readClaims, type Claims, type FileClaim } from './claims';
import { inTree, MAX_TEXT_BYTES } from './neighbours';

/** A file that differs between two trees, with who wrote each line that it gained. */
export interface AddedFile {
  path: string;
  /** Its earlier name, where it was renamed. */
  from?: string | undefined;
  /** Blob ids. Null where there is no such file. */
  before: string | null;
  after: string | null;
  /** `line` is counted from 1. A binary file has none. */
  lines: { line: number; claim: FileClaim | undefined }[];
}

/** As in Git, a line that only gets another ending counts as added. */
const endedLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

const RECORD = /:\d+ (\d+) (\w+) (\w+) (?:R\d*\0([^\0]*)|\w)\0([^\0]*)\0/g;

/** Blames the lines that `to` has and `from` lacks. Both are trees or commits. */
export async function blameAdded(
  repo: Repo,
  from: string,
  to: string,
  unsaved?: Point[],
): Promise<{ files: AddedFile[]; claims: Claims }> {
  const listing = await git(repo, ['diff-tree', '-r', '-z', '--find-renames', '--ignore-submodules', from, to, '--'], {
    env: withoutIndex(repo),
  });
  const blob = (id = '') => (/^0+$/.test(id) ? null : id);
  const files = Array.from(listing.matchAll(RECORD), ([, , before, after, old, path = '']): AddedFile => ({
    path,
    from: old,
    before: blob(before),
    after: blob(after),
    lines: [],
  }));
  const changed = files.filter(({ before, after }) => after !== null && after !== before);
  const texts = await readTexts(
    repo,
    changed.flatMap(({ before, after }) => [before, after]),
    16 * MAX_TEXT_BYTES,
  );
  const textOf = ({ after }: AddedFile) => (after === null ? undefined : texts.get(after));
  const neighbours = inTree(
    repo,
    to,
    new Map(changed.flatMap((file) => (textOf(file) === undefined ? [] : [[file.path, textOf(file)]]))),
  );
  const claims = await readClaims(
    repo,
    files.map((file) => ({ path: file.path, text: textOf(file) ?? '' })),
    neighbours,
    unsaved,
  );
  for (const file of changed) {
    const text = textOf(file);
    if (text === undefined || text.length > MAX_TEXT_BYTES) continue;
    const now = endedLines(text);
    const kept = new Set(alignLines(endedLines(texts.get(file.before ?? undefined) ?? ''), now));
    kept.delete(-1);
    const authors = kept.size === now.length ? [] : await authorsOf(repo, claims, file.path, text, neighbours);
    file.lines = now.flatMap((_, at) => (kept.has(at) ? [] : { line: at + 1, claim: authors[at] }));
  }
  return { files, claims };
}
