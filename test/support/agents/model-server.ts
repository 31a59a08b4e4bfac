import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Reply, Tokens, Wire } from './wires/wire';

export interface ModelRequest {
  path: string;
  body: unknown;
  /** Part of the conversation, and so answered from the script. */
  scripted: boolean;
  /** What the reply said that it took. */
  tokens: Tokens;
}

/** Gives the replies in order, one for each request of the conversation, and keeps every request. */
export async function startModelServer(wire: Wire, replies: Reply[]) {
  const requests: ModelRequest[] = [];
  const remaining = [...replies];

  async function answer(request: IncomingMessage) {
    const path = request.url!.split('?')[0];
    const known = request.method === 'POST' && wire.path.test(path);
    const body = known ? await json(request) : undefined;
    const scripted = known && wire.offersTools(body);
    // No two calls take the same, so one that is counted twice cannot make up for one that is missed.
    const tokens = {
      input: 700 + 11 * requests.length,
      cached: 300 + 7 * requests.length,
      output: 20 + requests.length,
    };
    requests.push({ path, body, scripted, tokens });
    if (!known) return undefined;
    const reply = scripted ? (remaining.shift() ?? { text: 'The script has ended.' }) : { text: 'A side answer.' };
    return wire.stream(reply, body, tokens).join('');
  }

  const server = createServer(async (request, response) => {
    const events = await answer(request);
    if (events === undefined) response.writeHead(404).end();
    else response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    stop: () => server.close().closeAllConnections(),
  };
}
