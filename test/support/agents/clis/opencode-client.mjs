// Stands in for OpenCode's terminal interface: starts its server, and makes the requests that the interface would.
/* global process, fetch */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [binary, mode, typed] = process.argv.slice(2);
const server = spawn(binary, ['serve', '--hostname', '127.0.0.1', '--port', '0'], { stdio: ['ignore', 'pipe', 2] });
let address;
for await (const line of createInterface(server.stdout)) if ((address = /http:\S+/.exec(line)?.[0])) break;

async function ask(path, body) {
  const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(`${address}/session${path}`, post);
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}

/** A plugin may send a prompt of its own just after an answer. */
async function settle() {
  for (let quiet = 0; quiet < 4; await sleep(250)) quiet = Object.keys(await ask('/status')).length > 0 ? 0 : quiet + 1;
}

try {
  let { id } = mode === 'new' ? await ask('', {}) : (await ask('?roots=true'))[0];
  for (const text of typed.split('\n')) {
    const [, command, args] = /^\/(\S+) ?(.*)/.exec(text) ?? [];
    if (command === 'fork') ({ id } = await ask(`/${id}/fork`, {}));
    else if (command === 'compact') await ask(`/${id}/summarize`, { providerID: 'scripted', modelID: 'model-1' });
    else if (command === 'undo') {
      const { info } = (await ask(`/${id}/message`)).findLast(({ info }) => info.role === 'user');
      await ask(`/${id}/revert`, { messageID: info.id });
    } else if (command) await ask(`/${id}/command`, { command, arguments: args });
    else await ask(`/${id}/message`, { parts: [{ type: 'text', text }] });
    await settle();
  }
} finally {
  server.kill();
  await once(server, 'exit');
}
