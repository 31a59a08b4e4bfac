import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { tempFolder } from '../support/environment';
import { condaPackage } from '../../scripts/programs';
import { cairnIn, NODE_START, setUp } from './commands';
import type { Benchmark, Command } from './measure';
import { EDITED_FILES, editFiles, largeRepository } from './repository';

const IDENTITY = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', '-c', 'gc.auto=0'];

export default {
  title: `a Checkpoint after ${EDITED_FILES} edits, each tool in a checkout of its own`,
  *comparisons(env) {
    const jj = path.join(condaPackage('jujutsu', '0.40.0'), 'bin/jj');
    setUp(env);
    for (const files of [5_000, 50_000]) {
      const [ours, theirs, plain] = [0, 1, 2].map(() => largeRepository(files, env));
      const run = ({ argv: [file, ...args], cwd }: Command) =>
        execFileSync(file, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
      const edited = (command: Command): Command => ({ ...command, before: () => editFiles(command.cwd, files) });
      const cairn = cairnIn(ours);
      const create = edited(cairn('checkpoint', 'create'));
      const row = (name: string) => `${files.toLocaleString('en-US')} files: ${name}`;
      const large = (target: number) => (files === 50_000 ? target : undefined);

      const objectsKB = () =>
        [...run({ argv: ['git', 'count-objects', '-v'], cwd: ours }).matchAll(/^size(?:-pack)?: (\d+)/gm)].reduce(
          (sum, [, size]) => sum + Number(size),
          0,
        );
      const before = objectsKB();
      create.before();
      run(create);
      yield {
        name: row('objects added by the first, of 1 MB'),
        subject: objectsKB() - before,
        baseline: 1024,
        target: 1,
        unit: 'KB',
      };

      run({ argv: [jj, 'git', 'init', '--colocate'], cwd: theirs });
      const snapshot = edited({ argv: [jj, 'util', 'snapshot'], cwd: theirs });
      yield { name: row('create / jj util snapshot'), subject: create, baseline: [snapshot], target: large(0.6) };

      const shadowDir = tempFolder('shadow');
      const shadow = (...args: string[]): Command => ({
        argv: ['git', ...IDENTITY, `--git-dir=${shadowDir}`, '--work-tree=.', ...args],
        cwd: plain,
      });
      run({ argv: ['git', 'init', '--quiet', '--bare', shadowDir] });
      const shadowSave = [
        edited(shadow('add', '.')),
        shadow('status', '--porcelain'),
        shadow('commit', '--quiet', '-m', 'Save'),
      ];
      yield { name: row('create / shadow repository'), subject: create, baseline: shadowSave };

      const floor = [edited({ argv: ['git', 'status', '--porcelain=v2'], cwd: plain }), NODE_START];
      yield {
        name: row('create / git status + Node'),
        subject: create,
        baseline: floor,
        target: files === 5_000 ? 1.3 : undefined,
      };

      const restore = edited(cairn('checkpoint', 'restore', '1', '--yes'));
      yield { name: row('restore / create'), subject: restore, baseline: [create], target: 3 };

      const forget = () => {
        rmSync(path.join(ours, '.git/cairn'), { recursive: true });
        create.before();
      };
      yield { name: row('first / later'), subject: { ...create, before: forget }, baseline: [create], target: 4 };
    }
  },
} satisfies Benchmark;
