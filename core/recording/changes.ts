import { diffTrees, type TreeChange } from '../git/diff';
import { Mode } from '../git/fast-import';
import { comparable } from '../git/partial';
import { withoutIndex, type Repo } from '../git/repo';
import { startGit } from '../git/run';
import { shortHash } from '../platform/hash';
import { MB } from '../platform/text';
import type { Changes, FileChange } from '../points/manifest';
import { isSecretFile, redact } from '../redaction/redact';

type Lines = Pick<FileChange, 'hunks' | 'lines'>;

// A pull or a generator can change any amount in one turn, and a manifest must stay small.
const MAX_FILES = 10_000;
const MAX_LINES = 100_000;
const MAX_PATCH_BYTES = 16 * MB;

/** Stands for a line in a Point. It is taken after redaction, so it cannot confirm a guess at a secret. */
export const lineHash = (line: string): string => shortHash(redact(line.replace(/\r?\n?$/, '')).text, 8);

/** What differs between two fingerprints' trees: blob ids, line ranges and hashes, and never content. */
export async function changesBetween(
  repo: Repo,
  from: string,
  to: string,
): Promise<Pick<Changes, 'files' | 'omitted'>> {
  if (from === to) return { files: [] };
  const [changes, lines] = await Promise.all([diffTrees(repo, from, to), changedLines(repo, from, to)]);
  const files = changes.filter(
    ({ before, after }) => before?.mode !== Mode.submodule && after?.mode !== Mode.submodule,
  );
  return {
    files: files.slice(0, MAX_FILES).map((change) => describe(change, lines)),
    omitted: files.length > MAX_FILES ? files.length - MAX_FILES : undefined,
  };
}

function describe({ path, before, after }: TreeChange, known: Map<string, Lines>): FileChange {
  const { hunks = [], lines = [] } = known.get(`${before?.id ?? ''}..${after?.id ?? ''}`) ?? {};
  const modes: FileChange['modes'] = [before?.mode ?? Mode.file, after?.mode ?? Mode.file];
  return {
    path,
    before: before?.id ?? null,
    after: after?.id ?? null,
    modes: modes.every((mode) => mode === Mode.file) ? undefined : modes,
    hunks,
    lines: isSecretFile(path) ? [] : lines,
  };
}

/** By `before..after`, which spares unquoting paths. */
async function changedLines(repo: Repo, from: string, to: string): Promise<Map<string, Lines>> {
  const args = [
    'diff-tree',
    '-p',
    '--unified=0',
    '--full-index',
    '--no-renames',
    '--no-ext-diff',
    '--no-textconv',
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
