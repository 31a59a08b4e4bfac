import type { Command } from 'commander';
import { constants } from 'node:os';
import { bisect, type BisectEvent, type BisectResult } from '../../core/history/bisect/bisect';
import { summarizeBisect } from '../../core/history/bisect/describe';
import { wordAdvice } from '../../core/platform/actions';
import { quotePath, section, shortId } from '../../core/platform/text';
import { repoOf } from '../input';
import { reportError, respond, warn } from '../output';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function addBisectCommand(program: Command): void {
  program
    .command('bisect')
    .description('find the turn after which a command fails, by running it on copies of the files')
    .argument('<command...>', 'the command, after --; exit code 125 skips')
    .option('--good <point>', 'a Point after which it passed (default: from the oldest turn with a Checkpoint)')
    .option('--fresh', 'run it even where its result is known')
    .showHelpAfterError('Put -- before the command, as in `cairn bisect -- npm test --silent`.')
    .action(async (words: string[], options: { good?: string; fresh?: boolean }, command: Command) => {
      const repo = await repoOf(command);
      const controller = new AbortController();
      const { signal } = controller;
      for (const name of SIGNALS) process.on(name, () => controller.abort(128 + constants.signals[name]));
      // With its reader or terminal gone, the copy must still be removed.
      process.stderr.on('error', () => controller.abort(1));
      try {
        const result = await bisect({ ...repo, signal }, { ...options, command: words }, showProgress);
        respond(command, result, describe);
        if (!['turn', 'between', 'during'].includes(result.outcome)) process.exitCode = 1;
      } catch (error) {
        if (!signal.aborted) throw error;
        reportError(command, error, Number(signal.reason));
      }
    });
}

const VERDICTS = { pass: 'It passes.', fail: 'It fails.', skip: 'Skipped.' };

function showProgress(event: BisectEvent): void {
  if (event.type === 'output') process.stderr.write(event.text);
  else if (event.type === 'verdict') warn(`cairn: ${VERDICTS[event.verdict]}`);
  else warn(`cairn: Run ${event.run} of about ${event.run + event.left - 1}, on the files ${event.files}.`);
}

function describe(result: BisectResult): string[] {
  const { outcome, address, prompt, files, patch, known } = result;
  return [
    summarizeBisect(result),
    ...(address && prompt
      ? section(`The prompt, at ${address.replace(/^\w+/, shortId)}:`, prompt.split('\n'), 10)
      : []),
    ...(patch ? [patch] : section('It changed:', files.map(quotePath))),
    ...(outcome === 'never-passed' ? ['If it passed after some turn, name that one with --good.'] : []),
    ...(known > 0 && files.length === 0 ? ['To run it again where its result is known, add --fresh.'] : []),
    ...[wordAdvice(result) ?? []].flat(),
  ];
}
