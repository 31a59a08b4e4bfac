import { trustSettings, type Settings } from './profile';
import { startDrivenEditor, type DrivenEditor, type EditorWindow } from './windows';
import { Workbench } from './workbench';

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
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'workbench.reduceMotion': 'on',
};

let editor: Promise<DrivenEditor> | undefined;
let current: { window: EditorWindow; workbench: Workbench } | undefined;

/** Starts the editor again with these variables. They hold until `closeEditor`. */
export async function restartEditor(variables: NodeJS.ProcessEnv) {
  await closeEditor();
  await (editor = startDrivenEditor(variables));
}

/** Opens a folder or a .code-workspace in a new window, in place of the last. The first call starts the editor. */
export async function openWorkbench(folder: string, { trusted = true, settings = {} as Settings } = {}) {
  await closeWindow();
  const { profile, open } = await (editor ??= startDrivenEditor());
  profile.configure({ ...DRIVEN, ...trustSettings(trusted), ...settings });
  const window = await open(folder);
  current = { window, workbench: new Workbench(window.page, profile.env) };
  await current.workbench.ready();
  return current.workbench;
}

export const currentWorkbench = () => current?.workbench;

async function closeWindow() {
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
