const { readdirSync, readFileSync } = require('node:fs');
const { chmod } = require('node:fs/promises');
const path = require('node:path');
const { transformSync } = require('esbuild');
const { EsbuildPlugin } = require('esbuild-loader');
const { BannerPlugin, sources } = require('webpack');

const DIST = path.join(__dirname, 'dist');
const ENTRIES = {
  cli: './cli/main.ts',
  extension: './extension/main.ts',
  worker: './extension/worker/main.ts',
  'language-server': './language-server/main.ts',
  webview: './webview-ui/main.tsx',
};

/** Turns a bundle into a command. */
const executable = (file) => [
  new BannerPlugin({ banner: '#!/usr/bin/env node', raw: true, entryOnly: true }),
  (compiler) => compiler.hooks.afterEmit.tapPromise('executable', () => chmod(path.join(DIST, file), 0o755)),
];

/** Writes the licence of each library in a bundle beside it. */
const licences = (name) => (compiler) =>
  compiler.hooks.thisCompilation.tap('licences', (compilation) =>
    compilation.hooks.finishModules.tap('licences', (modules) => {
      const packageOf = ({ resource = '' }) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(resource)?.[0] ?? [];
      const notices = [...new Set([...modules].flatMap(packageOf))].sort().map((folder) => {
        const read = (file) => readFileSync(path.join(folder, file), 'utf8');
        const library = JSON.parse(read('package.json'));
        const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
        return [`${library.name} ${library.version} (${library.license})`, ...texts.map(read)].join('\n\n');
      });
      compilation.emitAsset(`${name}.js.LICENSES.txt`, new sources.RawSource(notices.join('\n\n\n')));
    }),
  );

const SQLITE = '@sqlite.org/sqlite-wasm';

/** SQLite is large, so the bundles share one copy, which comes with the command line. */
const sqlite = (compiler) =>
  compiler.hooks.thisCompilation.tap('sqlite', (compilation) => {
    const read = (file) => readFileSync(path.join(path.dirname(require.resolve(`${SQLITE}/sqlite3.wasm`)), file));
    const emit = (file, content) =>
      compilation.emitAsset(`sqlite/${file}`, new sources.RawSource(content), { minimized: true });
    const script = read('sqlite3-node.mjs').toString();
    const licence = script.slice(0, script.indexOf('*/') + 2);
    emit('sqlite3.mjs', transformSync(script, { minify: true, target: 'node20', banner: licence }).code);
    emit('sqlite3.wasm', read('sqlite3.wasm'));
  });

/** The MCP SDK uses all of zod. With a copy of its own, every other command keeps the little that `zod/mini` needs. */
const OWN_ZOD = {
  test: /node_modules[\\/]zod[\\/]/,
  issuer: /@modelcontextprotocol|zod-to-json-schema|[\\/]cli[\\/]mcp[\\/]/,
  layer: 'mcp',
};

const bundle = (name, mode) => ({
  name,
  mode,
  target: 'node20',
  context: __dirname,
  entry: { [name]: ENTRIES[name] },
  devtool: mode === 'development' && 'source-map',
  output: {
    path: DIST,
    // Hooks run on every turn, so each `import()` is a chunk that only the commands that need it load.
    chunkFilename: `chunks/${name}/[id].js`,
    library: { type: 'commonjs2' },
    devtoolModuleFilenameTemplate: '../[resource-path]',
    // The bundles share dist/, and each clears only its own files.
    clean: { keep: (file) => !file.startsWith(`chunks/${name}/`) && !file.startsWith(`${name}.js`) },
  },
  externals: { vscode: 'commonjs vscode', [SQLITE]: 'import ./sqlite/sqlite3.mjs' },
  // The main file of jsonc-parser loads its parts in a way that no bundler can follow.
  resolve: { extensions: ['.ts', '.js'], alias: { 'jsonc-parser$': 'jsonc-parser/lib/esm/main.js' } },
  module: {
    rules: [
      { test: /\.ts$/, loader: 'esbuild-loader', options: { target: 'node20' } },
      { test: /\.md$/, type: 'asset/source' },
      OWN_ZOD,
    ],
  },
  optimization: {
    emitOnErrors: false,
    minimizer: [new EsbuildPlugin({ target: 'node20' })],
    // The default suits downloads, and would copy each small module into every chunk that uses it.
    splitChunks: { minSize: 4000, maxAsyncRequests: 100 },
  },
  plugins: [licences(name), ...(name === 'cli' ? [...executable('cli.js'), sqlite] : [])],
  stats: 'errors-warnings',
});

/** The page of the graph: one script, one style sheet and the icon font. */
const forBrowser = (base) => ({
  ...base,
  target: ['web', 'es2022'],
  output: { ...base.output, library: undefined, publicPath: '', cssFilename: '[name].css' },
  experiments: { css: true },
  resolve: { extensions: ['.tsx', '.ts', '.js'] },
  module: {
    rules: [
      {
        test: /\.tsx?$/,
        loader: 'esbuild-loader',
        options: { target: 'es2022', tsconfig: 'webview-ui/tsconfig.json' },
      },
      { test: /\.ttf$/, type: 'asset/resource', generator: { filename: '[name][ext]' } },
    ],
  },
  optimization: { emitOnErrors: false, minimizer: [new EsbuildPlugin({ target: 'chrome120', css: true })] },
  // The limits are meant for pages that are downloaded.
  performance: false,
});

/** `webpack --env only=cli,language-server` builds just those bundles. */
module.exports = (env, { mode = 'production' }) => {
  const names = env.only?.split(',') ?? Object.keys(ENTRIES);
  const unknown = names.find((name) => !Object.hasOwn(ENTRIES, name));
  if (unknown !== undefined) {
    throw new Error(`There is no bundle named "${unknown}". Choose from ${Object.keys(ENTRIES).join(', ')}.`);
  }
  return names.map((name) => (name === 'webview' ? forBrowser(bundle(name, mode)) : bundle(name, mode)));
};
