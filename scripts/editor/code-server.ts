import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { Failure } from '../project';
import type { CodeServer } from './find';
import type { Profile } from './profile';

export interface RunningServer {
  url: string;
  /** Resolves with the server's log once it has exited. */
  stopped: Promise<string>;
  stop(): Promise<void>;
}

export function codeServerCommand({ prefix }: CodeServer, profile: Profile): [string, ...string[]] {
  return [
    // Not bin/code-server, which splits its arguments on spaces.
    path.join(prefix, 'bin/node'),
    path.join(prefix, 'share/code-server/out/node/entry.js'),
    `--config=${configFile(profile)}`,
    ...profile.folderArguments,
  ];
}

const configFile = (profile: Profile) => path.join(profile.root, 'code-server.yaml');

export const folderAddress = (url: string, folder: string) =>
  `${url}?${folder.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodeURIComponent(folder).replaceAll('%2F', '/')}`;

/** Serves the workbench on a free loopback port until `stop`, or until this process exits. */
export async function startCodeServer(
  editor: CodeServer,
  profile: Profile,
  { password, folder }: { password?: string; folder?: string } = {},
): Promise<RunningServer> {
  // JSON is YAML. In a file, the password stays out of the process list.
  const config = password ? { auth: 'password', password } : { auth: 'none' };
  writeFileSync(configFile(profile), JSON.stringify(config), { mode: 0o600 });

  // Each of these would override the address or the password chosen here.
  const overrides = /^(PORT|PASSWORD|HASHED_PASSWORD|CODE_SERVER_\w+)$/;
  const env = Object.fromEntries(Object.entries(profile.env).filter(([name]) => !overrides.test(name)));
  const [node, ...args] = codeServerCommand(editor, profile);
  const options = ['--bind-addr=127.0.0.1:0', '--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  const server = spawn(node, [...args, ...options, ...(folder ? [folder] : [])], {
    env: { ...env, EXTENSIONS_GALLERY: '{}' },
    // A process group of its own, so that its extension hosts and terminals end with it.
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });

  const kill = () => {
    process.off('exit', kill);
    try {
      if (server.pid) process.kill(-server.pid, 'SIGKILL');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  };
  // Ahead of the listener that deletes the profile under it.
  process.prependListener('exit', kill);

  let log = '';
  const stopped = new Promise<string>((resolve) => server.on('exit', () => resolve(log)));
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        log = (log + text).slice(-20_000);
        const address = /HTTP server listening on (http:\S+\/)\s/.exec(log)?.[1];
        if (address) resolve(address);
      });
    }
    server.on('error', reject);
    void stopped.then(() => reject(new Failure(`code-server did not start:\n${log}`)));
  });

  return {
    url,
    stopped,
    async stop() {
      kill();
      await stopped;
    },
  };
}
