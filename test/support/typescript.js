// Lets Node `require` the TypeScript sources. `import()` becomes `require` too, so that it finds them as well.
const { readFileSync } = require('node:fs');
const { transformSync } = require('esbuild');

process.setSourceMapsEnabled(true);

for (const loader of ['ts', 'tsx']) {
  require.extensions[`.${loader}`] = (module, sourcefile) => {
    const options = { loader, sourcefile, format: 'cjs', target: 'node20', sourcemap: 'inline' };
    const { code } = transformSync(readFileSync(sourcefile), { ...options, supported: { 'dynamic-import': false } });
    module._compile(code, sourcefile);
  };
}

require.extensions['.md'] = (module, file) => {
  module.exports = readFileSync(file, 'utf8');
};
