import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';

const SERVER = join(__dirname, '../../dist/language-server.js');

/** Starts the built language server and speaks to it as an editor does. */
export async function startLanguageServer({ trusted = true, ipc = false } = {}) {
  const child = spawn(process.execPath, [SERVER, ipc ? '--node-ipc' : '--stdio'], {
    stdio: ['pipe', 'pipe', 'inherit', ipc ? 'ipc' : 'ignore'],
  });
  const connection = ipc
    ? createMessageConnection(new IPCMessageReader(child), new IPCMessageWriter(child))
    : createMessageConnection(new StreamMessageReader(child.stdout), new StreamMessageWriter(child.stdin));
  const published = new Map();
  const events = new EventEmitter();
  const logged = [];
  connection.onNotification('textDocument/publishDiagnostics', (params) => {
    published.set(params.uri, params);
    events.emit('published');
  });
  connection.onNotification('window/logMessage', ({ message }) => logged.push(message));
  connection.listen();
  await connection.sendRequest('initialize', { capabilities: {}, initializationOptions: { trusted } });
  await connection.sendNotification('initialized', {});

  async function open(path, text = readFileSync(path, 'utf8')) {
    const uri = pathToFileURL(path).href;
    const document = TextDocument.create(uri, 'markdown', 1, text);
    const textDocument = { uri };
    const place = (needle) => document.positionAt(document.getText().indexOf(needle));
    await connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId: 'markdown', version: 1, text },
    });
    const file = {
      uri,
      text: (range?) => document.getText(range),
      notify: (method) => connection.sendNotification(`textDocument/${method}`, { textDocument }),
      request(method, needle = '') {
        const position = place(needle);
        const params = {
          textDocument,
          position,
          range: { start: position, end: position },
          context: { diagnostics: [] },
        };
        return connection.sendRequest(`textDocument/${method}`, params);
      },
      async edit({ range, newText }) {
        const contentChanges = [{ range, text: newText }];
        TextDocument.update(document, contentChanges, document.version + 1);
        await connection.sendNotification('textDocument/didChange', {
          textDocument: { uri, version: document.version },
          contentChanges,
        });
      },
      replace(before, newText) {
        const start = place(before);
        assert.ok(document.getText().includes(before), `The document has no "${before}".`);
        return file.edit({
          range: { start, end: document.positionAt(document.offsetAt(start) + before.length) },
          newText,
        });
      },
      /** Waits until the present text has diagnostics with just these codes. */
      async shows(...codes) {
        const signal = AbortSignal.timeout(20_000);
        for (;;) {
          const { version = document.version, diagnostics } = published.get(uri) ?? {};
          const shown = version === document.version ? diagnostics?.map(({ code }) => code).sort() : undefined;
          if (String(shown) === String(codes.toSorted())) return diagnostics;
          await once(events, 'published', { signal }).catch(() => assert.deepEqual(diagnostics, codes));
        }
      },
    };
    return file;
  }

  async function stop() {
    const exited = once(child, 'exit');
    await connection.sendRequest('shutdown');
    await connection.sendNotification('exit');
    const [code] = await exited;
    connection.dispose();
    assert.deepEqual({ code, logged }, { code: 0, logged: [] });
  }

  /** A request that the server has nothing to do for. */
  const ping = () =>
    connection.sendRequest('textDocument/hover', {
      textDocument: { uri: 'untitled:none' },
      position: { line: 0, character: 0 },
    });

  return { open, ping, stop, workspaceChanged: () => connection.sendNotification('cairn/workspaceChanged') };
}
