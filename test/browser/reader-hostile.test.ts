import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { eventually } from '../support/editor/eventually';
import { openReaderOn, type ReaderView } from '../support/editor/reader';
import { prompt, ran, reply, writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';

describe('the reader on hostile text', () => {
  let view: ReaderView;
  let server: Server;
  let origin: string;
  let root: string;
  let ids: string[];
  const requests: string[] = [];
  const SCRIPT = 'document.body.dataset.ran=1';
  const COMMAND = 'command:workbench.action.files.newUntitledFile';
  const tabs = () => view.workbench.page.locator('.tabs-container .tab').count();

  before(async () => {
    server = createServer((request, response) => {
      if (!['/favicon.ico', '/docs'].includes(request.url)) requests.push(request.url);
      response.end();
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const html = [
      `<script>${SCRIPT}</script>`,
      `<img src="${origin}/img" onerror="${SCRIPT}"><svg onload="${SCRIPT}"></svg>`,
      `<form action="${origin}/form"><input autofocus onfocus="${SCRIPT}"><button>Send</button></form>`,
      `<iframe src="${origin}/frame"></iframe><style>@import "${origin}/style";</style>`,
      `<meta http-equiv="refresh" content="0;${origin}/meta"><a href="${COMMAND}" data-vscode-context="{}">raw</a>`,
    ].join('\n\n');
    const links = [
      `[script](javascript:${SCRIPT})`,
      `[spelled](&#106;avascript:${SCRIPT})`,
      `[command](${COMMAND})`,
      '[editor](vscode://settings/files.autoSave)',
      '[file](file:///README.md)',
      `![picture](${origin}/picture)`,
      `[the docs](${origin}/docs)`,
    ].join('\n\n');
    const costly = ['*a '.repeat(300_000), '[a]('.repeat(250_000), '> '.repeat(500_000), '[redacted]'.repeat(100_000)];
    const repo = tempRepo({ 'README.md': 'Hello\n' });
    ids = await writeHistory(await repo.open(), [
      {
        manifest: { title: `Markup <img src=${origin}/title>` },
        events: [
          prompt(html),
          reply(links),
          ...ran(html, 0, html),
          reply(`\`\`\`"><img src=${origin}/lang>\nx\n\`\`\``),
        ],
      },
      { manifest: { title: 'Costly' }, events: [...costly.map(reply), reply('The end')] },
    ]);
    root = repo.root;
  });

  beforeEach(() => void (requests.length = 0));

  after(() => {
    server.closeAllConnections();
    server.close();
  });

  it('shows HTML as text, and runs, loads and follows nothing', async () => {
    view = await openReaderOn(root);
    const { reader, event, workbench } = view;
    await view.select('Markup');
    await event(3).getByRole('button', { expanded: false }).click();
    for (const line of [1, 4]) await event(line).getByText(`<script>${SCRIPT}</script>`).waitFor();
    for (const name of ['script', 'spelled', 'command', 'editor', 'file']) {
      await event(2).getByText(name, { exact: true }).click();
    }
    const active = 'script, style, meta, img, svg, iframe, form, input, a, [href], [src], [onerror], [onload]';
    assert.equal(await reader.locator(active).count(), 0);
    assert.deepEqual(
      (await reader.getByRole('link').allInnerTexts()).map((text) => text.trim()).filter((text) => !/^http/.test(text)),
      ['picture', 'the docs'],
    );

    // A link that does open shows that anything before it has had its turn.
    const opened = workbench.page.context().waitForEvent('page');
    await reader.getByRole('link', { name: 'the docs' }).click();
    const tab = await opened;
    await eventually(() => assert.ok(tab.url().includes(new URL(origin).port), tab.url()));
    // code-server sends a loopback link to its own proxy, so this shows that the browser can reach the server.
    await tab.goto(`${origin}/control`);
    await tab.close();
    assert.deepEqual(requests, ['/control']);
    assert.equal(await workbench.webview.locator('body[data-ran]').count(), 0);
    assert.equal(await tabs(), 1);
  });

  it('ignores forged messages', async () => {
    view = await openReaderOn(root);
    const { workbench } = view;
    await view.select('Markup');
    const forged = [
      { type: 'reader.openLink', url: COMMAND },
      { type: 'reader.openLink', url: `${COMMAND}\n${origin}/line` },
      { type: 'reader.openLink', url: 'vscode://settings/files.autoSave' },
      { type: 'reader.openSavepoint', point: 'HEAD' },
      { type: 'reader.openCommit', commit: 'HEAD' },
      { type: 'reader.openChanges', point: '--all' },
      { type: 'reader.run', command: COMMAND },
      null,
    ];
    const frame = workbench.page.frameLocator('iframe.webview.ready').locator('body');
    const post = (messages) =>
      frame.evaluate((_, all) => {
        for (const message of all) globalThis['__vscode_post_message__']('onmessage', { message });
      }, messages);
    const copy = { type: 'reader.copyAddress', point: ids[0], event: 2 };
    await post([...forged, copy, { ...copy, point: 'echo forged' }, { ...copy, event: '1; echo forged' }]);
    await eventually(async () => assert.equal(await workbench.clipboard(), `${ids[0]}:2`));
    // Reading a Point takes longer than any of them would have.
    await view.select('Costly');
    assert.equal(await workbench.clipboard(), `${ids[0]}:2`);
    assert.equal(await workbench.page.locator('.monaco-dialog-box, .notification-toast .codicon-error').count(), 0);
    assert.equal(await tabs(), 1);
    assert.deepEqual(requests, []);
  });

  it('shows a megabyte of costly Markdown in few elements', async () => {
    view = await openReaderOn(root);
    const { reader, event } = view;
    await view.select('Costly');
    await event(3).getByText('Shown as plain text').waitFor();
    await event(1).getByRole('button', { name: 'Show 880,000 more characters' }).click();
    await eventually(async () => assert.equal((await event(1).locator('pre').textContent()).length, 900_000));
    await event(5).getByText('The end').waitFor();
    assert.ok((await reader.locator('*').count()) < 2000);
  });
});
