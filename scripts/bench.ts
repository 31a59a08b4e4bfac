import { readdirSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { isolatedEnvironment, tempFolder } from '../test/support/environment';
import { build, Failure, ROOT } from './project';
import { measure, type Benchmark, type Comparison, type Measurement } from '../test/bench/measure';
import { formatTable, meetsTarget } from '../test/bench/table';

const FOLDER = path.join(ROOT, 'test/bench');
const SUFFIX = '.bench.ts';

export async function bench(args: string[]) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { rounds: { type: 'string', default: '7' } },
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Failure('--rounds takes a whole number above 0.');
  const names = readdirSync(FOLDER)
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => file.slice(0, -SUFFIX.length));
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new Failure(`There is no benchmark named "${unknown}".`, `Choose from ${names.join(', ')}.`);
  }

  build(['cli']);
  let missed = 0;
  for (const name of positionals.length > 0 ? positionals : names) {
    const benchmark: Benchmark = (await import(path.join(FOLDER, name + SUFFIX))).default;
    console.log(`\n${name}: ${benchmark.title} (medians of ${values.rounds})`);
    const env = isolatedEnvironment(tempFolder());
    const rounds = Number(values.rounds);
    const measurements: Measurement[] = [];
    for await (const each of benchmark.comparisons(env, rounds)) {
      measurements.push(
        Array.isArray(each.baseline) ? measure(each as Comparison, env, rounds) : (each as Measurement),
      );
    }
    console.log(formatTable(measurements));
    missed += measurements.filter((measurement) => !meetsTarget(measurement)).length;
  }
  console.log(missed === 0 ? '\nEvery target was met.' : `\nTargets missed: ${missed}.`);
  return missed === 0 ? 0 : 1;
}
