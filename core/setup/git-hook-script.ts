import { LAUNCHER } from './launcher';

export const GIT_HOOKS = ['post-commit', 'post-rewrite'] as const;

export type GitHook = (typeof GIT_HOOKS)[number];

/** Beside the hooks folder, so that a hook moved here keeps its name and its relative paths. */
export const MOVED_SUFFIX = '.before-cairn';

const BEGIN = '# Cairn: begin. `cairn hooks uninstall` takes these lines out.';
const END = '# Cairn: end.';
const BLOCK = /^# Cairn: begin\.[^]*?^# Cairn: end\.\r?\n?/m;
const SHEBANG = '#!/bin/sh\n';

const call = (hook: GitHook) =>
  `[ ! -x ${LAUNCHER.replace('$HOME', '${HOME-}')} ] || ${LAUNCHER} hooks run ${hook} >/dev/null 2>&1`;

// Only shell built-ins: a commit from a GUI may come with a minimal PATH.
const BODIES: Record<GitHook, string[]> = {
  'post-commit': [`${call('post-commit')} </dev/null || :`],
  'post-rewrite': [
    "cairn_input=''",
    'while IFS= read -r cairn_line; do cairn_input="${cairn_input:+$cairn_input',
    '}$cairn_line"; done',
    `${call('post-rewrite')} <<CAIRN || :`,
    '$cairn_input',
    'CAIRN',
    '# What follows reads the same input.',
    'exec <<CAIRN',
    '$cairn_input',
    'CAIRN',
  ],
};

const block = (hook: GitHook, further: string[] = []) => [BEGIN, ...BODIES[hook], ...further, END, ''].join('\n');

export const hasBlock = (script: string): boolean => BLOCK.test(script);

/** Git runs a file without a `#!` line with `sh`. */
export const isShellScript = (script: string): boolean =>
  !script.includes('\0') && (!script.startsWith('#!') || /^#!\S*(\/env +|\/)(ba|da|k|z)?sh\b[^\r\n]*\n/.test(script));

/** Our lines go first, since the user's may end in `exit` or `exec`. Their script keeps its name, place and input. */
export function withBlock(script: string | undefined, hook: GitHook): string {
  const text = script?.replace(BLOCK, '') ?? SHEBANG;
  const at = text.startsWith('#!') ? text.indexOf('\n') + 1 : 0;
  return text.slice(0, at) + block(hook) + text.slice(at);
}

/** A script that runs our lines, then the hook that was moved aside. */
export function chainingScript(hook: GitHook): string {
  return SHEBANG + block(hook, [`moved="\${0%/*}${MOVED_SUFFIX}/${hook}"`, '[ ! -x "$moved" ] || exec "$moved" "$@"']);
}

/** Undefined when nothing of the user's is left. */
export function withoutBlock(script: string): string | undefined {
  const rest = script.replace(BLOCK, '');
  return rest === SHEBANG ? undefined : rest;
}
