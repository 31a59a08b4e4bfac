import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cairnJson, startCairn } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { fakePassword } from '../support/secrets';
import { MASTER, say, team } from '../support/team';
import { assertSound } from './support/checks';
import { bySize } from './support/sizes';

const advertising = (url = '') => ({ 'Content-Type': `application/x-${url.split('service=')[1]}-advertisement` });

/** How a server misbehaves, and what Cairn then says. */
const SERVERS: Record<string, [RequestListener, RegExp]> = {
  'never answers': [() => undefined, /origin was silent for/],
  'refuses access': [(_, response) => response.writeHead(403).end(), /could not read from origin[^]*403/],
  ...bySize<object>(
    {},
    {
      'stops in the middle of an answer': [
        (request, response) => response.writeHead(200, advertising(request.url)).write('001'),
        /origin was silent for/,
      ],
      'wants another password': [
        (_, response) => response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end(),
        /Authentication failed/,
      ],
      'drops the connection': [(request) => request.socket.destroy(), /could not read from origin/],
      'is not Git': [
        (request, response) => response.writeHead(200, advertising(request.url)).end('<html>'),
        /could not read from origin/,
      ],
    },
  ),
};

describe('A remote', function () {
  this.timeout(180_000);

  for (const [name, [listener, expected]] of Object.entries(SERVERS)) {
    it(`that ${name} gives the cause, changes no ref and keeps no connection`, async () => {
      const { ours, remote } = team();
      const tip = await say(ours, 'one', 'First');
      const server = createServer(listener).listen(0, '127.0.0.1');
      await once(server, 'listening');
      let open = 0;
      server.on('connection', (socket) => {
        open++;
        socket.on('close', () => open--);
      });
      const password = fakePassword();
      const { port } = server.address() as AddressInfo;
      ours.git('remote', 'set-url', 'origin', `http://user:${password}@127.0.0.1:${port}/project.git`);
      ours.git('config', 'cairn.remoteTimeout', expected.source.includes('silent') ? '1' : '60');
      const refs = ours.git('for-each-ref');
      try {
        for (const args of [['fetch'], ['push', '--yes']]) {
          const { code, stdout, stderr } = await startCairn(ours, args).done;
          assert.equal(code, 1);
          assert.match(stderr, expected);
          assert.ok(!(stdout + stderr).includes(password));
          assert.equal(ours.git('for-each-ref'), refs);
        }
        await eventually(() => assert.equal(open, 0, 'A Git process is still connected.'), 20_000);
      } finally {
        server.close().closeAllConnections();
      }
      assertSound(ours);
      ours.git('remote', 'set-url', 'origin', remote.root);
      ours.git('config', '--unset', 'cairn.remoteTimeout');
      cairnJson(ours, ['push', '--yes']);
      assert.equal(remote.git('rev-parse', MASTER), tip);
    });
  }
});
