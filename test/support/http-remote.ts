import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { bareRemote } from './team';

/** A bare repository behind `git http-backend` on 127.0.0.1. It wants a password for a push, and if `closed` to read too. */
export async function httpRemote({ closed = true } = {}) {
  const [remote, user, password] = [bareRemote(), 'tester', randomUUID()];
  const server = createServer((request, response) => {
    const known = request.headers.authorization === `Basic ${btoa(`${user}:${password}`)}`;
    if (known || (!closed && !request.url.includes('git-receive-pack'))) {
      void runBackend(request, response, { GIT_PROJECT_ROOT: remote.root, ...(known && { REMOTE_USER: user }) });
    } else response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="Git"' }).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { remote, user, password, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}

async function runBackend(request: IncomingMessage, response: ServerResponse, env: Record<string, string>) {
  const [path, query = ''] = request.url.split('?');
  const backend = spawn('git', ['http-backend'], {
    env: {
      ...process.env,
      ...env,
      GIT_HTTP_EXPORT_ALL: '1',
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      GIT_PROTOCOL: request.headers['git-protocol'] as string | undefined,
    },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  request.pipe(backend.stdin.on('error', () => undefined));
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.toString('latin1', 0, end).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
}
