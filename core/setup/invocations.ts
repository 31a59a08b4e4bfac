import { LAUNCHER } from './launcher';

// These strings must never change: Codex withdraws its approval of a hook that does, and removal finds entries by them.

export type HookName = 'start' | 'prompt' | 'stop' | 'compact' | 'end';

// Without `$` or `%`, it reads the same after cmd, PowerShell or an agent has expanded its own variables.
const WINDOWS_LAUNCHER = '~/.cairn/bin/cairn.cmd';
const onWindows = (args: string) => `& (Convert-Path ${WINDOWS_LAUNCHER}) ${args}`;

export const shellHook = (hook: HookName): string => `[ ! -x ${LAUNCHER} ] || ${LAUNCHER} hook ${hook} || true`;

export const powershellHook = (hook: HookName): string =>
  `if (Test-Path ${WINDOWS_LAUNCHER}) { ${onWindows(`hook ${hook}`)} }; exit 0`;

/** For an agent that may start it from either of Windows' shells. */
export const windowsHook = (hook: HookName): string => `powershell -NoProfile -Command "${powershellHook(hook)}"`;

export const isHookCommand = (command: unknown, hook: HookName): boolean =>
  command === shellHook(hook) || command === powershellHook(hook);

const POSIX_SERVER = { command: '/bin/sh', args: ['-c', `exec ${LAUNCHER} mcp`] };
const WINDOWS_SERVER = { command: 'powershell', args: ['-NoProfile', '-Command', onWindows('mcp')] };

export const mcpServer = (): { command: string; args: string[] } =>
  process.platform === 'win32' ? WINDOWS_SERVER : POSIX_SERVER;

export function isMcpServer(entry: unknown): boolean {
  const { command, args } = Object(entry) as Record<string, unknown>;
  return [POSIX_SERVER, WINDOWS_SERVER].some((ours) => JSON.stringify(ours) === JSON.stringify({ command, args }));
}
