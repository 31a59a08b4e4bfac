import fs from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { mock } from 'node:test';
import { foldName } from '../../core/platform/paths';

/** Runs `action` while Node says that this is a Mac. */
export async function asMac<T>(action: () => Promise<T>): Promise<T> {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  try {
    return await action();
  } finally {
    Object.defineProperty(process, 'platform', { value: platform });
  }
}

const TAKE_PATHS = [
  'lstatSync',
  'accessSync',
  'openSync',
  'readFileSync',
  'readdirSync',
  'mkdirSync',
  'rmdirSync',
  'unlinkSync',
  'renameSync',
] as const;

/** Runs `action` while Node's blocking calls find a name below `root` in any spelling, as on a Mac's disk. */
export async function ignoringCase<T>(root: string, action: () => Promise<T>): Promise<T> {
  const { existsSync, readdirSync } = fs;
  const onDisk = (path: unknown) => {
    if (typeof path !== 'string' || !path.startsWith(root + sep) || existsSync(path)) return path;
    const folder = onDisk(dirname(path));
    const name = path.slice(dirname(path).length + 1);
    const names = existsSync(folder) ? readdirSync(folder) : [];
    return join(folder, names.find((each) => foldName(each) === foldName(name)) ?? name);
  };
  const respell = (owner, name: string) => {
    const real = owner[name];
    return mock.method(owner, name, (...args) => real(...args.map(onDisk)));
  };
  const mocks = [...TAKE_PATHS.map((name) => respell(fs, name)), respell(fs.realpathSync, 'native')];
  try {
    return await action();
  } finally {
    for (const each of mocks) each.mock.restore();
  }
}
