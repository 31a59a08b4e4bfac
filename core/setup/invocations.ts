import type { HookCommand, HookEvent, SetupPlace } from '../agents/profile';
import {
  cmdHomePath,
  inEitherHome,
  powershellHomePath,
  powershellOrCmd,
  shOrPowershell,
} from '../platform/shell-lines';
import { hasSecondHome, isWindows, thisSystem, type System } from '../platform/system';

// How agents' settings start the launcher. Removal finds entries by these strings, so one that changes must stay known
// as an earlier form. An agent may also withdraw its approval of a hook that changes.

export const SH_LAUNCHER = '.cairn/bin/cairn';
const BATCH_LAUNCHER = `${SH_LAUNCHER}.cmd`;

/** How a POSIX shell finds the launcher. It names no machine's path, so files that hold it can be shared. */
export const LAUNCHER = `"$HOME/${SH_LAUNCHER}"`;

export const POWERSHELL_LAUNCHER = powershellHomePath(BATCH_LAUNCHER);

const EARLIER_LAUNCHER = `~/${BATCH_LAUNCHER}`;
const inPowershell = (line: string) => `powershell -NoProfile -Command "${line}"`;

function hookLines(hook: HookEvent) {
  const powershell = `if (Test-Path -LiteralPath ${POWERSHELL_LAUNCHER}) { & ${POWERSHELL_LAUNCHER} hook ${hook} }; exit 0`;
  const earlier = `if (Test-Path ${EARLIER_LAUNCHER}) { & (Convert-Path ${EARLIER_LAUNCHER}) hook ${hook} }; exit 0`;
  const batch = `"%USERPROFILE%\\${BATCH_LAUNCHER.replaceAll('/', '\\')}"`;
  return {
    shell: `[ ! -x ${LAUNCHER} ] || ${LAUNCHER} hook ${hook} || true`,
    portable: shOrPowershell(
      inEitherHome(SH_LAUNCHER, (launcher) => `{ ${launcher} hook ${hook}; break; }`),
      powershell,
    ),
    powershell,
    windows: powershellOrCmd(powershell, `(if exist ${batch} call ${batch} hook ${hook}) & exit 0`),
    program: inPowershell(powershell),
    earlier,
    earlierProgram: inPowershell(earlier),
  };
}

export function hookCommand(hook: HookEvent, scope: SetupPlace['scope'] = 'user', system = thisSystem()): HookCommand {
  const { shell, portable, powershell, windows, program } = hookLines(hook);
  return {
    hook,
    shell,
    powershell,
    windows,
    // A repository's settings reach every system.
    either: isWindows(system) || scope === 'repo' ? portable : shell,
    piped: isWindows(system) ? program : shell,
    // A first Checkpoint of a large worktree needs time, and so does a long transcript. A Session's end is kept short.
    seconds: hook === 'end' ? 10 : 60,
  };
}

export const isHookCommand = (command: unknown, hook: HookEvent): boolean =>
  Object.values(hookLines(hook)).some((line) => line === command);

/** How one of Cairn's lines stands against the one that set-up would write in its place. */
export function judgeLine(
  found: unknown,
  wanted: unknown,
  hook: HookEvent,
  system: System,
): 'good' | 'outdated' | 'broken' {
  const { shell, portable } = hookLines(hook);
  if (found === wanted || found === portable || !isHookCommand(found, hook)) return 'good';
  if (isWindows(system)) return hasSecondHome(system) ? 'broken' : 'outdated';
  // A line that only Windows reads is left for Windows to mend, and so keeps its approval here.
  if (wanted !== shell && wanted !== portable) return 'good';
  return found === shell ? 'outdated' : 'broken';
}

export interface Server {
  command: string;
  args: string[];
}

const POSIX_SERVER = { command: '/bin/sh', args: ['-c', `exec ${LAUNCHER} mcp`] };
// PowerShell starts a script only if PATHEXT lists its ending, and clients leave that variable out.
const WINDOWS_SERVER = { command: 'cmd.exe', args: ['/d', '/c', 'call', cmdHomePath(BATCH_LAUNCHER), 'mcp'] };
const EARLIER_SERVER = {
  command: 'powershell',
  args: ['-NoProfile', '-Command', `& (Convert-Path ${EARLIER_LAUNCHER}) mcp`],
};

export const mcpServer = (system = thisSystem()): Server => (isWindows(system) ? WINDOWS_SERVER : POSIX_SERVER);

function isServer(entry: unknown, server: Server): boolean {
  const { command, args } = Object(entry) as Record<string, unknown>;
  return JSON.stringify(server) === JSON.stringify({ command, args });
}

export const isMcpServer = (entry: unknown): boolean =>
  [POSIX_SERVER, WINDOWS_SERVER, EARLIER_SERVER].some((server) => isServer(entry, server));

/** Another system's entry is not: in a shared file, it is a teammate's. */
export const isOutdatedServer = (entry: unknown, system: System): boolean =>
  isWindows(system) && isServer(entry, EARLIER_SERVER);
