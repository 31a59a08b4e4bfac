import { eventually } from './eventually';
import { trustSettings, type Settings } from '../../../scripts/editor/profile';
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
  if (folder.endsWith('.code-workspace')) await reloadUntilReady(current.workbench);
  else await current.workbench.ready();
  return current.workbench;
}

/** About one start in ten, code-server shows a workspace file as having no folders, until the page is loaded again. */
function reloadUntilReady(workbench: Workbench) {
  return eventually(async () => {
    try {
      await workbench.ready(25_000);
    } catch (error) {
      if (await workbench.page.getByText('You have not yet added a folder').isVisible()) await workbench.page.reload();
      throw error;
    }
  }, 120_000);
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
