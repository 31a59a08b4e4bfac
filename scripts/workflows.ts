import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { condaPackage, findConda, findProgram } from './programs';
import { filesAt, ROOT } from './project';

const VERSION = '1.7.12';

/** Checks the GitHub Actions workflows, and returns an exit code. */
export function lintWorkflows() {
  const installed = process.platform !== 'win32' && findConda() ? condaPackage('actionlint', VERSION) : undefined;
  const actionlint = findProgram(installed && path.join(installed, 'bin/actionlint'), 'actionlint');
  if (!actionlint) {
    console.error('The workflows were not checked. That takes actionlint, or micromamba to install it with.');
    return 0;
  }
  const files = filesAt(path.join(ROOT, '.github/workflows'));
  return spawnSync(actionlint, files, { cwd: ROOT, stdio: 'inherit' }).status ?? 1;
}
