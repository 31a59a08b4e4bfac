import type { Command } from 'commander';
import spawn from 'cross-spawn';
import { once } from 'node:events';
import { constants } from 'node:os';
import { beginObserving, finishObserving } from '../../core/evidence/observe';
import { CairnError, isMissing, toCairnError } from '../../core/platform/errors';
import { shellQuote } from '../../core/platform/shell';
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

async function execute([file = '', ...args]: string[], cwd: string, stdout: NodeJS.WriteStream): Promise<number> {
  const child = spawn(file, args, { cwd, stdio: ['inherit', stdout, 'inherit'] });
  // A terminal's Ctrl+C reaches the command by itself. Either way, the command decides when this process ends.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT')).on('SIGTERM', () => child.kill());
  try {
    const [code, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (cause) {
    throw new CairnError('cannot-run', `Cannot run ${file}: ${isMissing(cause) ? 'no such command' : String(cause)}.`, {
      hint: "Give the command as separate words. For shell syntax, use `cairn run -- sh -c '…'`.",
      cause,
    });
  }
}
