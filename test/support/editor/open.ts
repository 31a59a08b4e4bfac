import assert from 'node:assert/strict';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Page } from 'playwright-core';
import { trustSettings, type Settings } from '../../../scripts/editor/profile';
import { tempFolder } from '../environment';
import { eventually } from './eventually';
import { startDrivenEditor, type DrivenEditor, type EditorWindow } from './windows';
import { KEYBINDINGS, Workbench } from './workbench';

/** Menus and dialogs are drawn in the page, where Playwright sees them, and nothing moves under a screenshot. */
const DRIVEN: Settings = {
  'editor.autoClosingBrackets': 'never',
  'editor.autoClosingQuotes': 'never',
  'editor.autoIndent': 'none',
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'files.hotExit': 'off',
  'files.simpleDialog.enable': true,
  'terminal.integrated.enablePersistentSessions': false,
  'terminal.integrated.gpuAcceleration': 'off',
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  // A tooltip under the resting pointer would cover what is clicked next.
  'workbench.hover.delay': 3_600_000,
  'workbench.reduceMotion': 'on',
};

const START_MS = 120_000;

let editor: Promise<DrivenEditor> | undefined;
/** `workspace` is the folder that holds the shared window's workspace file. */
let current: { window: EditorWindow; workbench: Workbench; workspace?: string } | undefined;
let opened = 0;
/** What the shared window's workspace file holds. */
let written: { folders: { path: string; name?: string }[]; settings: Settings };

function writeWorkspace(file: string, content: typeof written) {
  writeFileSync(`${file}.new`, JSON.stringify((written = content)));
  renameSync(`${file}.new`, file);
}

/** The editor tells no extension of settings that change along with the folders, so they go first, by themselves. */
async function changeSettings({ page }: Workbench, file: string, settings: Settings) {
  if (isDeepStrictEqual({ ...written.settings, 'window.title': '' }, { ...settings, 'window.title': '' })) return;
  const title = `Settings ${opened}`;
  writeWorkspace(file, { ...written, settings: { ...settings, 'window.title': title } });
  await eventually(async () => assert.ok((await page.title()).includes(title), 'The settings are not read yet.'));
}

/**
 * Shows folders in the window that tests share, with no editor, terminal or notification left from the last test. That
 * is far less work than a new window, which `fresh` asks for. The Git extension is off.
 */
export async function openWorkbench(folders: string | string[], { settings = {} as Settings, fresh = false } = {}) {
  if (fresh || !current?.workspace) await closeWindow();
  await current?.workbench.reset();
  const workspace = current?.workspace ?? tempFolder('workspace');
  const file = path.join(workspace, 'tests.code-workspace');
  // The editor reloads when the first folder changes, so that is always an empty one. Its name shows what has been read.
  const first = { path: path.join(workspace, 'empty'), name: `Test ${++opened}` };
  mkdirSync(first.path, { recursive: true });
  const all = [first, ...[folders].flat().map((folder) => ({ path: folder }))];
  const wanted = { 'git.enabled': false, ...settings };
  if (current) await changeSettings(current.workbench, file, wanted);
  writeWorkspace(file, { folders: all, settings: current ? written.settings : wanted });
  if (!current) {
    Object.assign(await launch(file, trustSettings(true)), { workspace });
    await reloadUntilShown(current.workbench, first.name);
  }
  await current.workbench.treeRow(first.name).waitFor();
  return current.workbench;
}

/** About one start in ten, code-server shows a workspace file as having no folders, until the page is loaded again. */
function reloadUntilShown({ page }: Workbench, folder: string) {
  return eventually(async () => {
    try {
      await page.locator('.explorer-folders-view').getByText(folder).waitFor({ timeout: 10_000 });
    } catch (error) {
      if (await page.getByText('You have not yet added a folder').isVisible()) await page.reload();
      throw error;
    }
    await started(page);
  }, START_MS);
}

/** Opens one folder in a new window, in place of the last. It is for what the shared window cannot show. */
export async function openWindow(folder: string, { trusted = true, settings = {} as Settings } = {}) {
  await closeWindow();
  const { workbench } = await launch(folder, { ...trustSettings(trusted), ...settings });
  await workbench.page.locator('.explorer-folders-view .monaco-list').waitFor();
  return workbench;
}

/** The first call starts the editor. */
async function launch(target: string, settings: Settings) {
  const { profile, open } = await (editor ??= startDrivenEditor());
  profile.configure({ ...DRIVEN, ...settings });
  writeFileSync(path.join(profile.root, 'User', 'keybindings.json'), JSON.stringify(KEYBINDINGS));
  const window = await open(target);
  current = { window, workbench: new Workbench(window.page, profile.env) };
  await started(window.page);
  return current;
}

/** Menus lack Cairn's commands until the editor has read the extension, and made its own parts in its idle time. */
async function started(page: Page) {
  await page.locator('.activitybar').getByRole('tab', { name: 'Cairn' }).waitFor({ timeout: START_MS });
  const marks = "performance.getEntriesByName('code/didCreateWorkbenchContributions/3').length";
  await eventually(async () => assert.ok(await page.evaluate(marks), 'The window is still starting.'), START_MS);
}

/** Starts the editor again with these variables. They hold until `closeEditor`. */
export async function restartEditor(variables: NodeJS.ProcessEnv) {
  await closeEditor();
  await (editor = startDrivenEditor(variables));
}

export const currentWorkbench = () => current?.workbench;

export async function closeWindow() {
  const window = current?.window;
  current = undefined;
  await window?.close();
}

export async function closeEditor() {
  const running = editor;
  editor = undefined;
  try {
    await closeWindow();
  } finally {
    await (await running)?.stop();
  }
}
