import { _electron, type Page } from 'playwright-core';
import { VSIX } from '../../../scripts/project';
import { launchChromium, startLeanServer, WINDOW_SIZE } from './chromium';
import { folderAddress } from '../../../scripts/editor/code-server';
import { findEditor, type CodeServer } from '../../../scripts/editor/find';
import { createProfile, desktopArguments, installExtension, type Profile } from '../../../scripts/editor/profile';

export interface EditorWindow {
  page: Page;
  close(): Promise<void>;
}

/** An editor with the packed extension installed, whose windows Playwright drives. */
export interface DrivenEditor {
  profile: Profile;
  open(folder: string): Promise<EditorWindow>;
  stop(): Promise<void>;
}

export async function startDrivenEditor(variables: NodeJS.ProcessEnv = {}) {
  const editor = await findEditor();
  const profile = createProfile();
  installExtension(editor, profile, VSIX);
  const own = { ...profile, env: { ...profile.env, ...variables } };
  return editor.kind === 'desktop' ? driveDesktop(editor.executable, own) : driveCodeServer(editor, own, profile);
}

async function driveCodeServer(editor: CodeServer, profile: Profile, browsing: Profile): Promise<DrivenEditor> {
  const [server, browser] = await Promise.all([startLeanServer(editor, profile), launchChromium(browsing)]);
  return {
    profile,
    async open(folder) {
      const page = await browser.newPage();
      // The workbench keeps its layout in the browser's storage.
      const session = await browser.newCDPSession(page);
      const { origin } = new URL(server.url);
      await session.send('Storage.clearDataForOrigin', { origin, storageTypes: 'indexeddb,local_storage' });
      await page.goto(folderAddress(server.url, folder), { waitUntil: 'commit' });
      return {
        page,
        async close() {
          // Leaving the page ends its extension host. After a plain close, the server would keep it for hours.
          page.on('dialog', (dialog) => void dialog.accept());
          await page.goto('about:blank').finally(() => page.close());
        },
      };
    },
    async stop() {
      await browser.close();
      await server.stop();
    },
  };
}

function driveDesktop(executablePath: string, profile: Profile): DrivenEditor {
  return {
    profile,
    async open(folder) {
      const app = await _electron.launch({
        executablePath,
        args: [...desktopArguments(profile), folder],
        env: profile.env as Record<string, string>,
      });
      const page = await app.firstWindow();
      await page.setViewportSize(WINDOW_SIZE);
      return { page, close: () => app.close() };
    },
    async stop() {},
  };
}
