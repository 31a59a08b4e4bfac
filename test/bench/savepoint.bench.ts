import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/scripts/project';
import type { Benchmark, Command } from './measure';
import { largeRepository, sourcePath } from './repository';

const CHANGED_FILES = 20;
const SAVE = [
  'save',
  '--goal=Rename the exported values',
  '--current-state=Twenty modules are done',
  '--next-action=Rename the values in the next package',
  '--project-status=not-run-justified',
  '--reason=The rename is half done',
  '--next-validation=npm test',
  '--assert-no-active-commands',
];

export default {
  title: `the command with ${CHANGED_FILES} changed files, against \`git status\` plus Node's start`,
  *comparisons(env) {
    for (const files of [5_000, 50_000]) {
      const cwd = largeRepository(files, env);
      const cairn = (...args: string[]): Command => ({
        argv: [process.execPath, path.join(ROOT, 'dist/cli.js'), ...args],
        cwd,
      });
      const edit = () => {
        for (let n = 0; n < files; n += files / CHANGED_FILES) {
          appendFileSync(path.join(cwd, sourcePath(n)), '// edited\n');
        }
      };
      const baseline: Command[] = [
        { argv: ['git', 'status', '--porcelain=v2'], cwd },
        { argv: [process.execPath, '--eval', ''] },
      ];
      const size = `${files.toLocaleString('en-US')} files`;
      yield { name: `save, ${size}`, subject: { ...cairn(...SAVE), before: edit }, baseline, target: 6 };
      yield { name: `load, ${size}`, subject: cairn('load'), baseline, target: 4 };
    }
  },
} satisfies Benchmark;
