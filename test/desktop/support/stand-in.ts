import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { ROOT } from '../../../scripts/project';
import { tempFolder } from '../../support/environment';
import { TestRepo } from '../../support/repo';

/** Its programs are scripts that start with `#!`. */
export const describeOnUnix = process.platform === 'win32' ? describe.skip : describe;

/** What a developer has in the terminal of a running VS Code. None of it may reach a test. */
export const DEVELOPER = {
  ELECTRON_RUN_AS_NODE: '1',
  VSCODE_IPC_HOOK_CLI: '/run/editor.sock',
  CLAUDE_CONFIG_DIR: '/their/claude',
  SSH_AUTH_SOCK: '/run/agent.sock',
};

/** An application with VS Code's layout, whose programs record how they were started. See application.js. */
export function standIn(behaviour: { windowExit?: number; refusesInstall?: boolean } = {}) {
  const app = new TestRepo(tempFolder('Visual Studio Code'));
  const [window, commandLine] =
    process.platform === 'darwin' ? ['Contents/MacOS/Code', 'Contents/Resources/app/bin/code'] : ['code', 'bin/code'];
  for (const [role, file] of Object.entries({ window, commandLine })) {
    const options = JSON.stringify({ role, log: app.path('log'), ...behaviour });
    app.write({
      [file]: `#!/usr/bin/env node\nrequire(${JSON.stringify(require.resolve('./application'))})(${options});`,
    });
    chmodSync(app.path(file), 0o755);
  }
  const lines = () => (existsSync(app.path('log')) ? readFileSync(app.path('log'), 'utf8').trim().split('\n') : []);
  return { executable: app.path(window), starts: () => lines().map((line) => JSON.parse(line)) };
}

/** Runs Node in the checkout, with the TypeScript loader. */
export async function node(args: string[], env: NodeJS.ProcessEnv) {
  const child = spawn(process.execPath, ['--require', './scripts/typescript.js', ...args], { cwd: ROOT, env });
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { code, stdout, stderr };
}
