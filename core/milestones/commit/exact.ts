import { cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { openSession } from '../../agents/read';
import type { SessionKey } from '../../agents/session';
import { requireFreeIndex } from '../../checkpoints/restore/staging';
import { diffTrees } from '../../git/diff';
import { heldLock, lockInTheWay } from '../../git/locks';
import { resolveCommit, treeOf } from '../../git/objects';
import { runPorcelain } from '../../git/porcelain';
import type { Repo } from '../../git/repo';
import { git, joinRecords, LOCK_WAITS, runGit } from '../../git/run';
import { recordCommit } from '../../history/commit-points';
import { CairnError, toCairnError } from '../../platform/errors';
import { ifExists } from '../../platform/files';
import { pathForSh, thisSystem } from '../../platform/system';
import { shortId } from '../../platform/text';
import { redact } from '../../redaction/redact';
import { listPaths } from '../model';
import { beginAttempt, catchUpIndex, endAttempt, fulfils, lockOwner, type Intent } from './attempts';

const SHOWN_CHARACTERS = 8000;

export interface Committed {
  commit: string;
  /** What went wrong after the commit was made. */
  warnings: string[];
}

/**
 * Commits exactly this tree on exactly this HEAD with the user's own `git commit`, or commits nothing.
 * Git works on a private index, so the user's changes only once the commit exists. The caller holds the commit lock.
 */
export async function commitExactly(repo: Repo, intent: Intent, message: string): Promise<Committed> {
  requireFreeIndex(repo);
  const folder = await beginAttempt(repo, intent);
  let commit: string;
  try {
    commit = await attempt(repo, folder, intent, message);
  } catch (error) {
    await endAttempt(folder);
    throw error;
  }
  try {
    await catchUpIndex(repo, folder, intent);
  } catch (error) {
    const cause = toCairnError(error).message;
    return { commit, warnings: [`The index is behind the commit until the milestone's status is next read. ${cause}`] };
  }
  await endAttempt(folder);
  return { commit, warnings: [] };
}

async function attempt(repo: Repo, folder: string, intent: Intent, message: string): Promise<string> {
  const env = { GIT_INDEX_FILE: join(folder, 'index') };
  // From a copy, so that Git need not read every file again, and a sparse checkout stays one.
  await ifExists(cp(join(repo.gitDir, 'index'), env.GIT_INDEX_FILE, { preserveTimestamps: true }));
  await git(repo, ['read-tree', '--reset', intent.tree], { env });
  await writeFile(join(folder, 'entries'), await indexEntries(repo, intent));
  await writeFile(join(folder, 'message'), message);
  const userHooks = (await runPorcelain(repo, ['rev-parse', '--git-path', 'hooks'])).stdout.replace(/\n$/, '');
  if (userHooks === '') throw new CairnError('commit-rejected', 'Git could not say where its hooks are.');
  const config = {
    ...LOCK_WAITS,
    'core.hooksPath': await writeGuardHooks(repo, folder, userHooks, intent),
    // It would go on in the background, with this folder's index and hooks.
    'maintenance.auto': 'false',
  };
  const args = ['commit', '--quiet', '--cleanup=whitespace', `--file=${join(folder, 'message')}`];
  const { code, stdout, stderr } = await runPorcelain(repo, args, { env, config });

  const left = async (name: string) => (await ifExists(readFile(join(folder, name), 'utf8')))?.trim();
  const made = await left('made');
  if (code === 0 || made) return verified(repo, intent, made);
  const altered = await left('altered');
  if (altered) {
    const paths = (await diffTrees(repo, intent.tree, altered)).map(({ path }) => path);
    throw new CairnError('hook-changed-files', `A commit hook changed ${listPaths(paths)}. Nothing was committed.`, {
      hint: 'What it wrote to the files is still there. Commit again, so that the gates judge it.',
    });
  }
  const branch = (await git(repo, ['branch', '--show-current'])) || null;
  if (((await resolveCommit(repo, 'HEAD')) ?? null) !== intent.head || branch !== intent.branch) {
    throw new CairnError('head-moved', 'HEAD moved while the commit was being made. Cairn committed nothing.', {
      hint: 'See `git log`, and commit what is left with Git.',
    });
  }
  const lock = lockInTheWay(repo, stderr);
  if (lock !== undefined) throw heldLock(lock);
  const words = redact(`${stdout}${stderr}`.trim()).text.slice(-SHOWN_CHARACTERS);
  throw new CairnError('commit-rejected', `Git or one of its hooks refused the commit.${words && `\n${words}`}`, {
    hint: 'The index is as it was. Mend the cause, then commit again.',
  });
}

/** A `post-commit` hook can still amend the commit, or add one. */
async function verified(repo: Repo, intent: Intent, made: string | undefined): Promise<string> {
  const head = (await resolveCommit(repo, 'HEAD')) ?? '';
  if (await fulfils(repo, head, intent)) return head;
  if (made && (await fulfils(repo, made, intent))) {
    if ((await runGit(repo, ['merge-base', '--is-ancestor', made, head], { allow: [1] })).code === 0) return made;
  }
  throw new CairnError('commit-altered', `HEAD is now ${shortId(head)}, which is not the content that was judged.`, {
    hint: 'A hook may have amended the commit. Review it with `git show`.',
  });
}

/** Input for `git update-index --index-info`. */
async function indexEntries(repo: Repo, { head, tree }: Intent): Promise<string> {
  const changes = await diffTrees(repo, await treeOf(repo, head), tree);
  return joinRecords([
    ...changes.flatMap(({ path, after }) => (after ? [] : `0 ${'0'.repeat(tree.length)}\t${path}`)),
    ...changes.flatMap(({ path, after }) => (after ? `${after.mode} ${after.id}\t${path}` : [])),
  ]);
}

const quote = (text: string) => `'${pathForSh(text, thisSystem()).replaceAll("'", "'\\''")}'`;

/**
 * Writes the hooks that `git commit` runs in place of the user's. Each calls the user's own, by its real path and with
 * their settings. Around that, they stop a commit that is not the intended one, and update the user's index. Being Git's
 * children, they do so even if Cairn has been killed.
 */
async function writeGuardHooks(repo: Repo, folder: string, userHooks: string, intent: Intent): Promise<string> {
  const own = (name: string) => quote(join(folder, name));
  const index = quote(join(repo.gitDir, 'index'));
  const inherited = process.env['GIT_CONFIG_PARAMETERS'];
  const prelude = [
    '#!/bin/sh',
    inherited ? `GIT_CONFIG_PARAMETERS='${inherited.replaceAll("'", "'\\''")}'` : 'unset GIT_CONFIG_PARAMETERS',
    'plumbing() { git -c core.hooksPath=/dev/null -c core.splitIndex=false "$@"; }',
  ];
  const theirs = '[ ! -x "$hook" ] || "$hook" "$@" || exit';
  const guard = [
    `[ "$(git rev-parse -q --verify HEAD)" = ${quote(intent.head ?? '')} ] || exit 1`,
    `[ "$(git symbolic-ref -q HEAD)" = ${quote(intent.branch === null ? '' : `refs/heads/${intent.branch}`)} ] || exit 1`,
    'tree=$(plumbing write-tree) || exit 1',
    `[ "$tree" = ${intent.tree} ] || { echo "$tree" >${own('altered')}; exit 1; }`,
  ];
  const updateIndex = [
    `git rev-parse HEAD >${own('made')}`,
    'unset GIT_INDEX_FILE',
    `if (set -C; echo ${quote(lockOwner(folder))} >${index}.lock) 2>/dev/null; then`,
    `  { [ ! -e ${index} ] || cp -p ${index} ${own('next')}; } &&`,
    `    (export GIT_INDEX_FILE=${own('next')}; plumbing update-index -z --index-info <${own('entries')} &&`,
    '      { plumbing update-index -q --refresh || :; }) &&',
    `    mv -f ${own('next')} ${index} && : >${own('indexed')}`,
    `  rm -f ${index}.lock`,
    'fi',
  ];
  const bodies = {
    'pre-commit': [theirs, ...guard],
    'prepare-commit-msg': [theirs],
    'commit-msg': [theirs, ...guard],
    'post-commit': [...updateIndex, theirs],
    'reference-transaction': [theirs],
    'post-index-change': [theirs],
  };
  const hooks = join(folder, 'hooks');
  await mkdir(hooks);
  for (const [name, body] of Object.entries(bodies)) {
    const script = [...prelude, `hook=${quote(resolve(repo.root, userHooks, name))}`, ...body, ''].join('\n');
    await writeFile(join(hooks, name), script, { mode: 0o755 });
  }
  return hooks;
}

/** Gives the new commit its Points, unless the Git hook has. The commit stands either way, so a failure is a warning. */
export async function givePoint(repo: Repo, session?: SessionKey): Promise<string[]> {
  try {
    await recordCommit(repo, session && (await openSession(session)));
    return [];
  } catch (error) {
    return [`The commit's Point could not be saved. ${toCairnError(error).message}`];
  }
}
