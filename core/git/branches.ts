import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { lstatIfExists, modifiedAt } from '../platform/files';
import { isObjectId, resolveCommit } from './objects';
import { listRefs } from './refs';
import { textSetting, type Repo } from './repo';
import { git, type GitPlace } from './run';

// The project's own branches, as Git's reflogs remember them.

export const GIT_BRANCHES = 'refs/heads/';

/** A checkout. A name is that of a branch, or of whatever a detached HEAD was given. */
export interface Move {
  /** Reflogs keep no finer time. */
  second: number;
  from: string;
  to: string;
  /** Where HEAD was until then. */
  left: string | undefined;
}

const REFLOG = ['log', '--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%H %gd %gs', '-1000'];

const reflog = async (place: GitPlace, ...args: string[]) =>
  [...(await git(place, [...REFLOG, ...args, '--'], { allow: [128] })).matchAll(/^(\w+) \S*\{(\d+)\} (.*)$/gm)].map(
    ([, commit = '', second, subject = '']) => ({ commit, second: Number(second), subject }),
  );

/** The latest of one worktree, oldest first. */
export async function movesOfHead(gitDir: string): Promise<Move[]> {
  const entries = await reflog({ root: gitDir, env: { GIT_DIR: gitDir } }, 'HEAD');
  const moves = entries.flatMap(({ second, subject }, at) => {
    const [, from, to = ''] = /^checkout: moving from (\S+) to (\S+)$/.exec(subject) ?? [];
    return from === undefined || from === to ? [] : { second, from, to, left: entries[at + 1]?.commit };
  });
  return moves.reverse();
}

/** What has moved HEAD: the commits that were made here, and where a pull, checkout or the like last put it, with those before. */
export interface HeadMoves {
  commits: string[];
  landing?: { commit: string; commits: string[] } | undefined;
}

/** Since it was on `from`, at this time. */
export async function headSince(repo: Repo, from: string | null, time: number): Promise<HeadMoves> {
  const recent = (await reflog(repo, 'HEAD')).filter(({ second }) => second >= Math.floor(time / 1000));
  const start = recent.findIndex(({ commit, second }) => commit === from && second <= time / 1000);
  const entries = start < 0 ? recent : recent.slice(0, start);
  const isMade = ({ subject }: { subject: string }) => /^commit(?! \(merge\))/.test(subject);
  const madeFrom = (at: number) =>
    entries
      .slice(at)
      .filter(isMade)
      .map(({ commit }) => commit);
  const landing = entries.find((entry) => !isMade(entry));
  return {
    commits: madeFrom(0),
    landing: landing && { commit: landing.commit, commits: madeFrom(entries.indexOf(landing)) },
  };
}

/** The commit that HEAD was on at a time, or that a later clone or worktree began with. Undefined before the first. */
export async function headAt(repo: Repo, time: number): Promise<string | undefined> {
  const entries = await reflog(repo, 'HEAD');
  // Within one second, only the file tells whether its last entry came first.
  const hasMoved = (modifiedAt(join(repo.gitDir, 'logs', 'HEAD')) ?? 0) >= time;
  const entry = entries.slice(hasMoved ? 1 : 0).find(({ second }) => second <= time / 1000);
  const first = entries.at(-1);
  if (!entry && first?.subject.startsWith('commit (initial)')) return undefined;
  return (entry ?? first)?.commit ?? resolveCommit(repo, 'HEAD');
}

/** Returns a function that gives the branch which a worktree had checked out at a time, as far as its reflog reaches. */
export async function pastBranches(repo: Repo): Promise<(time: number) => string | undefined> {
  const [entries, moves, now] = await Promise.all([
    reflog(repo, 'HEAD'),
    movesOfHead(repo.gitDir),
    currentGitBranch(repo),
  ]);
  return (time) => {
    if ((entries.at(-1)?.second ?? Infinity) > time / 1000) return undefined;
    const name = moves.find(({ second }) => second > time / 1000)?.from ?? now;
    return isObjectId(name ?? '') ? undefined : name;
  };
}

