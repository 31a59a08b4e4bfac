import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { openRepo } from '../../core/git/repo';
import { writeHistory } from '../support/history';
import { measureCairn } from '../support/cli';
import { tempRepo } from '../support/repo';
import { ClaudeTranscript } from '../support/transcripts/claude';
import { median, type Benchmark } from './measure';
import { editFiles, largeRepository } from './repository';

const HANDOFF = ['--goal=Scale', '--current-state=Half done', '--next-action=Go on', '--assert-no-active-commands'];
const NOT_RUN = ['--project-status=not-run-justified', '--reason=Text only', '--next-validation=npm test'];

/** Prepares one use of a command, off the clock. */
type Use = () => { cwd: string; args: string[] };

interface Job {
  usual: number;
  unit: string;
  commands(size: number, env: NodeJS.ProcessEnv): Record<string, Use> | Promise<Record<string, Use>>;
}

const JOBS: Job[] = [
  {
    usual: 5000,
    unit: 'files',
    commands(size, env) {
      const cwd = largeRepository(size, env);
      const edited =
        (...args: string[]) =>
        () => {
          editFiles(cwd, size);
          return { cwd, args };
        };
      return { save: edited('save', ...HANDOFF, ...NOT_RUN), status: edited('status') };
    },
  },
  {
    usual: 200,
    unit: 'changed files',
    commands(size) {
      const repo = tempRepo({ 'app.ts': 'one' });
      const rewritten =
        (...args: string[]) =>
        () => {
          repo.write(Object.fromEntries(Array.from({ length: size }, (_, n) => [`d${n % 50}/${n}.ts`, randomUUID()])));
          return { cwd: repo.root, args };
        };
      return {
        'checkpoint create': rewritten('checkpoint', 'create'),
        'checkpoint restore': rewritten('checkpoint', 'restore', '1', '--yes'),
      };
    },
  },
  {
    usual: 500,
    unit: 'turns',
    commands: (size, env) => ({
      stash() {
        const repo = tempRepo({ 'app.ts': 'one' });
        const transcript = new ClaudeTranscript(env.HOME, repo.root);
        for (let turn = 0; turn < size; turn++) transcript.turn(`Ask ${turn}`, 'Looked. '.repeat(200)).bash('npm test');
        return { cwd: repo.root, args: ['stash', '--session-file', transcript.path] };
      },
    }),
  },
  {
    usual: 1000,
    unit: 'Points',
    async commands(size) {
      const { root: cwd } = tempRepo({ 'app.ts': 'one' });
      await writeHistory(
        await openRepo(cwd),
        Array.from({ length: size }, () => ({})),
      );
      return {
        'log --graph': () => ({ cwd, args: ['log', '--graph', '--all'] }),
        search: () => ({ cwd, args: ['search', 'said by nobody'] }),
        resume: () => ({ cwd, args: ['resume', '--peek'] }),
      };
    },
  },
];

function measureUse(use: Use, env: NodeJS.ProcessEnv) {
  const { cwd, args } = use();
  const result = measureCairn(cwd, args, { env });
  assert.equal(result.code, 0, `cairn ${args.join(' ')}: ${result.stdout}${result.stderr}`);
  return result;
}

export default {
  title: 'time and memory at ten times the usual size, against the usual size',
  async *comparisons(env, rounds) {
    for (const { usual, unit, commands } of JOBS) {
      const [small, large] = [await commands(usual, env), await commands(10 * usual, env)];
      for (const command of Object.keys(small)) {
        const pairs = Array.from({ length: rounds }, () =>
          [large, small].map((uses) => measureUse(uses[command], env)),
        );
        const compare = (key: 'ms' | 'peakMb') => ({
          subject: median(pairs.map(([each]) => each[key])),
          baseline: median(pairs.map(([, each]) => each[key])),
          target: 10,
        });
        const name = `${command}, ${(10 * usual).toLocaleString('en')} ${unit}`;
        yield { name, ...compare('ms') };
        yield { name, ...compare('peakMb'), unit: 'MB' };
      }
    }
  },
} satisfies Benchmark;
