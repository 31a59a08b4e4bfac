export type Verdict = 'pass' | 'fail' | 'skip';

/** The most runs for this many turns, unless some are skipped. */
export const runLimit = (turns: number): number => Math.max(8, Math.ceil(Math.log2(turns)) + 2);

/**
 * Finds a stop that passes and a later one that fails, with only skipped ones between. `good` is -1 where none was seen to
 * pass, and `bad` is `known.length` where the newest that could be tested passes.
 *
 * The oldest stop is tested only if the search comes to it. `judge` is told how many runs may be left, its own included.
 */
export async function findBreak(
  known: (Verdict | undefined)[],
  limit: number,
  judge: (at: number, left: number) => Promise<Verdict>,
): Promise<{ good: number; bad: number }> {
  const verdicts = [...known];
  for (;;) {
    const good = verdicts.lastIndexOf('pass');
    const failing = verdicts.indexOf('fail', good + 1);
    const bad = failing < 0 ? verdicts.length : failing;
    const open = [...verdicts.keys()].filter((at) => at > good && verdicts[at] === undefined);
    const inside = open.filter((at) => at < bad);
    // The newest comes first, since a break that was mended is none to find. Where the limit has no room for that, its
    // neighbour stands in: a failure there leaves one stop fewer to search.
    const newest = verdicts.findLastIndex((verdict) => verdict !== 'skip');
    const isTight = verdicts.length > 2 ** (limit - 1) && good < newest - 1 && verdicts[newest - 1] !== 'skip';
    const end = isTight && verdicts[newest] === undefined ? newest - 1 : newest;
    const next = open.includes(end) ? end : inside[Math.floor(inside.length / 2)];
    if (next === undefined) return { good, bad };
    verdicts[next] = await judge(next, Math.ceil(Math.log2(inside.length + 1)) + (next === end && failing < 0 ? 1 : 0));
  }
}
