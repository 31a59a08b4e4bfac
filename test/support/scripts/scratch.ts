import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const folders: string[] = [];

process.on('exit', () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** An empty folder that lasts until this process exits. */
export function scratchFolder() {
  // The name is short because the editor puts sockets in here, and macOS allows their paths 103 bytes.
  const folder = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'cairn-')));
  folders.push(folder);
  return folder;
}
