import { exitCode, startProgram } from '../core/platform/start';

/** Runs a program at the user's terminal, and resolves to its exit code. */
export function execute(words: string[], cwd: string, stdout: NodeJS.WriteStream): Promise<number> {
  const child = startProgram(words, { cwd, stdio: ['inherit', stdout, 'inherit'] });
  // A terminal's Ctrl+C reaches the command by itself. Either way, the command decides when this process ends.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT')).on('SIGTERM', () => child.kill());
  return exitCode(child, 'close', words[0], 'cairn run -- ');
}
