// Takes desktop VS Code's arguments for a test run and carries them out in code-server, so one suite serves both.
import { pathToFileURL } from 'node:url';
import { format, parseArgs } from 'node:util';
import { Failure, runScript } from '../../../scripts/project';
import { launchChromium, startLeanServer } from './chromium';
import { folderAddress } from '../../../scripts/editor/code-server';
import { findEditor } from '../../../scripts/editor/find';
import { createProfile } from '../../../scripts/editor/profile';

const TIME_LIMIT_MINUTES = 20;
const WORKBENCH_CHATTER =
  /^(Resolv(ing|ed) connection token|Creating a socket|Creation of workbench contribution|Canceled$|ChatSessionStore|\[DefaultAccount|\w+ (fetching )?additional builtin|\[reconnection-grace|\[Service Worker)|DEP0040/;

runScript(async () => {
  const { values, positionals } = parseArgs({ strict: false });
  const editor = await findEditor();
  if (editor.kind !== 'code-server') throw new Error('The launcher needs CAIRN_EDITOR=code-server.');
  const profile = createProfile(String(values['user-data-dir']));
  // As on the desktop, the extension host gets the environment that the editor was started in.
  profile.env = process.env;

  const [server, browser] = await Promise.all([startLeanServer(editor, profile), launchChromium(profile)]);
  try {
    const [page] = browser.pages();
    const remote = (file: unknown) =>
      `vscode-remote://${new URL(server.url).host}${pathToFileURL(String(file)).pathname}`;
    const payload = JSON.stringify([
      ['extensionDevelopmentPath', remote(values.extensionDevelopmentPath)],
      ['extensionTestsPath', remote(values.extensionTestsPath)],
      ['skipWelcome', 'true'],
    ]);
    const address = `${folderAddress(server.url, String(positionals[0]))}&payload=${encodeURIComponent(payload)}`;

    return await new Promise<number>((resolve, reject) => {
      const fail = (message: string) => reject(new Failure(message));
      setTimeout(fail, TIME_LIMIT_MINUTES * 60_000, `The tests did not finish in ${TIME_LIMIT_MINUTES} minutes.`);
      void server.stopped.then((log) => fail(`code-server stopped:\n${log}`));
      page.on('crash', () => fail('The browser crashed.'));
      Promise.all([
        page.exposeFunction('codeAutomationExit', resolve),
        page.exposeFunction('codeAutomationLog', (_level: string, args: unknown[]) => {
          const line = format(...args);
          if (!WORKBENCH_CHATTER.test(line)) console.log(line);
        }),
      ])
        .then(() => page.goto(address, { waitUntil: 'commit', timeout: 120_000 }))
        .catch(reject);
    });
  } finally {
    await browser.close();
    await server.stop();
  }
});
