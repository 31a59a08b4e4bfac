import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import path from 'node:path';
import { folderAddress, startCodeServer } from './editor/code-server';
import { findEditor } from './editor/find';
import { createProfile, desktopArguments, installExtension, type Profile } from './editor/profile';
import { build, Failure, packExtension } from './project';
import { tempFolder } from '../test/support/environment';

function chosenFolder(args: string[]) {
  if (args.length > 1) throw new Failure('Usage: npm start [-- DIR]');
  if (args[0] === undefined) return undefined;
  // npm runs scripts at the root of the checkout, and keeps the folder that it was called from in INIT_CWD.
  const folder = path.resolve(process.env.INIT_CWD ?? '.', args[0]);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Failure(`${folder} is not a folder.`, 'Run `npm start` alone to open a demo.');
  }
  return folder;
}

/** The demo is made in a process of its own, so that core sees the temporary HOME and none of the user's agents. */
async function demoFolder(profile: Profile) {
  const folder = path.join(tempFolder('demo'), 'shop');
  const args = [require.resolve('./run.js'), 'demo', folder];
  const [code] = await once(spawn(process.execPath, args, { env: profile.env, stdio: 'inherit' }), 'exit');
  if (code !== 0) throw new Failure('The demo repository could not be created.');
  return folder;
}

/** A real project needs the user's Git identity and agents, but not the editor or npm that this script runs under. */
const ownEnvironment = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(VSCODE_|ELECTRON_|npm_)/.test(name)));

export async function start(args: string[]) {
  const chosen = chosenFolder(args);
  const editor = await findEditor();

  console.log('Building the extension…');
  const vsix = path.join(tempFolder(), 'cairn.vsix');
  build();
  packExtension(vsix);

  const profile = createProfile();
  // The demo is ours to trust. For any other folder, the editor asks as it always does.
  profile.configure({ 'security.workspace.trust.enabled': chosen !== undefined });
  installExtension(editor, profile, vsix);
  const folder = chosen ?? (await demoFolder(profile));
  if (chosen) profile.env = ownEnvironment();
  const discarded = chosen ? 'The editor profile is' : 'The demo and the editor profile are';

  if (editor.kind === 'desktop') {
    console.log(`Opening ${folder}. ${discarded} deleted when you quit the editor.`);
    const window = spawn(editor.executable, [...desktopArguments(profile), folder], {
      env: profile.env,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    process.prependListener('exit', () => window.kill());
    return (await once(window, 'exit'))[0] ?? 1;
  }

  const password = randomBytes(12).toString('hex');
  const server = await startCodeServer(editor, profile, { password, folder });
  console.log(`\n  Open      ${folderAddress(server.url, folder)}\n  Password  ${password}\n`);
  console.log(`Press Ctrl+C to stop. ${discarded} then deleted.`);
  throw new Failure(`code-server stopped:\n${await server.stopped}`);
}
