import { parentPort } from 'node:worker_threads';
import { openRepo } from '../../core/git/repo';
import { CairnError, toCairnError } from '../../core/platform/errors';
import { operations } from './operations';
import type { Cancellation, OnProgress, OperationTable, Progress, Request, Response } from './protocol';

const table: OperationTable = operations;
const running = new Map<number, AbortController>();

function respond(response: Response | Progress): void {
  parentPort?.postMessage(response);
}

async function serve({ id, operation, folder, args, env }: Request): Promise<void> {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    const run = table[operation];
    if (!run) throw new CairnError('unexpected', `There is no operation called ${operation}.`);
    const onProgress: OnProgress = (...progress) => respond({ id, progress });
    const repo = { ...(await openRepo(folder)), env, signal: controller.signal, onProgress };
    respond({ id, result: await run(repo, ...(args as never[])) });
  } catch (error) {
    const { code, message, hint, next } = toCairnError(error);
    respond({ id, failure: { code, message, hint, next, stack: error instanceof Error ? error.stack : undefined } });
  } finally {
    running.delete(id);
  }
}

parentPort?.on('message', (message: Request | Cancellation) => {
  // The thread is never ended for this: a lock that it held would look alive for as long as the editor runs.
  if ('cancel' in message) running.get(message.cancel)?.abort();
  else void serve(message);
});
