import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build, Failure, packExtension, ROOT, runScript, VSIX } from './project';

const ESLINT = ['eslint/bin/eslint.js', '--cache', '--cache-strategy=content', '--cache-location=.cache/eslint'];
const PRETTIER = ['prettier/bin/prettier.cjs', '--cache', '--cache-location=.cache/prettier'];
const TSC = ['typescript/bin/tsc', '--noEmit'];
const WEBPACK = ['webpack/bin/webpack.js'];

/** What each npm script does with its arguments. It may return an exit code. */
const TASKS: Record<string, (args: string[]) => Promise<number | void> | void> = {
  start: async (args) => (await import('./start')).start(args),
  test: async (args) => (await import('./test')).test(args),
  'test:agents': async (args) => (await import('./test')).testAgents(args),
  'test:windows': async (args) => (await import('./test')).testWindows(args),
  'test:faults': (args) => {
    process.env.CAIRN_FAULTS ??= 'full';
    return TASKS.test(['faults', ...args]);
  },
  build: (args) => (args.length > 0 ? together([...WEBPACK, ...args]) : build()),
  watch: (args) => together([...WEBPACK, '--watch', '--mode=development', '--stats=minimal', ...args]),
  package() {
    build();
    packExtension();
    console.log(`Packed ${VSIX} (${Math.round(statSync(VSIX).size / 1024)} kB).`);
  },
  async lint() {
    const workflows = (await import('./workflows')).lintWorkflows();
    return (await together([...ESLINT, '.'], [...PRETTIER, '--check', '.'])) || workflows;
  },
  format: () => together([...PRETTIER, '--write', '--log-level=warn', '.']),
  typecheck: () => together(TSC, [...TSC, '--project', 'webview-ui']),
  async reference() {
    const { commandReference } = await import('./reference');
    writeFileSync(path.join(ROOT, 'docs/commands.md'), await commandReference());
    const { PLUGIN_FOLDERS, pluginFiles } = await import('./plugins');
    for (const folder of PLUGIN_FOLDERS) rmSync(path.join(ROOT, folder), { recursive: true, force: true });
    for (const [name, text] of Object.entries(pluginFiles())) {
      mkdirSync(path.dirname(path.join(ROOT, name)), { recursive: true });
      writeFileSync(path.join(ROOT, name), text);
    }
  },
  bench: async (args) => (await import('./bench')).bench(args),
  // Of a clone that npm makes to install a git URL, it keeps only the command line.
  prepare: () => (process.env._PACOTE_NO_PREPARE_ ? build(['cli']) : build()),

  async demo([folder]) {
    if (!folder) throw new Failure('Usage: node scripts/run.js demo DIR');
    await (await import('../test/support/demo')).createDemo(folder);
  },
  'write-stored': async () => (await import('./write-stored')).writeStored(),
};

export function runTask(name: string, args: string[]) {
  runScript(async () => {
    if (Object.hasOwn(TASKS, name)) return TASKS[name](args);
    throw new Failure(`There is no task named "${name}".`, `Choose from ${Object.keys(TASKS).join(', ')}.`);
  });
}

/** Runs programs of node_modules side by side, and fails if any does. */
async function together(...commands: string[][]) {
  const exits = commands.map(([script, ...args]) => {
    const options = { cwd: ROOT, stdio: 'inherit' } as const;
    const tool = spawn(process.execPath, [path.join(ROOT, 'node_modules', script), ...args], options);
    process.on('exit', () => tool.kill());
    return once(tool, 'exit');
  });
  return (await Promise.all(exits)).every(([code]) => code === 0) ? 0 : 1;
}
