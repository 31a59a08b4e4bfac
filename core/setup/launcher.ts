import { existsSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, win32 } from 'node:path';
import { commandLine } from '../platform/actions';
import { BATCH_VARIABLES } from '../platform/arguments';
import { ifExists, writeAtomic } from '../platform/files';
import { findNode, isRealNode } from '../platform/node';
import { pathInside } from '../platform/paths';
import { findPrograms } from '../platform/programs';
import { shellQuote } from '../platform/shell';
import { isWindows, pathForSh, thisSystem, type System } from '../platform/system';
import { HOME, stateFile, stateFolder } from '../state/store';

/** A copy of the CLI, and the program that runs it: Node, or an editor that can act as Node. */
export interface Installation {
  node: string;
  cli: string;
  version: string;
}

interface Launcher {
  /** The first that is still there runs. So removing one copy of Cairn does not silence the hooks of another. */
  installations: Installation[];
  /** The user has run set-up. Until then, hooks that came with a cloned repository record nothing. */
  agents: boolean;
  /** The user has run set-up, or installed a Git hook. So an editor that writes the launcher anew wakes no old hook. */
  commits?: boolean;
}

export const LEADS_NOWHERE = 'The launcher in ~/.cairn/bin leads nowhere.';

export const NOT_SET_UP = 'These hooks record nothing until you have run set-up yourself.';

const KEPT_INSTALLATIONS = 4;

export const launcherFolder = (): string => stateFolder(HOME, 'bin');

const IGNORE_HOOKS = '[ "$1" != hook ] || exit 0';

const IGNORE_COMMITS = '[ "$1 $2" != "hooks run" ] || exit 0';

/** Where the record is lost, or is older than a choice, the script still tells what the user chose. */
function scriptLacks(line: string): boolean {
  const script = join(launcherFolder(), 'cairn');
  const text = existsSync(script) ? readFileSync(script, 'utf8') : '';
  return text.includes(GONE) && !text.includes(line);
}

function readLauncher(): Launcher {
  const known = stateFile(HOME, 'launcher').read();
  const {
    installations = [],
    agents = scriptLacks(IGNORE_HOOKS),
    commits = known !== undefined || scriptLacks(IGNORE_COMMITS),
  } = known ?? {};
  return { installations: installations.filter(({ cli }) => existsSync(cli)), agents, commits };
}

/** The launcher, if it is there and leads somewhere. */
export function workingLauncher(): Launcher | undefined {
  const launcher = readLauncher();
  return launcher.installations.length > 0 && existsSync(join(launcherFolder(), 'cairn')) ? launcher : undefined;
}

/** Puts this installation first in the launcher, but for any newer one. */
export async function updateLauncher(
  installation: Installation,
  { agents = false, commits = agents }: Partial<Launcher> = {},
): Promise<void> {
  const current = readLauncher();
  const installations = [installation, ...current.installations.filter(({ cli }) => cli !== installation.cli)]
    .sort((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }))
    .slice(0, KEPT_INSTALLATIONS);
  const launcher = { installations, agents: agents || current.agents, commits: commits || current.commits };
  const system = thisSystem();
  const realNode = installations.every(({ node }) => isRealNode(node)) ? undefined : await findNode();
  for (const [name, script] of Object.entries(launcherScripts(launcher, system, realNode))) {
    const path = join(launcherFolder(), name);
    const isReady = isWindows(system) || findPrograms(name, [launcherFolder()]).length > 0;
    if (!isReady || (await ifExists(readFile(path, 'utf8'))) !== script) await writeAtomic(path, script, 0o755);
  }
  if (JSON.stringify(current) !== JSON.stringify(launcher)) await stateFile(HOME, 'launcher').write(launcher);
}

const GONE = `The Cairn that this launcher starts is gone. Open an editor that has the extension, or run ${commandLine({ action: 'connect' })} from another copy.`;

/**
 * The launcher's files, by name. Git for Windows runs hooks with its own `sh`, so Windows has both kinds.
 * `realNode` runs an editor's copy for as long as it is there.
 */
export function launcherScripts(
  { installations, agents, commits = true }: Launcher,
  system: System,
  realNode?: string,
): Record<string, string> {
  const forShell = (path: string) => shellQuote(pathForSh(path, system));
  const forBatch = (path: string) => batchPath(path, system.home);
  const nodesFor = (node: string) => (realNode === undefined || isRealNode(node) ? [node] : [realNode, node]);
  const paths = installations.flatMap(({ node, cli }) => [...nodesFor(node), cli]);
  const needsUtf8 = paths.some((path) => /\P{ASCII}/u.test(forBatch(path)));
  const shell = [
    '#!/bin/sh',
    '# Cairn rewrites this file when it moves, so that hooks need never change.',
    ...(agents ? [] : [IGNORE_HOOKS]),
    ...(commits ? [] : [IGNORE_COMMITS]),
    'export ELECTRON_RUN_AS_NODE=1',
    ...installations.flatMap(({ node, cli }) => [
      ...nodesFor(node).map((each, index) => `${index > 0 ? '[ -x "$node" ] || ' : ''}node=${forShell(each)}`),
      `cli=${forShell(cli)}`,
      '[ -x "$node" ] || node=$(command -v node)',
      '[ -n "$node" ] && [ -f "$cli" ] && exec "$node" "$cli" "$@"',
    ]),
    'case "$1 $2" in "hook "* | "hooks run") exit 0 ;; esac',
    `echo '${GONE}' >&2`,
    'exit 1',
  ];
  const { node: NODE, cli: CLI, words: WORDS } = BATCH_VARIABLES;
  const batch = [
    // cmd reads on from the same byte once Cairn ends, and set-up may have rewritten the file. So this part never varies.
    '@echo off',
    'setlocal',
    'goto choose',
    ':run',
    'set ELECTRON_RUN_AS_NODE=1',
    `set ${WORDS}=:%*`,
    `"%${NODE}%" "%${CLI}%" %*`,
    'exit /b %errorlevel%',
    ':choose',
    ...(needsUtf8 ? [READ_AS_UTF8] : []),
    ...(agents ? [] : ['if "%~1"=="hook" exit /b 0']),
    ...installations.flatMap(({ node, cli }) => [
      `set "${CLI}=${forBatch(cli)}"`,
      ...nodesFor(node).map(
        (each, index) => `${index > 0 ? `if not exist "%${NODE}%" ` : ''}set "${NODE}=${forBatch(each)}"`,
      ),
      `if not exist "%${NODE}%" for %%n in (node.exe) do set "${NODE}=%%~$PATH:n"`,
      `if defined ${NODE} if exist "%${CLI}%" goto run`,
    ]),
    'if "%~1"=="hook" exit /b 0',
    `echo ${GONE} 1>&2`,
    'exit /b 1',
  ];
  return { cairn: `${shell.join('\n')}\n`, ...(isWindows(system) && { 'cairn.cmd': `${batch.join('\r\n')}\r\n` }) };
}

/** This changes the console for good, so it is the last resort. Without `<nul` it would use up a hook's input. */
const READ_AS_UTF8 = '"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul';

/** cmd reads a script in the console's code page, which garbles a user's name with an accent. A variable keeps it whole. */
function batchPath(path: string, home: string): string {
  const below = pathInside(home, path, win32);
  const escaped = win32.normalize(below ?? path).replaceAll('%', '%%');
  return below === undefined ? escaped : `%USERPROFILE%\\${escaped}`;
}
