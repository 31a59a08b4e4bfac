import { listRuns, type Run } from '../../evidence/runs';
import type { Repo } from '../../git/repo';
import { shellQuote, shellTokens, unquote } from '../../platform/shell';
import { inShell } from '../../platform/start';

/** The newest failure of a command that has not passed since. */
export function lastFailedRun(repo: Repo): Run | undefined {
  const runs = listRuns(repo);
  const latest = new Map(runs.map((run) => [`${run.folder}\0${run.command}`, run]));
  return runs.findLast((run) => run.exitCode !== 0 && latest.get(`${run.folder}\0${run.command}`) === run);
}

/** What runs a typed line. Plain words go without a shell, since that is how their known results are found. */
export function commandOfLine(line: string): string[] {
  const words = shellTokens(line).map(unquote);
  if (words.map(shellQuote).join(' ') === line && !words[0]?.includes('=')) return words;
  return inShell(line);
}
