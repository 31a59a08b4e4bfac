import { homedir } from 'node:os';
import { join } from 'node:path';
import { windowsHomes } from '../../platform/wsl';

// eslint-disable-next-line cairn/agent-names -- That editor is built on this one, and keeps the same storage.
const DESKTOPS = ['Code', 'Code - Insiders', 'Code - OSS', 'VSCodium', 'Cursor'];
const SERVERS = ['.vscode-server', '.vscode-server-insiders', '.vscodium-server', '.cursor-server'];

/** Every `workspaceStorage` that an editor of the VS Code family may have on this system. */
export function storageFolders(platform = process.platform, env = process.env, home = homedir()): string[] {
  const [settings, data] =
    platform === 'win32'
      ? [env.APPDATA || join(home, 'AppData', 'Roaming'), env.LOCALAPPDATA || join(home, 'AppData', 'Local')]
      : [
          platform === 'darwin'
            ? join(home, 'Library', 'Application Support')
            : env.XDG_CONFIG_HOME || join(home, '.config'),
          env.XDG_DATA_HOME || join(home, '.local', 'share'),
        ];
  return [
    ...DESKTOPS.map((name) => join(settings, name)),
    ...SERVERS.map((name) => join(home, name, 'data')),
    join(data, 'code-server', platform === 'win32' ? 'Data' : ''),
  ].map((folder) => join(folder, 'User', 'workspaceStorage'));
}

/** Chats are kept where the editor's window is. WSL can reach that disk; a container or a host over SSH cannot. */
export const clientStorageFolders = (): string[] =>
  windowsHomes().flatMap((home) =>
    DESKTOPS.map((name) => join(home, 'AppData', 'Roaming', name, 'User', 'workspaceStorage')),
  );
