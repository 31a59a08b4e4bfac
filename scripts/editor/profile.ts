import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { Failure } from '../project';
import { isolatedEnvironment, tempFolder } from '../../test/support/environment';
import { codeServerCommand } from './code-server';
import { displayVariables, type Editor } from './find';

export type Settings = Record<string, unknown>;

/** Everything that an editor reads and writes about its user, in one throwaway folder. */
export interface Profile {
  root: string;
  env: NodeJS.ProcessEnv;
  /** The arguments that point either editor at this profile. */
  folderArguments: string[];
  /** Replaces the user settings, for the next window that opens. */
  configure(settings: Settings): void;
}

const QUIET: Settings = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
};

/** Settings under which a folder opens trusted, or in Restricted Mode, with no question asked. */
export const trustSettings = (trusted: boolean): Settings => ({
  'security.workspace.trust.enabled': !trusted,
  'security.workspace.trust.startupPrompt': 'never',
});

/** The root's name is short because the editor puts sockets in it, and macOS allows their paths 103 bytes. */
export function createProfile(root = tempFolder('vs')): Profile {
  const home = path.join(root, 'home');
  mkdirSync(home, { recursive: true });
  mkdirSync(path.join(root, 'User'), { recursive: true });
  return {
    root,
    env: { ...isolatedEnvironment(home), ...displayVariables() },
    folderArguments: [`--user-data-dir=${root}`, `--extensions-dir=${path.join(root, 'extensions')}`],
    configure(settings) {
      writeFileSync(path.join(root, 'User', 'settings.json'), JSON.stringify({ ...QUIET, ...settings }, null, 2));
    },
  };
}

export const desktopArguments = (profile: Profile) => [
  ...profile.folderArguments,
  '--disable-telemetry',
  '--disable-updates',
  '--skip-welcome',
  '--skip-release-notes',
  // A temporary HOME has no keychain, and the editor would ask for one.
  '--use-inmemory-secretstorage',
  // Electron's sandbox refuses root, and a downloaded copy lacks the setuid helper that it needs on Linux.
  ...(process.platform === 'linux' ? ['--no-sandbox'] : []),
];

export function installExtension(editor: Editor, profile: Profile, vsix: string) {
  const [program, ...args] =
    editor.kind === 'desktop'
      ? [resolveCliPathFromVSCodeExecutablePath(editor.executable), ...profile.folderArguments]
      : codeServerCommand(editor, profile);
  // On Windows the editor's command line is a .cmd file, which only a shell can start.
  const shell = process.platform === 'win32';
  const quote = (word: string) => (shell ? `"${word}"` : word);
  const { status, stdout, stderr, error } = spawnSync(
    quote(program),
    [...args, '--install-extension', vsix].map(quote),
    {
      env: profile.env,
      encoding: 'utf8',
      shell,
    },
  );
  if (status !== 0) {
    throw new Failure(`The editor did not install ${vsix}:\n${error?.message ?? stdout + stderr}`);
  }
}
