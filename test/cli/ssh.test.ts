import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findPrograms } from '../../core/platform/programs';
import { cairn, CLI, startCairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { skipBecause } from '../support/skip';
import { fetch, MASTER, refsOf, say, team, writeScript } from '../support/team';

async function until(holds: () => boolean, what: string) {
  for (let tries = 0; !holds(); tries++, await sleep(20)) assert.ok(tries < 500, what);
}

/** A clone that reaches its remote through a script in place of ssh. By default that hangs, in a child of its own. */
async function overSsh(body = 'sleep 60 & echo $$,$! > "$0.new"; mv "$0.new" "$0.pids"; wait') {
  const { ours, remote } = team();
  await say(ours, 'one', 'First');
  const ssh = writeScript(tempFolder(), 'ssh', body);
  ours.git('remote', 'set-url', 'origin', `host.invalid:${remote.root}`);
  ours.git('config', 'core.sshCommand', ssh);
  const pids = `${ssh}.pids`;
  const states = () => spawnSync('ps', ['-o', 'stat=', '-p', readFileSync(pids, 'utf8').trim()]).stdout.toString();
  return {
    ours,
    remote,
    env: { GIT_SSH_COMMAND: ssh },
    started: () => until(() => existsSync(pids), 'ssh did not start'),
    ended: () => until(() => !/^\s*[^Z\s]/m.test(states()), 'ssh is still running'),
  };
}

describe('a remote over ssh', () => {
  before(function () {
    if (process.platform === 'win32' || findPrograms('ps').length === 0) skipBecause(this, 'it needs ps');
  });

  it('leaves no ssh behind after a time-out', async () => {
    const { ours, env, ended } = await overSsh();
    ours.git('config', 'cairn.remoteTimeout', '1');
    assert.match(cairn(ours, ['push', '--yes'], { env }).stderr, /silent for 1 second/);
    await ended();
  });

  it('leaves no ssh behind when cancelled', async () => {
    const { ours, started, ended } = await overSsh();
    const controller = new AbortController();
    const refused = assert.rejects(fetch(ours, { signal: controller.signal }), { code: 'cancelled' });
    await started();
    controller.abort();
    await refused;
    await ended();
  });

  it('leaves no ssh behind when Cairn is told to end', async () => {
    const { ours, env, started, ended } = await overSsh();
    const { child, done } = startCairn(ours, ['fetch'], { env });
    await started();
    child.kill('SIGTERM');
    await done;
    assert.equal(child.signalCode, 'SIGTERM');
    await ended();
  });

  it('lets ssh ask at the terminal', async function () {
    if (process.platform !== 'linux' || findPrograms('script').length === 0)
      skipBecause(this, "it needs util-linux's script");
    const ask = 'printf Passphrase: >/dev/tty; read answer </dev/tty; [ "$answer" = sesame ] || exit 255';
    const { ours, remote, env } = await overSsh(`${ask}; for last; do :; done; eval "$last"`);
    const command = `'${process.execPath}' '${CLI}' push --yes`;
    const terminal = spawn('script', ['-qec', command, join(tempFolder(), 'log')], {
      cwd: ours.root,
      env: { ...process.env, ...env },
    });
    terminal.stdout.on('data', (text) => text.includes('Passphrase:') && terminal.stdin.write('sesame\n'));
    assert.deepEqual([(await once(terminal, 'close'))[0], refsOf(remote)], [0, [MASTER]]);
  });
});
