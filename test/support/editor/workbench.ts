import assert from 'node:assert/strict';
import path from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { RESULTS } from '../../../scripts/project';
import { eventually } from './eventually';

type Text = string | RegExp;

const THEMES = {
  light: { name: 'Light Modern', selector: '.vs' },
  dark: { name: 'Dark Modern', selector: '.vs-dark' },
  'high-contrast': { name: 'Dark High Contrast', selector: '.hc-black' },
};

/** How long one attempt at a step waits before the step starts again. */
const ATTEMPT = { timeout: 5_000 };

const whole = (text: Text) =>
  typeof text === 'string' ? new RegExp(`^\\s*${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}\\s*$`) : text;

/** A list that gains rows reuses the elements of the old ones, so the pointer can follow an element to another row. */
async function assertHit(target: Locator) {
  const missed = await target.evaluate((each) => each.matches('.monaco-list-row:not(.focused)'), undefined, ATTEMPT);
  assert.ok(!missed, 'The click landed on another row.');
}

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

  async ready(timeout = 120_000) {
    await this.page.locator('.explorer-folders-view .monaco-list').waitFor({ timeout });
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

  // An open list does not gain the commands and files that arrive later, so each attempt opens it again.
  private quickOpen(query: string, label: Text) {
    return eventually(async () => {
      await this.page.keyboard.press('F1');
      await this.quickInput.locator('.quick-input-box input').fill(query, ATTEMPT);
      try {
        await this.quickPickRow(whole(label)).click(ATTEMPT);
      } catch (error) {
        await this.page.keyboard.press('Escape');
        throw error;
      }
    });
  }

  /** Right-clicks `target` and picks an item. */
  contextMenu(target: Locator, item: Text) {
    const entry = this.page.locator('.monaco-menu .action-label').filter({ hasText: whole(item) });
    return eventually(async () => {
      await target.click({ button: 'right' });
      try {
        await assertHit(target);
        // A menu ignores a button released just after it opens, so the click is held, as a person's is.
        await entry.click({ ...ATTEMPT, delay: 150 });
        await entry.waitFor({ ...ATTEMPT, state: 'hidden' });
      } catch (error) {
        await this.page.keyboard.press('Escape');
        throw error;
      }
    });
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
    // The tab's tooltip would cover the first rows.
    await this.page.mouse.move(0, 0);
  }

  /** A view of the side bar by its whole title, header included. */
  view(title: Text) {
    const has = this.page.locator('.pane-header .title').filter({ hasText: whole(title) });
    return this.page.locator('.sidebar .pane').filter({ has });
  }

  /** The rows of one view, or of the whole side bar. */
  treeRows(view?: Text) {
    return (view ? this.view(view) : this.page.locator('.sidebar')).getByRole('treeitem');
  }

  /** A row by its whole label. */
  treeRow(label: Text, view?: Text) {
    const has = this.page.locator('.label-name').filter({ hasText: whole(label) });
    return this.treeRows(view).filter({ has }).first();
  }

  expand(row: Locator) {
    return eventually(async () => {
      if ((await row.getAttribute('aria-expanded')) === 'true') return;
      await row.locator('.monaco-tl-twistie').click();
      await row.and(this.page.locator('[aria-expanded=true]')).waitFor(ATTEMPT);
    });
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
    const target = within.getByRole('button', { name: button }).first();
    // A row, or the header of a view, shows its buttons only under the pointer.
    await eventually(async () => {
      await within.hover();
      await target.waitFor(ATTEMPT);
    });
    await target.click();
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
