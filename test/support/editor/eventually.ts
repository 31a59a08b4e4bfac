import { setTimeout as delay } from 'node:timers/promises';

/** Runs `check` until it stops throwing, and returns its value. Past the limit, its last error is the failure. */
export async function eventually<T>(check: () => T | PromiseLike<T>, timeout = 45_000): Promise<T> {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await delay(50);
  }
}
