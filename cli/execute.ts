import { once } from 'node:events';
import { constants } from 'node:os';
import { CairnError, isMissing } from '../core/platform/errors';
import { shellExample, startProgram } from '../core/platform/start';

/** Runs a program at the user's terminal, and resolves to its exit code. */
export async function execute(words: string[], cwd: string, stdout: NodeJS.WriteStream): Promise<number> {
  const child = startProgram(words, { cwd, stdio: ['inherit', stdout, 'inherit'] });
  // A terminal's Ctrl+C reaches the command by itself. Either way, the command decides when this process ends.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT')).on('SIGTERM', () => child.kill());
  try {
    const [code, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (cause) {
    throw new CairnError(
      'cannot-run',
      `Cannot run ${words[0] ?? ''}: ${isMissing(cause) ? 'no such command' : String(cause)}.`,
      {
        hint: `Give the command as separate words. For shell syntax, use \`cairn run -- ${shellExample()}\`.`,
        cause,
      },
    );
  }
}
