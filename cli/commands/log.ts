import type { Command } from 'commander';
import { shortId, timeAgo } from '../../core/platform/text';
import { listBranches } from '../../core/points/branches';
import { logPoints } from '../../core/points/log';
import { DEFAULT_BRANCH, resolvePoint } from '../../core/points/refs';
import { repoOf, wholeNumber } from '../input';
import { respond, table } from '../output';

export function register(program: Command): void {
  program
    .command('log')
    .description('list Points, newest first')
    .argument('[points...]', 'the branches or Points to start from (default: master)')
    .option('--all', 'start from every branch, Session and fetched branch')
    .option('-n, --limit <count>', 'list at most this many', wholeNumber)
    .action(async (names: string[], options: { all?: boolean; limit?: number }, command: Command) => {
      const repo = await repoOf(command);
      const [branches, named] = await Promise.all([
        listBranches(repo),
        Promise.all(names.map((name) => resolvePoint(repo, name))),
      ]);
      const master = branches.filter(({ name }) => name === DEFAULT_BRANCH).map(({ tip }) => tip);
      const from = options.all ? undefined : named.length > 0 ? named : master;
      const points = (await logPoints(repo, { from, limit: options.limit })).map(({ manifest, ...point }) => ({
        ...point,
        agent: manifest?.source?.agent ?? null,
        commit: manifest?.git.commit ?? null,
        branches: branches.filter(({ tip }) => tip === point.id).map(({ name }) => name),
      }));
      respond(command, points, () => {
        if (points.length === 0) return `No Points${options.all ? '' : ' on master'} yet. \`cairn save\` makes one.`;
        return table(
          points.map(({ id, kind, createdAt, branches: names, title }) => [
            shortId(id),
            kind,
            timeAgo(createdAt),
            names.length > 0 ? `(${names.join(', ')}) ${title}` : title,
          ]),
        );
      });
    });
}
