const { readdirSync, readFileSync } = require('node:fs');
const { chmod } = require('node:fs/promises');
const path = require('node:path');
const { transformSync } = require('esbuild');
const { EsbuildPlugin } = require('esbuild-loader');
const { BannerPlugin, sources } = require('webpack');

const DIST = path.join(__dirname, 'dist');
/** These are built together, so that they share one copy of core. */
const FOR_NODE = {
  cli: ['./cli/loader/install.ts', './cli/main.ts'],
  extension: './extension/main.ts',
  worker: './extension/worker/main.ts',
  'language-server': './language-server/main.ts',
};
const FOR_BROWSER = { webview: './webview-ui/main.tsx' };

/** Turns a bundle into a command. */
const executable = (file) => [
  new BannerPlugin({ banner: '#!/usr/bin/env node', raw: true, entryOnly: true, test: file }),
  (compiler) => compiler.hooks.afterEmit.tapPromise('executable', () => chmod(path.join(DIST, file), 0o755)),
];

/** Writes the licence of each library in a bundle beside it. */
const licences = (compiler) =>
  compiler.hooks.thisCompilation.tap('licences', (compilation) =>
    compilation.hooks.afterChunks.tap('licences', () => {
      for (const [name, entry] of compilation.entrypoints) {
        const chunks = [...entry.getEntrypointChunk().getAllReferencedChunks()];
        const modules = chunks.flatMap((chunk) => compilation.chunkGraph.getChunkModules(chunk));
        const notices = [...new Set(modules.flatMap((module) => packageOf(module) ?? []))].sort().map(noticeOf);
        compilation.emitAsset(`${name}.js.LICENSES.txt`, new sources.RawSource(notices.join('\n\n\n')));
      }
    }),
  );

const packageOf = ({ resource = '' }) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(resource)?.[0];

function noticeOf(folder) {
  const read = (file) => readFileSync(path.join(folder, file), 'utf8');
  const library = JSON.parse(read('package.json'));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return [`${library.name} ${library.version} (${library.license})`, ...texts.map(read)].join('\n\n');
}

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

const isForCli = ({ runtime }) => (typeof runtime === 'string' ? runtime === 'cli' : runtime.has('cli'));

/** The npm package takes `chunks/cli`, and leaves what only the editor loads. */
const fileOf = ({ chunk }) => `chunks/${isForCli(chunk) ? 'cli' : 'editor'}/[id].js`;

/** The chunks that cli/main.ts names, in the order in which they load. They run on every turn. */
const EVERY_TURN = ['early', 'checkpoint', 'hook'];

/** Where a module goes that several chunks need: with just what every turn loads, or else with its folder or library. */
function sharedChunk(module, chunks) {
  const first = EVERY_TURN.find((name) => chunks.some((chunk) => chunk.name === name));
  if (first) return `for-${first}`;
  const library = packageOf(module);
  const folder = path.relative(__dirname, module.context ?? __dirname).split(path.sep);
  const group = library ? [path.basename(library), module.layer] : folder.slice(0, 2);
  return [chunks.some(isForCli) ? 'shared' : 'editor', ...group].join('-');
}

/** Webpack asks for a name with each subset of a module's chunks, so the name is settled first, from all of them. */
function sharedChunks() {
  const names = new WeakMap();
  const test = (module, { chunkGraph }) => {
    names.set(module, sharedChunk(module, chunkGraph.getModuleChunks(module)));
    return true;
  };
  return { chunks: 'all', minChunks: 2, enforce: true, test, name: (module) => names.get(module) };
}

const forNode = (mode) => ({
  name: 'node',
  mode,
  target: 'node20',
  context: __dirname,
  entry: Object.fromEntries(
    Object.entries(FOR_NODE).map(([name, files]) => [name, { import: files, filename: `${name}.js` }]),
  ),
  devtool: mode === 'development' && 'source-map',
  output: {
    path: DIST,
    filename: fileOf,
    chunkFilename: fileOf,
    library: { type: 'commonjs2' },
    devtoolModuleFilenameTemplate: '../[resource-path]',
    // The two builds share dist/, and each clears only its own files.
    clean: { keep: /^(webview|codicon)\./ },
  },
  externals: { vscode: 'commonjs vscode', [SQLITE]: 'import ./sqlite/sqlite3.mjs' },
  // The main file of jsonc-parser loads its parts in a way that no bundler can follow.
  resolve: { extensions: ['.ts', '.js'], alias: { 'jsonc-parser$': 'jsonc-parser/lib/esm/main.js' } },
  module: {
    rules: [
      { test: /\.ts$/, loader: 'esbuild-loader', options: { target: 'node20' } },
      { test: /\.md$/, type: 'asset/source' },
      // A module of core is loaded only for what it exports.
      { include: path.join(__dirname, 'core'), sideEffects: false },
      OWN_ZOD,
    ],
  },
  optimization: {
    emitOnErrors: false,
    minimizer: [new EsbuildPlugin({ target: 'node20' })],
    splitChunks: {
      cacheGroups: {
        default: false,
        defaultVendors: false,
        shared: sharedChunks(),
      },
    },
  },
  plugins: [licences, ...executable('cli.js'), sqlite],
  stats: 'errors-warnings',
});

/** The page of the graph: one script, one style sheet and the icon font. */
const forBrowser = (base) => ({
  ...base,
  name: 'webview',
  entry: FOR_BROWSER,
  target: ['web', 'es2022'],
  output: {
    path: DIST,
    publicPath: '',
    cssFilename: '[name].css',
    devtoolModuleFilenameTemplate: base.output.devtoolModuleFilenameTemplate,
    clean: { keep: (file) => !file.startsWith('webview.') },
  },
  plugins: [licences],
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

/** `webpack --env only=cli` builds just that bundle and those that are built with it. */
module.exports = (env, { mode = 'production' }) => {
  const known = Object.keys({ ...FOR_NODE, ...FOR_BROWSER });
  const names = env.only?.split(',') ?? known;
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no bundle named "${unknown}". Choose from ${known.join(', ')}.`);
  return [forNode(mode), forBrowser(forNode(mode))].filter(({ entry }) => names.some((name) => name in entry));
};
