import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { runTests, TestRunFailedError } from '@vscode/test-electron';
import { tempFolder } from '../environment';
import { ROOT } from '../../../scripts/project';
import { readTally, sumTallies, type Tally } from '../../../scripts/mocha';
import { editorVariables, type Editor } from '../../../scripts/editor/find';
import type { HostPlan } from './host-suite';
import { createProfile, desktopArguments, trustSettings, type Profile } from '../../../scripts/editor/profile';

/** Runs test files inside the editor's extension host: one trusted window, and one in Restricted Mode. */
export async function runInExtensionHost(editor: Editor, files: string[], mochaArgs: string[]) {
  const tallies: Tally[] = [];
  for (const trusted of [true, false]) {
    const group = files.filter((file) => file.endsWith('.restricted.test.ts') !== trusted);
    if (group.length > 0) tallies.push(await runWindow(editor, trusted, group, mochaArgs));
  }
  return sumTallies(tallies);
}

async function runWindow(editor: Editor, trusted: boolean, files: string[], mochaArgs: string[]) {
  const profile = createProfile();
  profile.configure(trustSettings(trusted));
  const plan: HostPlan = { files, mochaArgs, tally: path.join(profile.root, 'tally.json') };
  const env = {
    ...profile.env,
    ...editorVariables(editor),
    CAIRN_TEST_PLAN: JSON.stringify(plan),
  };
  const [program, ...launcher] =
    editor.kind === 'desktop'
      ? [editor.executable]
      : [process.execPath, '--require', require.resolve('../../../scripts/typescript'), require.resolve('./launcher')];
  const launchArgs = [...launcher, createWorkspace(profile), ...desktopArguments(profile)];
  const paths = { extensionDevelopmentPath: ROOT, extensionTestsPath: require.resolve('./host-entry.js') };

  if (trusted) {
    // runTests adds to this process's variables, so each of those is unset by name.
    const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
    try {
      await runTests({ ...paths, vscodeExecutablePath: program, launchArgs, extensionTestsEnv: { ...unset, ...env } });
    } catch (error) {
      // The tally says what failed, and its absence is reported below.
      if (!(error instanceof TestRunFailedError)) throw error;
    }
  } else {
    // runTests always switches workspace trust off.
    const args = [...launchArgs, ...Object.entries(paths).map(([name, value]) => `--${name}=${value}`)];
    await once(spawn(program, args, { env, stdio: ['ignore', 'inherit', 'inherit'] }), 'exit');
  }
  return readTally(plan.tally);
}

/** A repository on `main` with one commit, which holds a README.md. */
function createWorkspace(profile: Profile) {
  const folder = path.join(tempFolder(), 'workspace');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: folder, env: profile.env });
  mkdirSync(folder);
  writeFileSync(path.join(folder, 'README.md'), '# Workspace\n');
  git('init', '--quiet', '--initial-branch=main');
  git('config', 'user.name', 'Cairn tests');
  git('config', 'user.email', 'tests@cairn.invalid');
  git('add', '.');
  git('commit', '--quiet', '--message=Add a README');
  return folder;
}
