import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { CairnError } from '../platform/errors';
import { endProcessTree } from '../platform/programs';
import { gitProgram, userEnvironment, type GitExit, type GitPlace } from './run';

export interface PorcelainOptions {
  input?: string;
  env?: Record<string, string>;
  config?: Record<string, string>;
  /** Stops Git and its children, at once. It then fails with the code `cancelled`. */
  signal?: AbortSignal;
  /** Stops them after this long without output. It then fails with the code `timed-out`. 0 waits for ever. */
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
  const supervisor = supervise(signal, silenceMs);
  // An instance holds one environment and one signal, so each call has its own.
  const instance = simpleGit({
    baseDir: place.root,
    binary: gitProgram(),
    config: Object.entries(config).map(([key, value]) => `${key}=${value}`),
    abort: supervisor.stopped,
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
      .outputHandler((_command, stdout) => supervisor.adopt(stdout, options.input))
      .raw(args);
    supervisor.stopped.throwIfAborted();
    return result;
  } catch (cause) {
    if (signal?.aborted) throw new CairnError('cancelled', `git ${args[0] ?? ''} was cancelled.`, { cause });
    if (!supervisor.stopped.aborted) throw cause;
    throw new CairnError('timed-out', `git ${args[0] ?? ''} was silent for too long.`, { cause });
  } finally {
    supervisor.dispose();
  }
}

/**
 * simple-git would stop Git alone, and its orphans can then no longer be found. It does not give out its process
 * either, so that is picked from those that Node announces, by its output.
 */
function supervise(signal: AbortSignal | undefined, silenceMs: number) {
  const controller = new AbortController();
  const started: ChildProcess[] = [];
  const collect = (message: unknown) => void started.push((message as { process: ChildProcess }).process);
  let git: ChildProcess | undefined;
  let timer: NodeJS.Timeout | undefined;
  const stop = () => {
    // The id of a process that has ended may be another's by now.
    if (git?.pid !== undefined && git.exitCode === null && git.signalCode === null) endProcessTree(git.pid);
    controller.abort();
  };
  subscribe('child_process', collect);
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop);
  return {
    stopped: controller.signal,
    adopt(stdout: NodeJS.ReadableStream, input: string | undefined) {
      git = started.find((child) => child.stdout === stdout);
      // If Git ends before it has read this, its exit says more than the broken pipe.
      if (input !== undefined) git?.stdin?.on('error', () => undefined).end(input);
      if (silenceMs > 0) timer = setTimeout(stop, silenceMs);
      for (const pipe of [git?.stdout, git?.stderr]) pipe?.on('data', () => timer?.refresh());
    },
    dispose() {
      unsubscribe('child_process', collect);
      signal?.removeEventListener('abort', stop);
      clearTimeout(timer);
      // What Git left running, such as a shared ssh connection, must not keep us running by its end of these pipes.
      for (const pipe of [git?.stdout, git?.stderr]) pipe?.destroy();
    },
  };
}

/** The keys of the settings that the environment carries. */
const environmentSettings = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(env).flatMap(([name, key]) => (/^GIT_CONFIG_KEY_\d+$/.test(name) && key ? [key] : []));
