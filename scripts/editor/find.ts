import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { Failure } from '../project';
import { condaPackage, findProgram, toolFolder } from '../programs';

export interface CodeServer {
  kind: 'code-server';
  version: string;
  prefix: string;
}
export type Editor = CodeServer | { kind: 'desktop'; executable: string };

const VSCODE_VERSION = '1.114.0';
const CODE_SERVER_VERSION = '4.114.0';

let found: Promise<Editor> | undefined;

export const findEditor = () => (found ??= searchForEditor('/'));

/** The editor named by CAIRN_EDITOR, else a VS Code installed below `root`, else a downloaded one, else code-server. */
export async function searchForEditor(root: string): Promise<Editor> {
  const chosen = process.env.CAIRN_EDITOR;
  if (chosen === 'code-server') return codeServer();
  if (chosen) {
    if (path.isAbsolute(chosen) && findProgram(chosen)) return { kind: 'desktop', executable: chosen };
    throw new Failure(
      `CAIRN_EDITOR is "${chosen}", which is not an editor.`,
      'Set it to `code-server` or to the full path of the VS Code executable, or unset it.',
    );
  }

  const hasDisplay = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
  const executable = hasDisplay ? (installedVSCode(root) ?? (await downloadVSCode())) : undefined;
  if (executable) return { kind: 'desktop', executable };
  try {
    return codeServer();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const desktop = hasDisplay ? 'VS Code is not installed and could not be downloaded.' : 'VS Code has no display.';
    const remedy = hasDisplay ? 'Install VS Code (https://code.visualstudio.com).' : 'Run this under `xvfb-run`.';
    throw new Failure(
      `There is no editor to run. ${desktop} ${error.message}`,
      `${remedy} Or, on Linux and macOS, install micromamba, mamba or conda to use code-server.`,
    );
  }
}

function codeServer(): CodeServer {
  const version = process.env.CAIRN_CODE_SERVER_VERSION || CODE_SERVER_VERSION;
  return { kind: 'code-server', version, prefix: condaPackage('code-server', version) };
}

/** The application itself. The `code` on the PATH is a script that returns at once and reports no result. */
function installedVSCode(root: string) {
  const script = findProgram('code');
  const scriptFolder = script ? [path.dirname(realpathSync(script))] : [];
  if (process.platform === 'darwin') {
    const apps = [root, homedir()];
    const folders = [
      ...scriptFolder.map((bin) => path.resolve(bin, '../../../MacOS')),
      ...apps.map((folder) => path.join(folder, 'Applications/Visual Studio Code.app/Contents/MacOS')),
    ];
    return findProgram(...folders.flatMap(macExecutables));
  }
  if (process.platform === 'win32') {
    const { LOCALAPPDATA = '', ProgramFiles = '', PATH = '' } = process.env;
    const bins = PATH.split(path.delimiter).filter((folder) => existsSync(path.join(folder, 'code.cmd')));
    return findProgram(
      ...bins.map((bin) => path.resolve(bin, '../Code.exe')),
      path.resolve(LOCALAPPDATA, 'Programs/Microsoft VS Code/Code.exe'),
      path.resolve(ProgramFiles, 'Microsoft VS Code/Code.exe'),
    );
  }
  const folders = [
    ...scriptFolder.map((bin) => path.dirname(bin)),
    ...['usr/share/code', 'opt/visual-studio-code', 'snap/code/current/usr/share/code'].map((app) =>
      path.join(root, app),
    ),
  ];
  const applications = folders.filter((folder) => existsSync(path.join(folder, 'resources/app')));
  return findProgram(...applications.map((folder) => path.join(folder, 'code')));
}

/** Newer releases call the executable Code, and older ones Electron. */
const macExecutables = (folder: string) => [path.join(folder, 'Code'), path.join(folder, 'Electron')];

async function downloadVSCode() {
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  // When a download breaks, the library also rejects a promise that it has not awaited, which would end the process.
  const ignore = () => undefined;
  process.on('unhandledRejection', ignore);
  try {
    const executable = await downloadAndUnzipVSCode({ version: VSCODE_VERSION, cachePath: toolFolder('vscode') });
    return process.platform === 'darwin' ? findProgram(...macExecutables(path.dirname(executable))) : executable;
  } catch (error) {
    console.error(`VS Code could not be downloaded (${String(error)}). Trying code-server.`);
    return undefined;
  } finally {
    process.off('unhandledRejection', ignore);
  }
}

/** The browser in which tests open code-server. */
export function findBrowser() {
  const chosen = process.env.CAIRN_BROWSER;
  const browser = chosen
    ? findProgram(chosen)
    : findProgram(
        'chromium',
        'chromium-browser',
        'google-chrome',
        'microsoft-edge',
        '/Applications/Chromium.app/Contents/MacOS/Chromium',
        '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      );
  if (browser) return browser;
  const cause = chosen ? `CAIRN_BROWSER is "${chosen}", which is not a program.` : 'None was found.';
  throw new Failure(
    `Tests in code-server need a browser. ${cause}`,
    'Install Chromium or Google Chrome, or set CAIRN_BROWSER to its path.',
  );
}

/** What a desktop program needs to open a window. */
export function displayVariables(): NodeJS.ProcessEnv {
  const { DISPLAY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, XAUTHORITY = path.join(homedir(), '.Xauthority') } = process.env;
  return DISPLAY || WAYLAND_DISPLAY ? { DISPLAY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, XAUTHORITY } : {};
}

/** The variables with which a process in a cleared environment finds this same editor. */
export function editorVariables(editor: Editor): NodeJS.ProcessEnv {
  return editor.kind === 'desktop'
    ? { CAIRN_EDITOR: editor.executable, ...displayVariables() }
    : { CAIRN_EDITOR: 'code-server', CAIRN_CODE_SERVER_VERSION: editor.version, CAIRN_BROWSER: findBrowser() };
}
