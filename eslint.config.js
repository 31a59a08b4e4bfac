const js = require('@eslint/js');
const ts = require('typescript-eslint');

/** A folder of `core` imports only the folders before it. */
const LAYERS = [
  'platform',
  'git',
  'redaction',
  'checkpoints',
  'evidence',
  'sessions',
  'points',
  'turns',
  'savepoints',
  'milestones',
  'agents',
  'workflows',
];
const HOSTS = ['cli', 'extension', 'language-server', 'webview-ui'];

const folders = (names, message) => ({ regex: `^(\\.\\./)+(core/)?(${names.join('|')})(/|$)`, message });
const noTests = folders(['test'], 'The product does not import its tests.');
const noGit = { group: ['simple-git'], message: 'Only core/git starts Git.' };
const noEditor = { regex: '^vscode$', message: 'Only the extension knows the editor.' };
const noProtocols = {
  group: ['vscode-language*', 'commander', '@modelcontextprotocol/*'],
  message: 'core knows no editor, terminal or protocol.',
};
/** The modules of `core` that run in a browser. */
const PURE = ['platform/text', 'points/graph/\\w+', 'sessions/session'];
const onlyPure = {
  regex: `^node:|^(\\.\\./)+core/(?!(${PURE.join('|')})$)`,
  allowTypeImports: true,
  message: 'The webview takes only types and pure functions from core.',
};
const onlyProtocol = {
  regex: '^(\\.\\./)+webview-ui/(?!(reader/)?protocol$)',
  message: 'The extension knows only the protocol of the webview.',
};
const restrict = (folder, patterns) => ({
  files: [`${folder}/**`],
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: [noTests, ...patterns] }] },
});

module.exports = ts.config(
  { ignores: ['dist', '.cache', '.tools', '.vscode-test', 'test-results'] },
  js.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { __dirname: 'readonly', __filename: 'readonly', process: 'readonly' },
    },
  },
  { files: ['{scripts,test}/**/*.ts'], extends: [ts.configs.recommended] },
  {
    files: ['core', ...HOSTS].map((folder) => `${folder}/**/*.{ts,tsx}`),
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: __dirname } },
    rules: {
      '@typescript-eslint/consistent-type-imports': ['error', { fixStyle: 'inline-type-imports' }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      eqeqeq: 'error',
      'no-console': 'error',
    },
  },
  {
    files: ['extension/**'],
    ignores: ['extension/ui/questions.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['showQuickPick', 'showInputBox'].map((property) => ({ property, message: 'Ask through ui/questions.' })),
      ],
    },
  },
  ...LAYERS.map((layer, index) =>
    restrict(`core/${layer}`, [
      folders([...LAYERS.slice(index + 1), ...HOSTS], `core/${layer} imports only the folders of core before it.`),
      noEditor,
      noProtocols,
      ...(layer === 'git' ? [] : [noGit]),
    ]),
  ),
  ...HOSTS.map((host) =>
    restrict(host, [
      folders(
        HOSTS.filter((other) => other !== host && !(host === 'extension' && other === 'webview-ui')),
        'Hosts import core, never each other.',
      ),
      noGit,
      ...(host === 'extension' ? [onlyProtocol] : [noEditor]),
      ...(host === 'webview-ui' ? [onlyPure] : []),
    ]),
  ),
);
