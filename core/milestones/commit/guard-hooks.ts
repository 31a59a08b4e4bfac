import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Repo } from '../../git/repo';
import { lockMark, type Intent } from './attempts';

/** Git for Windows runs hooks with its own `sh`, which takes forward slashes. */
const quote = (text: string) =>
  `'${(process.platform === 'win32' ? text.replaceAll('\\', '/') : text).replaceAll("'", "'\\''")}'`;

/**
 * Writes the hooks that `git commit` runs in place of the user's. Each calls the user's own, by its real path and with
 * their settings. Around that, they stop a commit that is not the intended one, and update the user's index. Being Git's
 * children, they do so even if Cairn has been killed.
 */
export async function writeGuardHooks(repo: Repo, folder: string, userHooks: string, intent: Intent): Promise<string> {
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
    `if (set -C; echo ${quote(lockMark(folder))} >${index}.lock) 2>/dev/null; then`,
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
