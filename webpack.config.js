const path = require('node:path');
const { EsbuildPlugin } = require('esbuild-loader');
const { BannerPlugin } = require('webpack');

module.exports = {
  mode: 'production',
  target: 'node20',
  entry: {
    cli: './cli/main.ts',
  },
  output: {
    path: path.join(__dirname, 'dist'),
    // Hooks run on every turn, so each `import()` is a chunk that only the commands that need it load.
    chunkFilename: 'chunks/[id].js',
    library: { type: 'commonjs2' },
    clean: true,
  },
  externals: { vscode: 'commonjs vscode' },
  resolve: { extensions: ['.ts', '.js'] },
  module: { rules: [{ test: /\.ts$/, loader: 'esbuild-loader', options: { target: 'node20' } }] },
  optimization: { minimizer: [new EsbuildPlugin({ target: 'node20' })] },
  plugins: [new BannerPlugin({ banner: '#!/usr/bin/env node', raw: true, include: /^cli\.js$/ })],
  stats: 'errors-warnings',
};
