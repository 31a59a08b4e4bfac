import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { findProgram } from '../../scripts/programs';
import { tempFolder } from '../support/environment';
import { tempRepo, TestRepo, type Files } from '../support/repo';
import { describeOnUnix, node } from './support/stand-in';

interface Release {
  files: Files;
  format: 'tar.gz' | 'zip';
  sha256?: string;
  send?(response: ServerResponse, archive: Buffer): void;
}

const LINUX: Release = { format: 'tar.gz', files: { 'VSCode-linux-x64/code': 'the editor' } };
const MAC_PROGRAMS = 'Visual Studio Code.app/Contents/MacOS';
const linuxApp = (folder: string) => ({ [`${folder}/code`]: '', [`${folder}/resources/app/package.json`]: '' });

/** Answers as VS Code's update service does. Without a release, it drops every connection. */
async function updateService(release?: Release) {
  const requests: string[] = [];
  const repo = release && tempRepo(release.files);
  repo?.git('archive', `--output=archive.${release.format}`, 'HEAD');
  const archive = repo && readFileSync(repo.path(`archive.${release.format}`));
  const server = createServer(({ url, socket }, response) => {
    requests.push(url.split('?')[0]);
    if (!release) socket.destroy();
    else if (url.startsWith('/api/releases/stable')) response.end('["1.115.0", "1.114.0"]');
    else if (url.startsWith('/1.114.0/')) {
      const sha256 = release.sha256 ?? createHash('sha256').update(archive).digest('hex');
      response.writeHead(302, { location: `https://127.0.0.1/archive.${release.format}`, 'x-sha256': sha256 }).end();
    } else {
      response.writeHead(200, { 'content-length': archive.length });
      if (release.send) release.send(response, archive);
      else response.end(archive);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { requests, port: (server.address() as AddressInfo).port, stop: () => server.close() };
}

/** A machine whose whole disk is one folder, with a display and no conda. */
function machine(platform: NodeJS.Platform, files: Files = {}, variables: NodeJS.ProcessEnv = {}) {
  const disk = new TestRepo(tempFolder());
  disk.write(files);
  mkdirSync(disk.path('bin'), { recursive: true });
  for (const name of ['tar', 'gzip', 'unzip'].filter((each) => findProgram(each))) {
    symlinkSync(findProgram(name), disk.path(`bin/${name}`));
  }
  const env = {
    HOME: disk.path('home'),
    PATH: `${disk.path('bin')}:${disk.path('elsewhere/bin')}`,
    LOCALAPPDATA: disk.path('AppData/Local'),
    ProgramFiles: disk.path('Program Files'),
    DISPLAY: ':7',
    CAIRN_TOOLS: disk.path('tools'),
    CAIRN_CODE_SERVER_VERSION: '1.0',
    ...variables,
  };
  async function search(release?: Release) {
    const { port, requests, stop } = await updateService(release);
    const args = [require.resolve('./support/search'), platform, disk.root, String(port)];
    const { code, stdout, stderr } = await node(args, env).finally(stop);
    const editor = code === 0 ? JSON.parse(stdout.trim().split('\n').at(-1)) : undefined;
    return { found: editor && (editor.executable?.slice(disk.root.length + 1) ?? editor.kind), requests, stderr };
  }
  return { disk, search };
}

const CODE_SERVER = { 'tools/code-server-1.0/.installed': '' };

describeOnUnix('finding an installed VS Code', () => {
  const PLACES: [NodeJS.Platform, string, Files?][] = [
    ['linux', 'usr/share/code/code', linuxApp('usr/share/code')],
    ['linux', 'opt/visual-studio-code/code', linuxApp('opt/visual-studio-code')],
    ['linux', 'snap/code/current/usr/share/code/code', linuxApp('snap/code/current/usr/share/code')],
    ['darwin', `Applications/${MAC_PROGRAMS}/Code`],
    ['darwin', `home/Applications/${MAC_PROGRAMS}/Electron`],
    ['win32', 'AppData/Local/Programs/Microsoft VS Code/Code.exe'],
    ['win32', 'Program Files/Microsoft VS Code/Code.exe'],
    ['win32', 'elsewhere/Code.exe', { 'elsewhere/bin/code.cmd': '' }],
  ];
  for (const [platform, executable, others] of PLACES) {
    it(`takes ${executable} on ${platform}, and asks no server`, async () => {
      const { found, requests } = await machine(platform, { [executable]: '', ...others }).search();
      assert.deepEqual({ found, requests }, { found: executable, requests: [] });
    });
  }

  it('follows the `code` on the PATH to its application on Linux, ahead of the usual places', async () => {
    const { disk, search } = machine('linux', {
      ...linuxApp('own'),
      'own/bin/code': '',
      ...linuxApp('usr/share/code'),
    });
    symlinkSync(disk.path('own/bin/code'), disk.path('bin/code'));
    assert.equal((await search()).found, 'own/code');
  });

  it('follows the `code` on the PATH to its application on macOS', async () => {
    const script = 'own/Visual Studio Code.app/Contents/Resources/app/bin/code';
    const { disk, search } = machine('darwin', { [script]: '', [`own/${MAC_PROGRAMS}/Code`]: '' });
    symlinkSync(disk.path(script), disk.path('bin/code'));
    assert.equal((await search()).found, `own/${MAC_PROGRAMS}/Code`);
  });

  it('passes over a `code` on the PATH that belongs to no application', async () => {
    const { search } = machine('linux', { 'bin/code': '', code: '', ...linuxApp('usr/share/code') });
    assert.equal((await search()).found, 'usr/share/code/code');
  });

  it('goes straight to code-server on Linux without a display', async () => {
    const { search } = machine('linux', { ...linuxApp('usr/share/code'), ...CODE_SERVER }, { DISPLAY: undefined });
    const { found, requests } = await search(LINUX);
    assert.deepEqual({ found, requests }, { found: 'code-server', requests: [] });
  });
});

describeOnUnix('downloading VS Code', () => {
  it('unpacks the pinned version once, and then needs no server', async () => {
    const { disk, search } = machine('linux', CODE_SERVER);
    const first = await search(LINUX);
    assert.deepEqual(first.requests, ['/api/releases/stable', '/1.114.0/linux-x64/stable', '/archive.tar.gz']);
    assert.equal(first.found, 'tools/vscode/vscode-linux-x64-1.114.0/code');
    assert.equal(disk.read(first.found), 'the editor');
    const { found, requests } = await search();
    assert.deepEqual({ found, requests }, { found: first.found, requests: [] });
  });

  for (const [platform, executable] of [
    ['darwin', `${MAC_PROGRAMS}/Code`],
    ['darwin', `${MAC_PROGRAMS}/Electron`],
    ['win32', 'Code.exe'],
  ] as const) {
    it(`finds ${executable} in the archive for ${platform}`, async function () {
      if (platform === 'darwin' && !findProgram('unzip')) this.skip();
      const { disk, search } = machine(platform);
      const { found, stderr } = await search({ format: 'zip', files: { [executable]: 'the editor' } });
      assert.ok(found?.endsWith(`-1.114.0/${executable}`), stderr);
      assert.equal(disk.read(found), 'the editor');
    });
  }

  const FAULTS: Record<string, Release | undefined> = {
    'the service cannot be reached': undefined,
    'the archive has the wrong checksum': { ...LINUX, sha256: '0'.repeat(64) },
    'the connection drops part-way': {
      ...LINUX,
      send: (response, archive) => response.write(archive.subarray(0, 40), () => response.destroy()),
    },
  };
  for (const [fault, release] of Object.entries(FAULTS)) {
    it(`turns to code-server when ${fault}, and downloads afresh the next time`, async () => {
      const { disk, search } = machine('linux', CODE_SERVER);
      const { found, stderr } = await search(release);
      assert.equal(found, 'code-server', stderr);
      assert.match(stderr, /VS Code could not be downloaded/);
      assert.equal(disk.read((await search(LINUX)).found), 'the editor');
    });
  }

  it('says what to install when there is no code-server either', async () => {
    const { found, stderr } = await machine('linux').search();
    assert.equal(found, undefined);
    assert.match(stderr, /not installed and could not be downloaded\..*\n(.*\n)?Install VS Code/);
  });
});
