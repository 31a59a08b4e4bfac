import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { findPrograms, searchFolders } from './programs';
import { programName } from './shell';

const OLDEST = '20.19.0';
const START_MS = 5000;

/** Whether this is Node itself. An editor that acts as Node starts slower, and on Windows cannot read the console. */
export const isRealNode = (program: string): boolean => /^node(?:js)?[\d-]*$/.test(programName(program));

/** The first Node on the PATH that is new enough, by its own path: a version manager's link may last for one shell. */
export async function findNode(folders = searchFolders()): Promise<string | undefined> {
  const report = 'process.versions.node + " " + fs.realpathSync(process.execPath)';
  const options = { cwd: homedir(), timeout: START_MS, windowsHide: true };
  for (const program of findPrograms('node', folders, ['.exe'])) {
    // One that does not start is passed over like one that is too old.
    const { stdout } = await promisify(execFile)(program, ['-p', report], options).catch(() => ({ stdout: '' }));
    const [, version = '', path] = /^([\d.]+) (.+)/.exec(stdout) ?? [];
    if (version.localeCompare(OLDEST, 'en', { numeric: true }) >= 0) return path;
  }
  return undefined;
}
