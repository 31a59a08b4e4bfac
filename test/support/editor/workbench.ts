import assert from 'node:assert/strict';
import path from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { RESULTS } from '../../../scripts/project';
import { WINDOW_SIZE } from './chromium';
import { eventually } from './eventually';

type Text = string | RegExp;

const THEMES = {
  light: { name: 'Light Modern', selector: '.vs' },
  dark: { name: 'Dark Modern', selector: '.vs-dark' },
  'high-contrast': { name: 'Dark High Contrast', selector: '.hc-black' },
};

/** Commands that no one palette entry runs. Each list ends in the status bar, which shows that the rest are done. */
const MACROS = {
  reset: {
    key: 'Control+Alt+F7',
    commands: [
      'workbench.action.closeQuickOpen',
      'workbench.action.files.saveFiles',
      'workbench.action.closeAllGroups',
      // Quick Open would offer a file of the same name from an earlier test's repository.
      'workbench.action.clearEditorHistoryWithoutConfirm',
      'workbench.action.terminal.killAll',
      'workbench.action.closePanel',
      'workbench.action.closeAuxiliaryBar',
      'notifications.clearAll',
    ],
  },
  refresh: { key: 'Control+Alt+F8', commands: ['cairn.refresh'] },
};

export const KEYBINDINGS = Object.values(MACROS).map(({ key, commands }) => ({
  key: key.replace('Control', 'Ctrl'),
  command: 'runCommands',
  args: { commands: [...commands, 'workbench.action.focusStatusBar'] },
}));

const whole = (text: Text) =>
  typeof text === 'string' ? new RegExp(`^\\s*${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}\\s*$`) : text;

/**
 * One editor window, as a person uses it. Methods that act wait until they can. The others return Playwright locators:
 * call `waitFor`, `click` or `innerText` on them.
 */
export class Workbench {
  constructor(
    readonly page: Page,
    /** The editor's environment, for running the CLI as the same user. */
    readonly env: NodeJS.ProcessEnv,
  ) {
    page.setDefaultTimeout(45_000);
  }

  /** Closes what a test may have opened, and shows the Explorer. */
  async reset() {
    await this.resize({});
    await this.runMacro('reset');
    await this.showContainer('Explorer');
  }

  resize(size: Partial<typeof WINDOW_SIZE>) {
    return this.page.setViewportSize({ ...WINDOW_SIZE, ...size });
  }

  private async runMacro(name: keyof typeof MACROS) {
    await this.page.evaluate('document.activeElement.blur()');
    await this.page.keyboard.press(MACROS[name].key);
    await this.page.locator('.part.statusbar:focus-within').waitFor();
  }

  /** Runs a command by its whole title in the palette, such as "Cairn: Create Savepoint". */
  runCommand(title: Text) {
    return this.quickOpen(`>${typeof title === 'string' ? title : ''}`, title);
  }

  /** Opens a file by its path in the workspace. */
  async openFile(file: string) {
    await this.quickOpen(file, path.posix.basename(file));
    await this.activeTab(path.posix.basename(file)).waitFor();
  }

  // The editor fills this list once. Commands and files that it learns of later need the list opened again.
  private quickOpen(query: string, label: Text) {
    return eventually(async () => {
      await this.page.keyboard.press('F1');
      await this.quickInput.locator('.quick-input-box input').fill(query, { timeout: 5_000 });
      await this.quickPickRow(whole(label))
        .waitFor({ timeout: 5_000 })
        .catch((error) => this.page.keyboard.press('Escape').then(() => Promise.reject(error)));
    }).then(() => this.pick(whole(label)));
  }

  /** Right-clicks `target` and picks an item. */
  async contextMenu(target: Locator, item: Text) {
    const has = this.page.locator('.action-label').filter({ hasText: whole(item) });
    const entry = this.page.locator('.monaco-menu .action-item').filter({ has });
    await target.click({ button: 'right' });
    // For a moment after it opens a menu ignores clicks, but not keys.
    await entry.hover();
    await this.page.locator('.monaco-menu .action-item.focused').filter({ has }).waitFor();
    await this.page.keyboard.press('Enter');
    await entry.waitFor({ state: 'hidden' });
  }

  get quickInput() {
    return this.page.locator('.quick-input-widget');
  }

  /** Waits for the step whose title, prompt or placeholder has this text. */
  async quickInputStep(text: Text) {
    const labels = this.quickInput.locator('.quick-input-title, .quick-input-message').filter({ hasText: text });
    await labels.or(this.quickInput.getByPlaceholder(text)).filter({ visible: true }).first().waitFor();
  }

  /** Waits for a step, types `value` over what it suggests (if given), and presses Enter. */
  async answer(step: Text, value?: string) {
    await this.quickInputStep(step);
    const input = this.quickInput.locator('.quick-input-box input');
    if (value !== undefined) await input.fill(value);
    await input.press('Enter');
  }

  quickPickRow(label: Text) {
    const has = this.page.locator('.label-name').filter({ hasText: label });
    return this.quickInput.locator('.monaco-list-row').filter({ has, visible: true }).first();
  }

  async pick(label: Text) {
    await this.quickPickRow(label).click();
  }

