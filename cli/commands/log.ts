import type { Command } from 'commander';
import { shortId, timeAgo } from '../../core/platform/text';
import { listBranches, type Branch } from '../../core/points/branches';
import { drawGraph } from '../../core/points/graph/text';
import { commitLinksFrom } from '../../core/points/links';
import { streamPoints, type Point } from '../../core/points/log';
import { DEFAULT_BRANCH, resolvePoint } from '../../core/points/refs';
import { undoneWord, type Undone } from '../../core/points/undone';
import { undoneReader } from '../../core/recording/undoings';
import { repoOf, wholeNumber } from '../input';
import { respond, table } from '../output';
import { NO_POINTS, NO_POINTS_ON_MASTER } from '../reports/points';

export function addLogCommand(program: Command): void {
  program
    .command('log')
    .description('list Points, newest first')
    .argument('[points...]', 'the branches or Points to start from (default: master)')
    .option('--graph', 'draw the lineage beside the list')
    .option('--all', 'start from every branch, Session and fetched branch')
    .option('-n, --limit <count>', 'list at most this many', wholeNumber)
    .action(async (names: string[], options: { graph?: boolean; all?: boolean; limit?: number }, command: Command) => {
      const repo = await repoOf(command);
      const [branches, named] = await Promise.all([
        listBranches(repo),
        Promise.all(names.map((name) => resolvePoint(repo, name))),
      ]);
      const master = branches.filter(({ name }) => name === DEFAULT_BRANCH).map(({ tip }) => tip);
      const from = options.all ? undefined : named.length > 0 ? named : master;
      const points: Row[] = [];
      const citing: Point[] = [];
      const undoneOf = undoneReader(repo);
      for await (const point of streamPoints(repo, { from, limit: options.limit })) {
        points.push({ ...toRow(point, branches), undone: undoneOf(point) ?? null });
        if (point.manifest?.git.commit) citing.push(point);
      }
      const links = await commitLinksFrom(repo, from, citing);
      for (const row of points) Object.assign(row, links.get(row.id));
      respond(command, points, () => {
        if (points.length === 0) return options.all ? NO_POINTS : NO_POINTS_ON_MASTER;
        const lines = table(points.map((row) => [shortId(row.id), row.kind, timeAgo(row.createdAt), describe(row)]));
        return options.graph ? drawGraph(points, lines, (from ?? master)[0]) : lines;
      });
    });
}

type Row = ReturnType<typeof toRow> & { undone: Undone | null };

function toRow({ id, parents, kind, title, author, createdAt, manifest }: Point, branches: Branch[]) {
  const agent = manifest?.source?.agent ?? null;
  const commit = manifest?.git.commit ?? null;
  const names = branches.filter(({ tip }) => tip === id).map(({ name }) => name);
  return {
    id,
    parents,
    kind,
    title,
    author,
    createdAt,
    agent,
    commit,
    linked: null as boolean | null,
    branches: names,
  };
}

function describe({ branches, kind, commit, linked, undone, title }: Row): string {
  const names = branches.length > 0 ? `(${branches.join(', ')}) ` : '';
  const link = commit !== null && kind !== 'link' ? `[${shortId(commit)}${linked ? '' : ', unlinked'}] ` : '';
  return names + link + (undone ? `[${undoneWord(undone) ?? ''}] ` : '') + title;
}
