import { spawnSync } from 'node:child_process';
import { Failure } from '../../scripts/project';

/** A whole process to time. It must exit 0. */
export interface Command {
  argv: [string, ...string[]];
  cwd?: string;
  input?: string;
  /** Runs ahead of each measurement, off the clock. */
  before?(): void;
  /** The process prints the milliseconds that count, because its start would drown them. */
  timesItself?: boolean;
}

export interface Comparison {
  name: string;
  subject: Command;
  /** The subject is compared with the sum of these. */
  baseline: Command[];
  /** The highest acceptable ratio of subject to baseline. Without one, the row only informs. */
  target?: number;
}

/** The default export of a `*.bench.ts` file. */
export interface Benchmark {
  /** What is compared with what. */
  title: string;
  /** Yields comparisons to time, and measurements that the benchmark took itself. */
  comparisons(
    env: NodeJS.ProcessEnv,
    rounds: number,
  ): Iterable<Comparison | Measurement> | AsyncIterable<Comparison | Measurement>;
}

export interface Measurement {
  name: string;
  subject: number;
  /** For a fixed limit, the limit itself, with a target of 1. */
  baseline: number;
  target?: number;
  /** `ms` by default. */
  unit?: string;
}

/** Median milliseconds. The commands take turns, so that a busy moment on the machine slows them alike. */
export function measure({ name, subject, baseline, target }: Comparison, env: NodeJS.ProcessEnv, rounds: number) {
  const round = () => ({
    subject: time(subject, env),
    baseline: baseline.reduce((sum, command) => sum + time(command, env), 0),
  });
  // The first round only fills caches.
  round();
  const samples = Array.from({ length: rounds }, round);
  return {
    name,
    target,
    subject: median(samples.map((sample) => sample.subject)),
    baseline: median(samples.map((sample) => sample.baseline)),
  } satisfies Measurement;
}

function time(command: Command, env: NodeJS.ProcessEnv) {
  command.before?.();
  const { argv, cwd, input, timesItself } = command;
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(argv[0], argv.slice(1), {
    cwd,
    env,
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const elapsed = performance.now() - start;
  if (status !== 0) {
    throw new Failure(`${argv.join(' ')} exited ${status}:\n${error?.message ?? stdout + stderr}`);
  }
  return timesItself ? Number.parseFloat(stdout) : elapsed;
}

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}
