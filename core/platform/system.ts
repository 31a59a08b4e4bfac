import { homedir } from 'node:os';
import { win32 } from 'node:path';

/** A machine, as far as it decides how Cairn is started there. Any can be described on any other. */
export interface System {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  home: string;
}

export const thisSystem = (): System => ({ platform: process.platform, env: process.env, home: homedir() });

export const isWindows = ({ platform }: System): boolean => platform === 'win32';

/** Whether `detached` gives a process a group of its own. On Windows it opens a console, and any child outlives its parent. */
export const hasProcessGroups = (system: System): boolean => !isWindows(system);

/** The signal by which a process ends itself after it has caught this one. Windows cannot send a SIGHUP. */
export const signalToRaise = (caught: NodeJS.Signals, system: System): NodeJS.Signals =>
  isWindows(system) ? 'SIGTERM' : caught;

/** Without these, cmd prefers a program in the current folder, which may have come with a clone, to one on the PATH. */
export const onlyFromPath = (system: System): Record<string, string> =>
  isWindows(system) ? { NoDefaultCurrentDirectoryInExePath: '1' } : {};

/** What the editor's settings call it. */
export const nameInSettings = (system: System): string =>
  isWindows(system) ? 'windows' : system.platform === 'darwin' ? 'osx' : 'linux';

/** The case of a name does not count on Windows, though it does in a worker thread's copy of the variables. */
export function variable(system: System, name: string): string | undefined {
  const isNamed = (key: string) => key.toUpperCase() === name.toUpperCase();
  return system.env[(isWindows(system) && Object.keys(system.env).find(isNamed)) || name];
}

/** A path for a script of `sh`. Git for Windows runs hooks with its own, which takes forward slashes. */
export const pathForSh = (path: string, system: System): string =>
  isWindows(system) ? path.replaceAll('\\', '/') : path;

/** Whether a shell may mean another folder by `$HOME` or `~` than Node does, as with a home drive such as `H:`. */
export function hasSecondHome(system: System): boolean {
  if (!isWindows(system)) return false;
  const [own, drive, path = ''] = ['HOME', 'HOMEDRIVE', 'HOMEPATH'].map((name) => variable(system, name));
  return [own, drive && drive + path].some((home) => home && win32.relative(home, system.home) !== '');
}

/**
 * When the editor is to put a folder on a terminal's PATH. A login shell's profile may set the PATH anew, and shell
 * integration runs after it. But in Git Bash that reads backslashes as escapes, and joins a Windows path to a POSIX list.
 */
export const terminalPathMoments = (system: System) => ({
  applyAtProcessCreation: true,
  applyAtShellIntegration: !isWindows(system),
});