  /** Shows a container of the Activity Bar, such as "Explorer". */
  async showContainer(name: Text) {
    const tab = this.page.locator('.activitybar').getByRole('tab', { name }).first();
    // Clicking the selected tab would hide the side bar.
    if ((await tab.getAttribute('aria-expanded')) !== 'true') await tab.click();
  }

  /** Shows just these of Cairn's views, from the top. Until they are refreshed, they hold the last test's rows. */
  async showViews(...titles: string[]) {
    await this.showContainer('Cairn');
    for (const title of ['Agents', ...titles]) await this.view(title).waitFor();
    for (const title of ['Points', 'Checkpoints', 'Milestones', 'Agents']) {
      const wrong = this.view(title).locator(`.pane-header[aria-expanded=${!titles.includes(title)}]`);
      if (await wrong.isVisible()) await wrong.press('Enter');
    }
    await this.runMacro('refresh');
    for (const title of titles) {
      const scrolled = this.view(title).locator('.monaco-list-rows[style*="top: -"]');
      if (!(await scrolled.isVisible())) continue;
      await this.view(title).locator('.monaco-list').press('Home');
      await scrolled.waitFor({ state: 'hidden' });
    }
  }

  /** A view of the side bar by its whole title, header included. */
  view(title: Text) {
    const has = this.page.locator('.pane-header .title').filter({ hasText: whole(title) });
    return this.page.locator('.sidebar .pane').filter({ has });
  }

  /** The rows of one view, or of the whole side bar. */
  treeRows(view?: Text) {
    return (view ? this.view(view) : this.page.locator('.sidebar')).locator('[role=treeitem]');
  }

  /** A row by its whole label. */
  treeRow(label: Text, view?: Text) {
    const has = this.page.locator('.label-name').filter({ hasText: whole(label) });
    return this.treeRows(view).filter({ has }).first();
  }

  async expand(row: Locator) {
    if ((await row.getAttribute('aria-expanded')) === 'false') await row.locator('.monaco-tl-twistie').click();
    await row.and(this.page.locator('[aria-expanded=true]')).waitFor();
  }

  /** Folds the Git branch's Sessions away. Their rows have the same names as those of the Point branches below. */
  async foldWork() {
    const row = this.treeRow(/^Work on/, 'Points');
    await row.locator('.monaco-tl-twistie').click();
    await row.and(this.page.locator('[aria-expanded=false]')).waitFor();
  }

  activeTab(name: Text) {
    return this.page.locator('.editor-group-container.active .tab.active').filter({ hasText: name });
  }

  /** The active text editor. Only the lines in view are in the page. */
  get editor() {
    return this.page.locator('.editor-group-container.active .editor-instance .monaco-editor').last();
  }

  /** Types a line at the end of the active editor. */
  async appendLine(text: string) {
    await this.editor.locator('.view-lines').click();
    await this.page.keyboard.press(process.platform === 'darwin' ? 'Meta+ArrowDown' : 'Control+End');
    await this.page.keyboard.insertText(`${text}\n`);
    await this.page.locator('.editor-group-container.active .tab.active.dirty').waitFor();
  }

  async save() {
    await this.page.keyboard.press('ControlOrMeta+s');
    await this.page.locator('.editor-group-container.active .tab.active:not(.dirty)').waitFor();
  }

  /** A row of the Problems panel, which "View: Focus Problems (Errors, Warnings, Infos)" opens. */
  problem(text: Text) {
    return this.page.locator('.markers-panel .monaco-list-row').filter({ hasText: text }).first();
  }

  notification(text: Text) {
    return this.page.locator('.notifications-toasts .notification-list-item').filter({ hasText: text }).first();
  }

  dialog(text: Text) {
    return this.page.locator('.monaco-dialog-box').filter({ hasText: text });
  }

  /** Presses a button of a dialog, notification or view. */
  async press(within: Locator, button: Text) {
    // A row, or the header of a view, shows its buttons only under the pointer.
    await within.hover();
    await within.getByRole('button', { name: button }).first().click();
  }

  statusBarItem(text: Text) {
    return this.page.locator('.statusbar .statusbar-item').filter({ hasText: text }).first();
  }

  get webview() {
    return this.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  }

  /** Keeps a window's first diff loading until the returned function is called. Desktop VS Code may not be held. */
  async holdDiffs() {
    let release: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const context = this.page.context();
    await context.route(/editorWebWorkerMain/, (route) => released.then(() => route.continue()));
    return () => {
      release();
      return context.unrouteAll({ behavior: 'wait' });
    };
  }

  clipboard(): Promise<string> {
    return this.page.evaluate('navigator.clipboard.readText()');
  }

  async setTheme(theme: keyof typeof THEMES) {
    const { name, selector } = THEMES[theme];
    await this.runCommand('Preferences: Color Theme');
    await this.quickInputStep('Select Color Theme');
    await this.quickInput.locator('.quick-input-box input').fill(name);
    await this.pick(whole(name));
    await this.page.locator(`.monaco-workbench${selector}`).waitFor();
  }

  /** Saves the window as test-results/NAME.png, and returns that path. */
  async screenshot(name: string) {
    const slug = name.replace(/[^\w-]+/g, '-').slice(0, 120);
    assert.ok(slug, 'A screenshot needs a name.');
    const file = path.join(RESULTS, `${slug}.png`);
    await this.page.screenshot({ path: file, animations: 'disabled' });
    return file;
  }
}
