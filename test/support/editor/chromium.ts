import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { startCodeServer } from '../../../scripts/editor/code-server';
import { findBrowser, type CodeServer } from '../../../scripts/editor/find';
import type { Profile } from '../../../scripts/editor/profile';
import { tempFolder } from '../environment';

export const WINDOW_SIZE = { width: 1400, height: 850 };

/** What Cairn or a screenshot needs. Each of the others slows the start of a window, and some start servers. */
const BUILT_IN = [
  'git',
  'git-base',
  'javascript',
  'json',
  'log',
  'markdown-basics',
  'markdown-language-features',
  'theme-defaults',
  'theme-seti',
];

/** Starts code-server with few of its built-in extensions. */
export function startLeanServer(editor: CodeServer, profile: Profile) {
  const all = path.join(editor.prefix, 'share/code-server/lib/vscode/extensions');
  const few = tempFolder('built-in');
  for (const name of BUILT_IN) symlinkSync(path.join(all, name), path.join(few, name));
  // For one that the server lacks, the page would start its own copy. So the others are there, but empty.
  for (const name of readdirSync(all).filter((each) => !BUILT_IN.includes(each))) {
    const manifest = path.join(all, name, 'package.json');
    if (!existsSync(manifest)) continue;
    const { name: id, publisher, version, engines, contributes } = JSON.parse(readFileSync(manifest, 'utf8'));
    // No task runs until some extension has declared these.
    const { taskDefinitions, problemMatchers, problemPatterns } = contributes ?? {};
    const empty = {
      name: id,
      publisher,
      version,
      engines,
      contributes: { taskDefinitions, problemMatchers, problemPatterns },
    };
    mkdirSync(path.join(few, name));
    writeFileSync(path.join(few, name, 'package.json'), JSON.stringify(empty));
  }
  const folderArguments = [...profile.folderArguments, `--builtin-extensions-dir=${few}`];
  return startCodeServer(editor, { ...profile, folderArguments });
}

/** With a folder of its own, Chromium keeps the workbench's compiled code from one window to the next. */
export function launchChromium(profile: Profile) {
  return chromium.launchPersistentContext(tempFolder('chromium'), {
    executablePath: findBrowser(),
    env: profile.env,
    // Only loopback resolves, so that no test depends on the network or reaches it.
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    viewport: WINDOW_SIZE,
    locale: 'en-US',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
}
