import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, posix, win32 } from 'node:path';
import { isSafePath } from '../../../core/checkpoints/paths';
import { spelledAsGit, toRepoPath } from '../../../core/git/repo';
import { replaceFile, whenFree } from '../../../core/platform/files';
import { isNetworkPath, pathInside } from '../../../core/platform/paths';
import { findPrograms, searchFolders, searchPath } from '../../../core/platform/programs';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';

const { raw } = String;

describe('paths on each system', () => {
  it("takes the editor's drive letter, Git's slashes and Node's long form for the same folder", () => {
    for (const root of [raw`C:\Shop`, raw`c:\shop`, 'C:/Shop/', raw`\\?\C:\Shop`]) {
      assert.equal(pathInside(root, raw`c:\Shop\src\App.ts`, win32), 'src/App.ts', root);
      assert.equal(pathInside(root, raw`C:\Shop`, win32), '', root);
    }
    assert.equal(pathInside('C:\\', raw`c:\Shop`, win32), 'Shop');
    assert.equal(pathInside(raw`\\nas\code\shop`, '//nas/code/shop/a/b', win32), 'a/b');
  });

  it('puts other drives, shares, parents and neighbours outside', () => {
    for (const path of [raw`D:\Shop\a`, raw`\\nas\Shop\a`, 'C:\\', raw`C:\Shop2\a`, raw`C:\Shop\..\a`])
      assert.equal(pathInside(raw`C:\Shop`, path, win32), undefined, path);
  });

  it('keeps case, backslashes and leading dots as parts of a name elsewhere', () => {
    assert.equal(pathInside('/shop', raw`/shop/..a\b`, posix), raw`..a\b`);
    assert.equal(pathInside('/shop', '/Shop/a', posix), undefined);
  });

  it('knows which paths would make Windows call another host', () => {
    const paths = [raw`\\host\share`, '//host/share', raw`C:\share`];
    assert.deepEqual(
      paths.map((path) => isNetworkPath(path, 'win32')),
      [true, true, false],
    );
    assert.equal(isNetworkPath('//host/share', 'linux'), false);
  });

  it('finds a file by way of a linked folder, as /var leads to /private/var, even once it is gone', async () => {
    const repo = tempRepo({ 'a.txt': 'a' });
    const link = join(tempFolder('links'), 'var');
    symlinkSync(repo.root, link, 'junction');
    assert.equal(toRepoPath(await repo.open(), join(link, 'gone', 'b.txt')), 'gone/b.txt');
  });

  it('joins letters and accents only where Git does', async () => {
    const repo = await tempRepo(undefined, { config: { 'core.precomposeUnicode': 'true' } }).open();
    const name = 'cafe\u0301/\uf900\u2126';
    assert.equal(spelledAsGit(repo, name, 'darwin'), 'caf\u00e9/\uf900\u2126');
    assert.equal(spelledAsGit(repo, name, 'linux'), name);
    assert.equal(spelledAsGit({ ...repo, config: {} }, name, 'darwin'), name);
  });

  it('writes no name that Windows would take for something else', () => {
    for (const path of [raw`..\a`, 'a.txt:stream', 'C:/a', '.. /a', 'a./b', 'src/NUL', 'aux.c', 'what?', 'a\tb'])
      assert.deepEqual([isSafePath(path, 'win32'), isSafePath(path, 'linux')], [false, true], path);
    for (const path of ['.gitignore', 'console.ts', 'a b/[id].tsx', 'café']) assert.ok(isSafePath(path, 'win32'), path);
    for (const path of ['.GIT/config', 'git~1/config', '.g\u200cit/config']) assert.ok(!isSafePath(path, 'darwin'));
  });
});

describe('finding a program', () => {
  it('reads the PATH by the name that Windows gives it', () => {
    assert.equal(searchPath({ Path: raw`C:\Git` }, 'win32'), raw`C:\Git`);
    assert.equal(searchPath({ Path: '/other', PATH: '/bin' }, 'linux'), '/bin');
  });

  it('never looks in the current folder', () => {
    assert.deepEqual(searchFolders(raw`.;;bin;C:bin;"C:\Program Files\Git"`, 'win32'), [raw`C:\Program Files\Git`]);
    assert.deepEqual(searchFolders('.::bin:/usr/bin', 'darwin'), ['/usr/bin']);
  });

  it('passes over a folder of that name', () => {
    const name = process.platform === 'win32' ? 'tool.exe' : 'tool';
    const [first, second] = [tempFolder('bin'), tempFolder('bin')];
    mkdirSync(join(first, name));
    writeFileSync(join(second, name), '', { mode: 0o755 });
    assert.deepEqual(findPrograms('tool', [join(first, 'gone'), first, second]), [join(second, name)]);
  });
});

describe('replacing a file', () => {
  const refusing = (times, code) => () => {
    if (times-- > 0) throw Object.assign(new Error(code), { code });
    return 'done';
  };

  it('waits for a reader on Windows, and nowhere else', () => {
    assert.equal(whenFree(refusing(2, 'EPERM'), 'win32'), 'done');
    assert.throws(() => whenFree(refusing(Infinity, 'EBUSY'), 'win32'), { code: 'EBUSY' });
    assert.throws(() => whenFree(refusing(1, 'ENOSPC'), 'win32'), { code: 'ENOSPC' });
    assert.throws(() => whenFree(refusing(1, 'EPERM'), 'linux'), { code: 'EPERM' });
  });

  it('leaves a read-only file read-only when it fails', () => {
    const target = join(tempFolder('files'), 'target');
    writeFileSync(target, 'old');
    chmodSync(target, 0o444);
    assert.throws(() => replaceFile(`${target}.missing`, target, 'win32'), { code: 'ENOENT' });
    assert.deepEqual([readFileSync(target, 'utf8'), statSync(target).mode & 0o777], ['old', 0o444]);
  });
});
