import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ifExists, readState, writeAtomic, writeState } from '../platform/files';
import { shellQuote } from '../platform/shell';

/** A copy of the CLI, and the program that runs it: Node, or an editor that can act as Node. */
export interface Installation {
  node: string;
  cli: string;
  version: string;
}

/** How a POSIX shell finds the launcher. It names no machine's path, so files that hold it can be shared and never change. */
export const LAUNCHER = '"$HOME/.cairn/bin/cairn"';

export const launcherFolder = (): string => join(homedir(), '.cairn', 'bin');

const recordPath = () => join(homedir(), '.cairn', 'launcher.json');

/** The installation that the launcher starts, if both are still there. */
export async function launcherTarget(): Promise<Installation | undefined> {
  const target = await readState<Installation>(recordPath());
  return target && existsSync(target.cli) && existsSync(join(launcherFolder(), 'cairn')) ? target : undefined;
}

/** Points the launcher at this installation, unless it starts a newer one. */
export async function updateLauncher(installation: Installation): Promise<void> {
  const current = await launcherTarget();
  if (current && current.version.localeCompare(installation.version, 'en', { numeric: true }) > 0) return;
  for (const [name, script] of Object.entries(launcherScripts(installation, process.platform))) {
    const path = join(launcherFolder(), name);
    if ((await ifExists(readFile(path, 'utf8'))) !== script) await writeAtomic(path, script, 0o755);
  }
  if (JSON.stringify(current) !== JSON.stringify(installation)) await writeState(recordPath(), installation);
}

const GONE =
  'The Cairn that this launcher starts is gone. Open an editor that has the extension, or run cairn setup from another copy.';

/** The launcher's files, by name. Git for Windows runs hooks with its own `sh`, so Windows has both kinds. */
export function launcherScripts({ node, cli }: Installation, platform: NodeJS.Platform): Record<string, string> {
  const forShell = (path: string) => shellQuote(platform === 'win32' ? path.replaceAll('\\', '/') : path);
  const forBatch = (path: string) => `"${path.replaceAll('%', '%%')}"`;
  const shell = [
    '#!/bin/sh',
    '# Cairn rewrites this file when it moves, so that hooks need never change.',
    `node=${forShell(node)}`,
    `cli=${forShell(cli)}`,
    '[ -x "$node" ] || node=$(command -v node)',
    'if [ -n "$node" ] && [ -f "$cli" ]; then',
    '  export ELECTRON_RUN_AS_NODE=1',
    '  exec "$node" "$cli" "$@"',
    'fi',
    'case "$1 $2" in "hook "* | "hooks run") exit 0 ;; esac',
    `echo '${GONE}' >&2`,
    'exit 1',
  ];
  const batch = [
    '@echo off',
    'setlocal',
    `if not exist ${forBatch(cli)} goto gone`,
    'set ELECTRON_RUN_AS_NODE=1',
    `${forBatch(node)} ${forBatch(cli)} %*`,
    'exit /b %errorlevel%',
    ':gone',
    'if "%~1"=="hook" exit /b 0',
    `echo ${GONE} 1>&2`,
    'exit /b 1',
  ];
  return { cairn: `${shell.join('\n')}\n`, ...(platform === 'win32' && { 'cairn.cmd': `${batch.join('\r\n')}\r\n` }) };
}
