import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Failure, ROOT } from './project';

/** The first of these programs that exists. Each is an absolute path, or a name to look up on the PATH. */
export function findProgram(...candidates: (string | undefined)[]) {
  const suffix = process.platform === 'win32' ? '.exe' : '';
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return candidates
    .filter((name) => name !== undefined)
    .flatMap((name) => (path.isAbsolute(name) ? name : folders.map((folder) => path.join(folder, name + suffix))))
    .find((file) => existsSync(file) && statSync(file).isFile());
}

/** A place in the checkout's cache of downloaded tools. */
export function toolFolder(name: string) {
  const tools = process.env.CAIRN_TOOLS || path.join(ROOT, '.tools');
  mkdirSync(tools, { recursive: true });
  // conda writes this path into what it installs, so it must outlive a link that leads here.
  return path.join(realpathSync(tools), name);
}

export const findConda = () =>
  findProgram('micromamba', process.env.MAMBA_EXE, 'mamba', 'conda', process.env.CONDA_EXE);

/** Installs a package from conda-forge on first use, and returns the folder that holds its `bin`. */
export function condaPackage(name: string, version: string, platform?: 'win-64') {
  if (!/^\d[\w.]*$/.test(version)) {
    throw new Failure(`"${version}" is not a version of ${name}.`, 'Give one like 1.2.3.');
  }
  const prefix = toolFolder([name, version, platform ?? []].flat().join('-'));
  const finished = path.join(prefix, '.installed');
  if (existsSync(finished)) return prefix;

  const conda = findConda();
  if (!conda) {
    throw new Failure(
      `${name} comes from conda-forge, and there is no program to install it with.`,
      'Install micromamba, mamba or conda, then try again.',
    );
  }
  console.error(`Installing ${name} ${version} from conda-forge into ${prefix}…`);
  rmSync(prefix, { recursive: true, force: true });
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  if (platform) args.push('--platform', platform);
  const env = { ...process.env, ...(platform && { CONDA_OVERRIDE_WIN: '10' }) };
  const { status } = spawnSync(conda, [...args, `${name}=${version}`], { env, stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    throw new Failure(
      `${path.basename(conda)} could not install ${name} ${version}.`,
      'Its output above gives the cause.',
    );
  }
  writeFileSync(finished, '');
  return prefix;
}
