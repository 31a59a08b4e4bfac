import fc from 'fast-check';

const isFull = process.env.CAIRN_FAULTS === 'full';

function setting(name: string, quick: number, full: number) {
  const value = process.env[`CAIRN_FAULTS_${name}`];
  if (value === undefined) return isFull ? full : quick;
  if (!/^[1-9]\d*$/.test(value)) throw new Error(`CAIRN_FAULTS_${name} takes a whole number above 0.`);
  return Number(value);
}

export const SEED = setting('SEED', 1, 1);
export const KILLS = setting('KILLS', 8, 500);
export const TURNS = setting('TURNS', 8, 200);
export const FUZZ_RUNS = setting('FUZZ', 50, 2000);

/** For a test that is too slow for the quick slice. */
export const itInFull = isFull ? it : it.skip;

export const bySize = <T>(quick: T, full: T) => (isFull ? full : quick);

/** Numbers from 0 up to 1, the same for the same seed and name. */
export function fractions(name: string, count: number) {
  const seed = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) | 0, SEED);
  const numbers = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: count });
  return numbers.map((number) => number / 1_000_000);
}
