import { Worker } from 'node:worker_threads';
import { CairnError } from '../../core/platform/errors';
import type { Cancellation, Failure, OnProgress, Progress, Request, Response } from './protocol';

interface Call {
  resolve(result: unknown): void;
  reject(error: CairnError): void;
  onProgress: OnProgress | undefined;
}

/** The worker thread. It starts with the first request, and again with the first one after a crash. */
export class Thread {
  private worker: Worker | undefined;
  private readonly calls = new Map<number, Call>();
  private readonly awaitingIdle: (() => void)[] = [];
  private nextId = 0;

  constructor(private readonly script: string) {}

  request(request: Omit<Request, 'id'>, signal?: AbortSignal, onProgress?: OnProgress): Promise<unknown> {
    if (signal?.aborted) return Promise.reject(cancelled());
    const id = this.nextId++;
    const cancel = () => {
      this.worker?.postMessage({ cancel: id } satisfies Cancellation);
      this.calls.get(id)?.reject(cancelled());
    };
    signal?.addEventListener('abort', cancel);
    return new Promise((resolve, reject) => {
      (this.worker ??= this.start()).postMessage({ ...request, id } satisfies Request);
      this.calls.set(id, { resolve, reject, onProgress });
    }).finally(() => signal?.removeEventListener('abort', cancel));
  }

  /** Settles once nothing runs, not even what was cancelled and has yet to notice. */
  async idle(): Promise<void> {
    if (this.calls.size > 0) await new Promise<void>((resolve) => this.awaitingIdle.push(resolve));
  }

  async stop(): Promise<void> {
    await this.worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(this.script);
    let crash: Error | undefined;
    worker.on('message', (message: Response | Progress) => {
      if ('progress' in message) this.calls.get(message.id)?.onProgress?.(...message.progress);
      else this.settle(message);
    });
    worker.on('error', (error) => (crash = error));
    worker.on('exit', () => {
      this.worker = undefined;
      for (const call of this.calls.values()) call.reject(stopped(crash));
      this.calls.clear();
      this.announceIfIdle();
    });
    return worker;
  }

  private settle(response: Response): void {
    const call = this.calls.get(response.id);
    this.calls.delete(response.id);
    if ('failure' in response) call?.reject(revive(response.failure));
    else call?.resolve(response.result);
    this.announceIfIdle();
  }

  private announceIfIdle(): void {
    if (this.calls.size === 0) for (const resolve of this.awaitingIdle.splice(0)) resolve();
  }
}

function revive({ code, message, hint, next, stack }: Failure): CairnError {
  return Object.assign(new CairnError(code, message, { hint, next }), { stack });
}

const cancelled = () => new CairnError('cancelled', 'Cancelled.');

function stopped(cause: Error | undefined): CairnError {
  const message = `Cairn's background work stopped before it finished${cause ? `: ${cause.message}` : '.'}`;
  return new CairnError('worker-stopped', message, { hint: 'Try again: it restarts by itself.', cause });
}
