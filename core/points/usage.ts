import type { Usage } from '../agents/session';
import type { Manifest } from './manifest';

export type { Usage };

const totalOf = ({ input, output, cacheRead, cacheWrite }: Usage): number => input + output + cacheRead + cacheWrite;

export const hasTokens = (usage: Usage[] | undefined): boolean => usage?.some((each) => totalOf(each) > 0) ?? false;

/** One entry a model, in the order in which they first appear. */
export function sumUsage(lists: (Usage[] | undefined)[]): Usage[] {
  const sums = new Map<string, Usage>();
  for (const { model, input, output, cacheRead, cacheWrite } of lists.flatMap((list) => list ?? [])) {
    const sum = sums.get(model) ?? { model, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    sum.input += input;
    sum.output += output;
    sum.cacheRead += cacheRead;
    sum.cacheWrite += cacheWrite;
    sums.set(model, sum);
  }
  return [...sums.values()];
}

/** The model of the Point's own conversation, which is listed before those of its subagents. */
export const modelOf = (manifest: Pick<Manifest, 'usage'> | undefined): string | null =>
  manifest?.usage?.[0]?.model || null;

function compact(count: number): string {
  if (count < 1000) return String(count);
  const [value, unit] = count < 999_500 ? [count / 1e3, 'k'] : [count / 1e6, 'M'];
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}${unit}`;
}

/** As in `large-2: 1.2k in, 340 out, 56k cached`. Empty when nothing was recorded. */
export function describeUsage(usage: Usage[] | undefined): string {
  const models = sumUsage([usage]).flatMap(({ model }) => model || []);
  const [all] = sumUsage([usage?.map((each) => ({ ...each, model: '' }))]);
  if (!all || totalOf(all) === 0) return models.join(', ');
  // What is written to the cache is new to the model, like any other input.
  const counts = [`${compact(all.input + all.cacheWrite)} in`, `${compact(all.output)} out`];
  if (all.cacheRead > 0) counts.push(`${compact(all.cacheRead)} cached`);
  return [models.join(', '), counts.join(', ')].filter(Boolean).join(': ');
}

/** Empty unless the Session's total says more than the Point's own usage. */
export function describeSessionUsage(own: Usage[] | undefined, session: Usage[] | undefined): string {
  const total = describeUsage(session);
  return hasTokens(session) && total !== describeUsage(own) ? `Session so far, ${total}` : '';
}
