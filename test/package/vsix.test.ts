import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { listFiles, PackageManager } from '@vscode/vsce';
import { readZip } from '@vscode/vsce/out/zip';
import { packExtension, ROOT } from '../../scripts/project';
import { tempFolder } from '../support/environment';

describe('the .vsix', () => {
  let files, vsix;
  before(async () => {
    packExtension((vsix = path.join(tempFolder(), 'cairn.vsix')));
    files = await listFiles({ cwd: ROOT, packageManager: PackageManager.None });
  });

  it('is under 2 MB', () => {
    const { size } = statSync(vsix);
    assert.ok(size < 2_000_000, `It is ${size} bytes.`);
  });

  it('holds no source, test, source map or dependency', () => {
    const needed =
      /^(package\.json|LICENSE|(README|CHANGELOG)\.md|(media|skills)\/.+|dist\/.+\.(m?js|wasm|css|ttf|LICENSES\.txt))$/;
    assert.deepEqual(
      files.filter((file) => !needed.test(file)),
      [],
    );
  });

  it('carries the licences of the libraries and the icon font that it bundles', () => {
    const text = files
      .filter((file) => file.endsWith('.LICENSES.txt'))
      .map((file) => readFileSync(path.join(ROOT, file), 'utf8'));
    for (const name of ['commander', 'simple-git', 'preact', '@vscode/codicons'])
      assert.match(text.join('\n'), new RegExp(`^${name} \\d`, 'm'));
  });

  it('has a README with no image or link that the editor cannot follow', async () => {
    const readmes = await readZip(vsix, (name) => /readme\.md$/i.test(name));
    assert.deepEqual([...readmes.keys()], ['extension/readme.md']);
    const text = String(readmes.get('extension/readme.md'));
    assert.match(text, /^# Cairn\n[^]*^## Limits$/m);
    assert.equal(text.match(/\]\((?!https:)[^)]*\)|<img/g), null);
  });

  it('holds no screenshot, since the editor loads no packed image in a README', () => {
    assert.deepEqual(
      files.filter((file) => file.endsWith('.png')),
      ['media/icon.png'],
    );
  });

  it('holds every bundle, every chunk, and every file that the manifest names', () => {
    const bundles = ['cli', 'extension', 'worker', 'language-server', 'webview'].map((name) => `dist/${name}.js`);
    const chunks = readdirSync(path.join(ROOT, 'dist'), { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.(m?js|wasm|css|ttf)$/.test(file))
      .map((file) => `dist/${file.replaceAll(path.sep, '/')}`);
    const manifest = readFileSync(path.join(ROOT, 'package.json'), 'utf8');
    const named = manifest.match(/(?<="(\.\/)?)(dist|media|skills)\/[^"]+/g);
    assert.deepEqual(
      [...bundles, ...chunks, ...named].filter((file) => !files.includes(file)),
      [],
    );
  });
});
