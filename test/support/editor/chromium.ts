import { chromium, type Browser } from 'playwright-core';
import { findBrowser } from '../../../scripts/editor/find';
import type { Profile } from '../../../scripts/editor/profile';

export const WINDOW_SIZE = { width: 1400, height: 850 };

export function launchChromium(profile: Profile) {
  return chromium.launch({
    executablePath: findBrowser(),
    env: profile.env,
    // Only loopback resolves, so that no test depends on the network or reaches it.
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

/** The workbench keeps its layout in the browser's storage, so a page with its own storage starts afresh. */
export function freshPage(browser: Browser) {
  return browser.newPage({
    viewport: WINDOW_SIZE,
    locale: 'en-US',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
}
