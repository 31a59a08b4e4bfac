import { Option, type Command } from 'commander';
import { withAdvice } from '../../core/platform/actions';
import { oneLine, quotePath, shortId, someOf, timeAgo } from '../../core/platform/text';
import { drawGraph } from '../../core/points/graph/text';
import { undoneWord } from '../../core/points/undone';
import { describeUsage, hasTokens } from '../../core/points/usage';
import { fetchAdvice, readLog, type LogRequest, type LogRow } from '../../core/workflows/log';
import { repoOf, splitAtDashes, wholeNumber } from '../input';
import { respond, table, wantsJson } from '../output';
import { noPoints } from '../reports/points';

export function addLogCommand(program: Command): void {
  program
    .command('log')
    .description('list Points, newest first')
    .usage('[options] [points...] [-- paths...]')
    .argument(
      '[points...]',
      "the branches or Points to start from (default: the current Point branch, and this Git branch's loose turns)",
    )
    .option('--graph', 'draw the lineage beside the list')
    .option('--all', 'start from every branch, Session and fetched branch')
    .addOption(
      new Option('--latest', "list only this Git branch's newest Session, and what it resumed").conflicts('all'),
    )
    .option('-n, --limit <count>', 'list at most this many', wholeNumber)
    .action(async (_names: string[], options: LogRequest & { graph?: boolean }, command: Command) => {
      const [names, paths] = splitAtDashes(command);
      if (options.latest && names.length > 0) command.error('error: --latest takes no Points');
      const repo = await repoOf(command);
      const { rows, branch, trunk } = await readLog(repo, { ...options, names, paths, withLoose: !wantsJson(command) });
      const next = rows.length === 0 ? await fetchAdvice(repo) : [];
      respond(command, rows, () => {
        const none =
          paths.length > 0 ? 'No turn listed here changed that.' : noPoints(options.all ? undefined : branch);
        if (rows.length === 0) return withAdvice({ message: none, next });
        const lines = describeRows(rows);
        const isDrawn = options.graph && paths.length === 0 && !options.latest;
        return [isDrawn ? drawGraph(rows, lines, trunk) : lines, describeTotals(rows)].flat();
      });
    });
}

/** A column that no row has a value for is left out. */
function describeRows(rows: LogRow[]): string[] {
  const [sessions, branches] = [rows.some(({ session }) => session), rows.some(({ gitBranch }) => gitBranch)];
  return table(
    rows.map((row) => [
      ...[shortId(row.id), row.kind, timeAgo(row.createdAt)],
      ...(sessions ? [sessionName(row)] : []),
      ...(branches ? [oneLine(row.gitBranch ?? '', 30)] : []),
      describe(row),
    ]),
  );
}

const sessionName = ({ agent, session }: LogRow) =>
  session === null ? '' : oneLine(`${agent ?? ''}/${shortId(session)}`, 40);

function describeTotals(rows: LogRow[]): string[] {
  const sessions = new Map(rows.filter((row) => hasTokens(row.sessionUsage)).map((row) => [row.session, row]));
  const totals = [...sessions.values()].map((row) => [`  ${sessionName(row)}`, describeUsage(row.sessionUsage)]);
  return totals.length === 0 ? [] : ['', 'Tokens by Session:', ...table(totals)];
}

function describe({ branches, kind, commit, linked, undone, loose, title, files, usage }: LogRow): string {
  const link = commit !== null && kind !== 'link' && `${shortId(commit)}${linked ? '' : ', unlinked'}`;
  return [
    branches.length > 0 && `(${branches.join(', ')})`,
    ...[loose && 'loose', link, undoneWord(undone ?? undefined)].map((mark) => mark && `[${mark}]`),
    title,
    files.length > 0 && `· ${someOf(files.slice(0, 3).map(quotePath).concat(files.slice(3)), 3)}`,
    usage.length > 0 && `· ${describeUsage(usage)}`,
  ]
    .filter(Boolean)
    .join(' ');
}
