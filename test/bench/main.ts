import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { CairnError } from '../../core/platform/errors';
import { isolatedEnvironment, tempFolder } from '../support/environment';
import { build, runScript } from '../support/scripts/project';
import { measure, type Benchmark, type Comparison, type Measurement } from './measure';
import { formatTable, meetsTarget } from './table';

const SUFFIX = '.bench.ts';

runScript(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { rounds: { type: 'string', default: '7' } },
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new CairnError('usage', '--rounds takes a whole number above 0.');
  const names = readdirSync(__dirname)
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => file.slice(0, -SUFFIX.length));
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new CairnError('usage', `There is no benchmark named "${unknown}".`, {
      hint: `Choose from ${names.join(', ')}.`,
    });
  }

  build(['cli']);
  let missed = 0;
  for (const name of positionals.length > 0 ? positionals : names) {
    const benchmark: Benchmark = (await import(`${__dirname}/${name}${SUFFIX}`)).default;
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
});
