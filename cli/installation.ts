import { realpathSync } from 'node:fs';
import type { Installation } from '../core/setup/launcher';
import manifest from '../package.json';

/** This very copy of the CLI, for the launcher. */
export const thisInstallation = (): Installation => ({
  node: process.execPath,
  cli: realpathSync(process.argv[1] ?? ''),
  version: manifest.version,
});
