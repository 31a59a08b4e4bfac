import { DIGITS, HEX, LOWER, seededText, UPPER } from '../../support/secrets';

const ALNUM = UPPER + LOWER + DIGITS;
const WORDS = `
  acorn amber anchor badger basil bridge candle canyon cedar cobalt comet copper dune ember falcon fern garden glacier
  harbor hazel island jungle kettle lantern lemon maple marble meadow night oak orbit otter pebble pepper plum quartz
  raven river rocket saffron silver spruce summit thunder tiger tulip velvet walnut willow winter yellow zebra`
  .trim()
  .split(/\s+/);

const pick = <T>(seed: string, items: T[]): T => items[Number(seededText(seed, 6, DIGITS)) % items.length]!;
const words = (seed: string, count: number) => Array.from({ length: count }, (_, n) => pick(`${seed}/${n}`, WORDS));
const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const number = (seed: string, length: number) => seededText(`${seed}#`, length, DIGITS);
const symbol = (seed: string) => seededText(`${seed}!`, 1, '!#%*@');

/** The ways in which a value of each shape is made, by a generator or by a person. */
const SHAPES = {
  alnum32: [(seed) => seededText(seed, 32)],
  hex32: [(seed) => seededText(seed, 32, HEX)],
  hex64: [(seed) => seededText(seed, 64, HEX)],
  uuid: [(seed) => seededText(seed, 30, HEX).replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-a$4-')],
  base64: [(seed) => seededText(seed, 43, `${ALNUM}+/`) + '=', (seed) => seededText(seed, 40, `${ALNUM}+/`)],
  password: [
    (seed) => seededText(seed, 16, `${ALNUM}!#%*@^&$-_`),
    (seed) => seededText(seed, 6) + symbol(seed) + seededText(`${seed}+`, 5) + number(seed, 1),
    (seed) => capital(words(seed, 2).join(pick(seed, [...'-_.']))) + number(seed, 3) + symbol(seed),
    (seed) => words(seed, 1).map(capital).join('') + symbol(seed) + number(seed, 4),
  ],
  words: [
    (seed) => words(seed, 4).join('-'),
    (seed) => words(seed, 3).join('-'),
    (seed) => `${words(seed, 3).join('-')}-${number(seed, 2)}`,
    (seed) => words(seed, 2).map(capital).join('') + number(seed, 2),
  ],
} satisfies Record<string, ((seed: string) => string)[]>;

export type Shape = keyof typeof SHAPES;

/** A value of a shape, the same for the same seed. */
export const valueOf = (shape: Shape, seed: string): string => pick(`${seed}?`, SHAPES[shape])(seed);
