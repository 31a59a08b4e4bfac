import { Readable } from 'node:stream';
import { CairnError } from '../platform/errors';
import { userEnvironment } from './environment';
import { gitProgram } from './program';
import type { GitExit, GitPlace } from './run';

export interface PorcelainOptions {
  env?: Record<string, string>;
  config?: Record<string, string>;
  /** Stops Git, which then fails with the code `cancelled`. */
  signal?: AbortSignal;
  /** Stops Git after this long without output, which then fails with the code `timed-out`. 0 waits for ever. */
  silenceMs?: number;
}

/**
 * Runs Git as the user would: with their environment, credentials, SSH agent, askpass and hooks.
 * Any exit code is an answer, for the caller to explain.
 */
export async function runPorcelain(
  place: GitPlace,
  args: string[],
  { config = {}, signal, silenceMs = 0, ...options }: PorcelainOptions = {},
): Promise<GitExit & { stdout: string }> {
  const { simpleGit, GitPluginError } = await import('simple-git');
  const env = { ...userEnvironment(), ...place.env, ...options.env };
  let result = { code: -1, stdout: '', stderr: '' };
  let pipes: NodeJS.ReadableStream[] = [];
  // An instance holds one environment and one signal, so each call has its own.
  const instance = simpleGit({
    baseDir: place.root,
    binary: gitProgram(),
    config: Object.entries(config).map(([key, value]) => `${key}=${value}`),
    abort: signal,
    timeout: { block: silenceMs },
    allowEnvironment: Object.keys(env),
    allowConfig: [...Object.keys(config), ...environmentSettings(env)],
    unsafe: {
      // On Windows, Git's path can hold brackets and accents.
      allowUnsafeCustomBinary: true,
      // Otherwise the user's hooks inherit a variable that makes Git refuse their abbreviated options.
      allowAbbreviatedOptions: true,
      // What `git -c` hands to an alias or hook is the user's own too.
      allowUnsafeConfigEnvCount: true,
    },
    // By itself, simple-git takes a failure without stderr for a success.
    errors(error, { exitCode, stdOut, stdErr }) {
      const code = Number.isInteger(exitCode) ? exitCode : -1;
      result = { code, stdout: Buffer.concat(stdOut).toString(), stderr: Buffer.concat(stdErr).toString() };
      return error instanceof GitPluginError ? error : undefined;
    },
  });
  try {
    await instance
      .env(env)
      .outputHandler((_command, ...[stdout, stderr]) => (pipes = [stdout, stderr]))
      .raw(args);
    return result;
  } catch (cause) {
    if (signal?.aborted) throw new CairnError('cancelled', `git ${args[0] ?? ''} was cancelled.`, { cause });
    if (!(cause instanceof GitPluginError && cause.plugin === 'timeout')) throw cause;
    throw new CairnError('timed-out', `git ${args[0] ?? ''} was silent for too long.`, { cause });
  } finally {
    // A child of Git, such as a hung ssh, can outlive it. Its end of these pipes must not keep us running.
    for (const pipe of pipes) if (pipe instanceof Readable) pipe.destroy();
  }
}

/** The keys of the settings that the environment carries. */
const environmentSettings = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(env).flatMap(([name, key]) => (/^GIT_CONFIG_KEY_\d+$/.test(name) && key ? [key] : []));
