import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { asRecord, asString, parseRecord } from '../agents/json';
import { listWorktrees, toRepoPath, type Repo } from '../git/repo';
import { git, joinRecords, splitRecords } from '../git/run';
import { CairnError } from '../platform/errors';
import { isForeignPath, resolveNamed } from '../platform/named-paths';
import { quotePath, section, shortId } from '../platform/text';
import {
  EVENTS_FILE,
  MANIFEST_FILE,
  readStoredPoints,
  splitLines,
  streamAttachments,
  streamFile,
} from '../points/contents';
import { addressOf } from '../points/events';
import { findSecrets, REDACTED } from '../redaction/redact';

export interface FoundSecret {
  /** What to give `forget`. Line 0 stands for a Point's title and files. */
  address: string;
  kind: string;
  /** Where in the Point it is. */
  place: string;
}

/** A title's end can fall inside the marker, and what is left of it must not pass for a value. */
const CUT_MARKER = /\[r?e?d?a?c?t?e?d?…\n?$/;

/** Reads all that these Points hold: for secrets, which the rules of their day may have missed, and for the paths that tools used. */
export async function scanPoints(repo: Repo, ids: string[]): Promise<{ secrets: FoundSecret[]; paths: string[] }> {
  const secrets = new Map<string, FoundSecret>();
  const paths = new Set<string>();
  const check = (point: string, index: number, place: string, value: unknown) => {
    const [kind, address] = [secretIn(value), addressOf(point, index)];
    if (kind !== undefined && !secrets.has(address)) secrets.set(address, { address, kind, place });
  };
  const points = await readStoredPoints(repo, ids);
  for (const { id, message, oversized } of points) {
    if (oversized) throw tooLarge(id);
    check(id, -1, 'title', message);
  }
  for await (const { point, content, oversized } of streamFile(repo, points, MANIFEST_FILE)) {
    if (oversized) throw tooLarge(point.id);
    check(point.id, -1, MANIFEST_FILE, content && (parseRecord(content) ?? content.toString()));
  }
  for await (const { point, path, text } of streamAttachments(repo, points)) {
    if (text === undefined) throw tooLarge(point);
    check(point, -1, path, text);
  }
  for await (const { point, content, oversized } of streamFile(repo, points, EVENTS_FILE)) {
    if (oversized) throw tooLarge(point.id);
    for (const [index, line] of splitLines(content).entries()) {
      const event = parseRecord(line);
      check(point.id, index, EVENTS_FILE, event ?? line.toString());
      for (const path of [asRecord(event?.['tool'])['paths']].flat()) paths.add(asString(path) ?? '');
    }
  }
  return { secrets: [...secrets.values()], paths: [...paths].filter(Boolean) };
}

/** JSON is scanned string by string, as it was redacted. */
function secretIn(value: unknown): string | undefined {
  if (typeof value === 'string') return findSecrets(value.replace(CUT_MARKER, REDACTED))[0]?.kind;
  if (!(value instanceof Object)) return undefined;
  for (const each of Object.values(value)) {
    const kind = secretIn(each);
    if (kind !== undefined) return kind;
  }
  return undefined;
}

function tooLarge(id: string): CairnError {
  return new CairnError(
    'damaged-point',
    `Point ${shortId(id)} is too large to check for secrets, so nothing was sent.`,
    {
      hint: 'Forget its Session, or push a branch that starts before it.',
    },
  );
}

/** A file that a Session read or wrote, and that pushing the project would not publish. */
export interface PrivateFile {
  path: string;
  reason: 'ignored' | 'outside';
}

export async function findPrivateFiles(repo: Repo, paths: string[]): Promise<PrivateFile[]> {
  // A worktree may lie in an ignored folder of another, so the deepest is asked first.
  const roots = (await listWorktrees(repo)).sort((a, b) => b.length - a.length);
  const ignored = new Set<string>();
  let outside = paths;
  for (const root of roots) {
    const located = outside.map((given) => ({ given, inside: locate(repo, root, given) }));
    outside = located.flatMap(({ given, inside }) => (inside === undefined ? given : []));
    // Where a worktree's folder is gone, this one's rules stand in for its own.
    const worktree = existsSync(join(root, '.git')) ? { ...repo, root } : repo;
    const own = located.flatMap(({ inside }) => inside || []);
    for (const path of await ignoredAmong(worktree, own)) ignored.add(path);
  }
  return [
    ...[...ignored].sort().map((path) => ({ path, reason: 'ignored' as const })),
    ...outside.sort().map((path) => ({ path, reason: 'outside' as const })),
  ];
}

async function ignoredAmong(repo: Repo, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const asked = new Map(paths.map((path) => [path, `./${knownPart(repo, path)}`]));
  const output = await git(repo, ['check-ignore', '--stdin', '-z'], {
    input: joinRecords([...asked.values()]),
    // This command refuses literal pathspecs. The leading `./` keeps a colon from being read as magic.
    env: { GIT_LITERAL_PATHSPECS: '0' },
    allow: [1],
  });
  const matched = new Set(splitRecords(output));
  return [...asked].flatMap(([path, part]) => (matched.has(part) || path.startsWith('.git/') ? path : []));
}

/** A path that a tool was given, from the worktree at `root`. */
function locate(repo: Repo, root: string, path: string): string | undefined {
  if (/^~[/\\]|\0/.test(path) || isForeignPath(path)) return undefined;
  return toRepoPath({ ...repo, root }, resolveNamed(repo.root, [path]));
}

/** Git will not answer for a path beyond a link or inside a submodule, so it is asked about that folder. */
function knownPart(repo: Repo, path: string): string {
  const parts = path.split('/');
  for (let length = 1; length < parts.length; length++) {
    const folder = join(repo.root, ...parts.slice(0, length));
    if (!existsSync(folder)) break;
    if (lstatSync(folder).isSymbolicLink() || existsSync(join(folder, '.git'))) return parts.slice(0, length).join('/');
  }
  return path;
}

export const describeSecrets = (secrets: FoundSecret[]): string =>
  section(
    '',
    secrets.map(({ address, kind, place }) => `${address}  ${kind} in ${quotePath(place)}`),
  )
    .slice(1)
    .join('\n');
