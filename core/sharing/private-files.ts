import { existsSync, lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { toRepoPath, type Repo } from '../git/repo';
import { git, joinRecords, splitRecords } from '../git/run';

/** A file that a Session read or wrote, and that pushing the project would not publish. */
export interface PrivateFile {
  path: string;
  reason: 'ignored' | 'outside';
}

export async function findPrivateFiles(repo: Repo, paths: string[]): Promise<PrivateFile[]> {
  const located = paths.map((path) => ({ given: path, inside: locate(repo, path) }));
  const outside = located.filter(({ inside }) => inside === undefined).map(({ given }) => given);
  const asked = new Map(located.flatMap(({ inside }) => (inside ? [[inside, `./${knownPart(repo, inside)}`]] : [])));
  const output = await git(repo, ['check-ignore', '--stdin', '-z'], {
    input: joinRecords([...asked.values()]),
    // This command refuses literal pathspecs. The leading `./` keeps a colon from being read as magic.
    env: { GIT_LITERAL_PATHSPECS: '0' },
    allow: [1],
  });
  const matched = new Set(splitRecords(output));
  const ignored = [...asked].filter(([path, part]) => matched.has(part) || path.startsWith('.git/'));
  return [
    ...ignored
      .map(([path]) => path)
      .sort()
      .map((path) => ({ path, reason: 'ignored' as const })),
    ...outside.sort().map((path) => ({ path, reason: 'outside' as const })),
  ];
}

function locate(repo: Repo, path: string): string | undefined {
  if (/^~[/\\]|\0/.test(path) || (process.platform !== 'win32' && /^[a-z]:[/\\]/i.test(path))) return undefined;
  return toRepoPath(repo, resolve(repo.root, path));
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
