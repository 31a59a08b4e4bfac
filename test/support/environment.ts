import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const KEPT = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|TEMP|TMP|TMPDIR|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|CI|CAIRN_\w+)$/i;

/** An environment that holds none of the user's settings, credentials or agent folders. */
export function isolatedEnvironment(home: string): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => KEPT.test(name));
  return { ...Object.fromEntries(kept), HOME: home, USERPROFILE: home, LANG: 'C.UTF-8', GIT_CONFIG_NOSYSTEM: '1' };
}

let root: string | undefined;

/** A new empty folder, which goes when the process ends. */
export function tempFolder(name = 'folder'): string {
  if (!root) {
    // Only the native call spells out a short name of Windows, such as RUNNER~1, as Git does.
    const created = (root = realpathSync.native(mkdtempSync(join(tmpdir(), 'cairn-test-'))));
    process.on('exit', () => rmSync(created, { recursive: true, force: true, maxRetries: 3 }));
  }
  return mkdtempSync(join(root, `${name}-`));
}

/** Gives each test of a suite a home folder of its own. */
export function useFreshHome() {
  const { HOME, USERPROFILE } = process.env;
  beforeEach(() => void (process.env.HOME = process.env.USERPROFILE = tempFolder('home')));
  afterEach(() => void Object.assign(process.env, { HOME, USERPROFILE }));
}
