import { resolveCommit } from '../git/objects';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { stateFile } from '../state/store';

export const DEFAULT_BRANCH = 'master';

export const POINT_REFS = 'refs/points/';
export const BRANCH_REFS = `${POINT_REFS}heads/`;
export const SESSION_REFS = `${POINT_REFS}sessions/`;
export const REMOTE_REFS = `${POINT_REFS}remotes/`;

/** Git's rules for a branch name, and no leading dash. */
const FORBIDDEN = /^$|^-|^@$|^HEAD$|[\s\p{Cc}~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|^\/|[/.]$/u;

export const isBranchName = (name: string): boolean => !FORBIDDEN.test(name);

export function branchRef(name: string): string {
  if (isBranchName(name)) return BRANCH_REFS + name;
  throw new CairnError('invalid-branch-name', `"${name}" cannot be the name of a branch.`, {
    hint: 'Use letters, digits, dashes and slashes, as in try/cache-totals.',
  });
}

/**
 * The Point that a branch, `REMOTE/BRANCH`, or an id or its start names.
 * Git holds a Point that `forget` replaced for weeks, so its id stands for the replacement, unless `literally`.
 */
export async function resolveId(repo: Repo, name: string, { literally = false } = {}): Promise<string | undefined> {
  const candidates = [
    ...(isBranchName(name) ? [BRANCH_REFS + name, REMOTE_REFS + name] : []),
    ...(/^[0-9a-f]{4,64}$/i.test(name) ? [name] : []),
  ];
  for (const candidate of candidates) {
    const id = await resolveCommit(repo, candidate);
    // A project's own commit can have a manifest.json too.
    const isPoint = async (commit: string) =>
      (await git(repo, ['ls-tree', '--name-only', commit, 'manifest.json', 'session.jsonl'])).includes('\n');
    if (id === undefined) continue;
    if (candidate !== name) return id;
    const record = literally ? undefined : stateFile(repo, 'replacements');
    // Without the record, only a Point that a ref still reaches is known not to have been replaced.
    if (record?.isUnusable()) {
      if (!(await isReachable(repo, id, [...(await listRefs(repo, POINT_REFS)).values()]))) continue;
    }
    const replacement = new Map(record?.glance()).get(id);
    const point = replacement === undefined ? id : await resolveCommit(repo, replacement);
    if (point !== undefined && (await isPoint(point))) return point;
  }
  return undefined;
}

/** Whether `id` is one of `tips` or an ancestor of one. */
export async function isReachable(repo: Repo, id: string, tips: string[]): Promise<boolean> {
  if (tips.length === 0 || tips.includes(id)) return tips.length > 0;
  const input = [id, ...tips.map((tip) => `^${tip}`), ''].join('\n');
  return (await git(repo, ['rev-list', '--max-count=1', '--stdin'], { input })) === '';
}

/** Those of these Points that no other of them reaches, in their order. */
export async function independent(repo: Repo, tips: string[]): Promise<string[]> {
  const found = tips.length > 1 ? await git(repo, ['merge-base', '--independent', ...tips]) : tips.join();
  return [...new Set(tips)].filter((tip) => found.includes(tip));
}

/** The ref of a Session's newest Point. An id that Git would not take as a name is spelled in hexadecimal. */
export function sessionRef({ agent, id }: { agent: string; id: string }): string {
  const safe = (name: string) => name.replace(/[^\w-]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  return `${SESSION_REFS}${safe(agent)}/${safe(id)}`;
}
