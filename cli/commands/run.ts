import type { Command } from 'commander';
import { beginObserving, finishObserving } from '../../core/evidence/observe';
import { CairnError, toCairnError } from '../../core/platform/errors';
import { shellQuote } from '../../core/platform/shell';
import { execute } from '../execute';
import { repoOf } from '../input';
import { respond, wantsJson, warn } from '../output';

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .description('run a command, and record whether it passed on the files as they are')
    .argument('<command...>', 'the command, after --')
    .showHelpAfterError('Put -- before the command, as in `cairn run -- npm test --silent`.')
    .action(async (words: string[], _options: unknown, command: Command) => {
      const repo = await repoOf(command);
      // The command matters more than its record, so it runs even if the files cannot be fingerprinted.
      const observation = await beginObserving(repo, words.map(shellQuote).join(' '), 'run').catch(toCairnError);
      // With --json, standard output belongs to the one JSON value.
      const exitCode = await execute(words, repo.cwd, wantsJson(command) ? process.stderr : process.stdout);
      process.exitCode = exitCode;
      try {
        if (observation instanceof CairnError) throw observation;
        const run = await finishObserving(repo, observation, exitCode);
        if (run.stale) warn('cairn: Files changed while the command ran, so its result does not hold for them now.');
        respond(command, { ...run, recorded: true }, () => '');
      } catch (error) {
        warn(`cairn: The result was not recorded. ${toCairnError(error).message}`);
        respond(command, { exitCode, recorded: false }, () => '');
      }
    });
}