/** Returns a function that gives the name which a branch has now, from the one that it had at some time. */
export async function renamings(repo: Repo): Promise<(name: string, time?: number) => string> {
  const entries = await reflog(repo, '--grep-reflog=^Branch: renamed', '--branches');
  const renames = entries.reverse().map(({ second, subject }) => {
    const [, from, to = ''] = /renamed refs\/heads\/(\S+) to refs\/heads\/(\S+)$/.exec(subject) ?? [];
    return { second, from, to };
  });
  renames.sort((a, b) => a.second - b.second);
  return (name, time = 0) =>
    renames.reduce((now, { second, from, to }) => (from === now && second >= Math.floor(time / 1000) ? to : now), name);
}

/** A branch's name, and those that it may have had. */
export async function formerNames(repo: Repo, name: string): Promise<string[]> {
  const entries = await reflog(repo, '--grep-reflog=^Branch: renamed', GIT_BRANCHES + name);
  return [name, ...entries.flatMap(({ subject }) => /renamed refs\/heads\/(\S+) to/.exec(subject)?.[1] ?? [])];
}

export const listGitBranches = async (repo: Repo): Promise<Map<string, string>> =>
  new Map([...(await listRefs(repo, GIT_BRANCHES))].map(([ref, tip]) => [ref.slice(GIT_BRANCHES.length), tip]));

/** The branch that is checked out, or that a detached HEAD has left. Undefined where it never was on one. */
export async function currentGitBranch(repo: Repo): Promise<string | undefined> {
  const ref = await git(repo, ['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
  return ref === '' ? branchLeft(repo) : ref.slice(GIT_BRANCHES.length);
}

async function branchLeft(repo: Repo): Promise<string | undefined> {
  const rebased = ['rebase-merge', 'rebase-apply']
    .map((folder) => join(repo.gitDir, folder, 'head-name'))
    .find(lstatIfExists);
  const [moves, branches] = await Promise.all([movesOfHead(repo.gitDir), listGitBranches(repo)]);
  const names = moves.map(({ from }) => from);
  if (rebased !== undefined) names.push(readFileSync(rebased, 'utf8').trim().slice(GIT_BRANCHES.length));
  return names.findLast((name) => branches.has(name));
}

/** The one that a remote's HEAD names, else the first of the usual names that is here, else the only one. */
export async function defaultGitBranch(repo: Repo): Promise<string | undefined> {
  const format = '--format=%(refname) %(symref)';
  const [heads, branches] = await Promise.all([
    git(repo, ['for-each-ref', format, 'refs/remotes/*/HEAD']),
    listGitBranches(repo),
  ]);
  const named = [...heads.matchAll(/^refs\/remotes\/(\S+)\/HEAD refs\/remotes\/\1\/(\S+)$/gm)];
  const [, , remote] = named.find(([, name]) => name === 'origin') ?? named[0] ?? [];
  const usual = [textSetting(repo, 'init.defaultBranch'), 'main', 'master', 'trunk', 'develop'];
  return (
    remote ?? usual.find((name) => branches.has(name ?? '')) ?? (branches.size < 2 ? currentGitBranch(repo) : undefined)
  );
}

/** When a branch was made here, as far as its reflog reaches, when it last moved, and whether a commit was made on it. */
export async function lifeOf(
  repo: Repo,
  ref: string,
): Promise<{ createdAt: number; movedAt: number; hasCommits: boolean }> {
  const entries = await reflog(repo, ref);
  const first = entries.at(-1);
  return {
    createdAt: first?.subject.startsWith('branch: Created') ? first.second * 1000 : 0,
    movedAt: 1000 * (entries[0]?.second ?? 0),
    hasCommits: entries.some(({ subject }) => subject.startsWith('commit')),
  };
}
