import { parentPort } from 'node:worker_threads';
import { openRepo } from '../../core/git/repo';
import { CairnError, toCairnError } from '../../core/platform/errors';
import { operations } from './operations';
import type { OperationTable, Request, Response } from './protocol';

const table: OperationTable = operations;

function respond(response: Response): void {
  parentPort?.postMessage(response);
}

async function serve({ id, operation, folder, args }: Request): Promise<void> {
  try {
    const run = table[operation];
    if (!run) throw new CairnError('unexpected', `There is no operation called ${operation}.`);
    respond({ id, result: await run(await openRepo(folder), ...(args as never[])) });
  } catch (error) {
    const { code, message, hint } = toCairnError(error);
    respond({ id, failure: { code, message, hint, stack: error instanceof Error ? error.stack : undefined } });
  }
}

parentPort?.on('message', (request: Request) => void serve(request));
