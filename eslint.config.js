const { existsSync, readdirSync, readFileSync } = require('node:fs');
const path = require('node:path');
const js = require('@eslint/js');
const { preProcessFile } = require('typescript');
const ts = require('typescript-eslint');

/** A folder of `core` imports only the folders before it. */
const LAYERS = [
  'platform',
  'git',
  'state',
  'redaction',
  'agents',
  'checkpoints',
  'evidence',
  'points',
  'recording',
  'briefing',
  'history',
  'sharing',
  'forget',
  'savepoints',
  'milestones',
  'setup',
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
const PURE = ['platform/text', 'points/phrase', 'points/graph/\\w+'];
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

const sourceAt = (from, name) =>
  name.startsWith('.')
    ? ['.ts', '.tsx'].map((end) => path.resolve(from, '..', name + end)).find(existsSync)
    : undefined;
const imported = new Map();

function importsOf(file) {
  if (!imported.has(file)) {
    const { importedFiles } = preProcessFile(readFileSync(file, 'utf8'));
    imported.set(
      file,
      importedFiles.flatMap(({ fileName }) => sourceAt(file, fileName) ?? []),
    );
  }
  return imported.get(file);
}

/** The shortest chain of imports from one file to another. */
function chain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, way] of chains)
    for (const next of importsOf(file)) if (!chains.has(next)) chains.set(next, [...way, next]);
  return chains.get(to);
}

/** Unlike the published rules, this counts imports of types: they too tie two files together. */
const noCycle = {
  create: (context) => ({
    Program() {
      imported.delete(context.filename);
    },
    ':matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration) > Literal.source'(node) {
      const target = sourceAt(context.filename, node.value);
      const way = target && chain(target, context.filename);
      const names = way?.map((file) => path.relative(path.dirname(context.filename), file));
      if (names) context.report({ node, message: `This import leads back here: ${names.join(' -> ')}.` });
    },
  }),
};

const AGENTS_FOLDER = path.join(__dirname, 'core', 'agents');

/** Each folder with a profile, and how source would name that agent. */
const AGENTS = readdirSync(AGENTS_FOLDER).flatMap((name) => {
  const file = path.join(AGENTS_FOLDER, name, 'profile.ts');
  if (!existsSync(file)) return [];
  const profile = readFileSync(file, 'utf8');
  const label = /label: '([\w ]+)'/.exec(profile)?.[1] ?? name;
  // A name that is also an everyday word counts only as a whole string that is no module's name, or as a folder.
  const asName = profile.includes('@commonName') ? `(?<!from |import\\()'${name}'|(?<=\\.|agents)/${name}/` : name;
  const asLabel = label.replaceAll(' ', "(?:'s)? ");
  const patterns = [
    new RegExp(asName, 'gi'),
    new RegExp(profile.includes('@commonName') ? `\\b${asLabel}\\b` : asLabel, 'g'),
  ];
  return { name, patterns, runsHooksOf: /runsHooksOf: (\w+)/.exec(profile)?.[1] };
});

/** Also inside `camelCase` and `UPPER_CASE`. So the name of another tool may begin with an agent's. */
const isWordEdge = (text, at) => !/^(?:[a-z]{2}|[A-Z][A-Za-z])$/.test(text.slice(Math.max(0, at - 1), at + 1));

const agentNames = {
  create: (context) => ({
    Program() {
      const [folder] = path.relative(AGENTS_FOLDER, context.filename).split(path.sep);
      if (folder === 'list.ts') return;
      const { text } = context.sourceCode;
      const allowed = [folder, AGENTS.find(({ name }) => name === folder)?.runsHooksOf];
      for (const { name, patterns } of AGENTS.filter((agent) => !allowed.includes(agent.name))) {
        const places = patterns
          .flatMap((pattern) => [...text.matchAll(pattern)])
          .filter(({ 0: found, index }) => isWordEdge(text, index) && isWordEdge(text, index + found.length));
        for (const at of new Set(places.map(({ index }) => index)))
          context.report({
            loc: context.sourceCode.getLocFromIndex(at),
            message: `Only core/agents/${name} names that agent. Ask its profile.`,
          });
      }
    },
  }),
};

const FLAGS = new Set(readFileSync(path.join(__dirname, 'docs/commands.md'), 'utf8').match(/--[a-z][a-z-]+/g));
/** A command of Cairn's, or one of its flags in a sentence that is not about another program. */
const SPELLED = `/\\bcairn [a-z]|(?<!\\b(git|plumbing) [^\`]*)[ \`](${[...FLAGS].join('|')})(?![a-z-])/`;
const noCommandLines = {
  selector: `Literal[raw=/^['"]/][value=${SPELLED}], TemplateElement[value.cooked=${SPELLED}]`,
  message: 'Name an action of core/platform/actions, so that each host can word it.',
};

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
    plugins: { cairn: { rules: { 'no-cycle': noCycle, 'agent-names': agentNames } } },
    rules: {
      'cairn/no-cycle': 'error',
      'cairn/agent-names': 'error',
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
  {
    files: ['core/**'],
    ignores: ['core/platform/actions.ts', 'core/redaction/rules/**'],
    rules: { 'no-restricted-syntax': ['error', noCommandLines] },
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
