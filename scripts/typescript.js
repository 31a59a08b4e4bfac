// Lets Node `require` the TypeScript sources. `import()` becomes `require` too, so that it finds them as well.
const { createHash } = require('node:crypto');
const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const { version } = require('esbuild/package.json');

const CACHE = path.join(__dirname, '..', '.cache', 'typescript');
const OPTIONS = {
  format: 'cjs',
  target: 'node20',
  sourcemap: 'inline',
  sourcesContent: false,
  supported: { 'dynamic-import': false },
};

function transform(sourcefile) {
  const source = readFileSync(sourcefile, 'utf8');
  const options = { ...OPTIONS, sourcefile, loader: path.extname(sourcefile).slice(1) };
  const key = createHash('sha1').update(JSON.stringify([version, options, source]));
  const cached = path.join(CACHE, key.digest('hex'));
  if (existsSync(cached)) return readFileSync(cached, 'utf8');

  const { code } = require('esbuild').transformSync(source, options);
  // Several processes fill the cache at once, and none may read half a file.
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(`${cached}.${process.pid}`, code);
  renameSync(`${cached}.${process.pid}`, cached);
  return code;
}

process.setSourceMapsEnabled(true);
require.extensions['.ts'] = require.extensions['.tsx'] = (module, file) => module._compile(transform(file), file);
require.extensions['.md'] = (module, file) => {
  module.exports = readFileSync(file, 'utf8');
};
