import fc from 'fast-check';
import { FUZZ_RUNS, SEED } from './sizes';

export const FUZZING = { seed: SEED, numRuns: FUZZ_RUNS };

/** Whatever a reader might take on trust: types, sizes, and the names that every object already has. */
const oddValue = fc.oneof(
  fc.constantFrom(null, true, '', 0, -1, 0.5, 2 ** 32 - 2, 1e308, [], {}, [null], [[]], [{}], '\ud800', '\0'),
  fc.constantFrom('__proto__', 'constructor', 'toString', 'length', { toString: 1, valueOf: 1 }, '../..', '{', 'null'),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Every place in a JSON value, as its holder and key. */
function places(holder: object): [object, string][] {
  return Object.entries(holder).flatMap(([key, value]): [object, string][] => [
    [holder, key],
    ...(value instanceof Object ? places(value) : []),
  ]);
}

/** A valid JSON value with a few of its parts removed, replaced, or copied from elsewhere in it. */
export function damagedJson<T extends object>(valid: T): fc.Arbitrary<T> {
  const place = fc.noBias(fc.nat());
  const edit = fc.record({
    at: place,
    from: place,
    how: fc.constantFrom('remove', 'replace', 'replace', 'copy'),
    oddValue,
  });
  const copyOf = (value: unknown) => JSON.parse(JSON.stringify(value));
  return fc.array(edit, { minLength: 1, maxLength: 6 }).map((edits) => {
    const value = copyOf(valid);
    for (const { at, from, how, oddValue } of edits) {
      const all = places(value);
      if (all.length === 0) break;
      const [[holder, key], [source, sourceKey]] = [all[at % all.length], all[from % all.length]];
      if (how === 'remove') Reflect.deleteProperty(holder, key);
      else holder[key] = copyOf(how === 'copy' ? source[sourceKey] : oddValue);
    }
    return copyOf(value);
  });
}

/** A valid text with a few stretches cut, repeated, or replaced by these pieces or by any characters. */
export function damagedText(valid: string, pieces: string[]): fc.Arbitrary<string> {
  const insert = fc.oneof(fc.constantFrom('', ...pieces), fc.string({ unit: 'binary', maxLength: 8 }));
  const edit = fc.record({ at: fc.noBias(fc.nat()), cut: fc.nat(60), insert, times: fc.constantFrom(1, 1, 2, 300) });
  return fc.array(edit, { minLength: 1, maxLength: 8 }).map((edits) =>
    edits.reduce((text, { at, cut, insert, times }) => {
      const start = at % (text.length + 1);
      return text.slice(0, start) + insert.repeat(times) + text.slice(start + cut);
    }, valid),
  );
}
