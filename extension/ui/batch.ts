/**
 * Turns a burst of requests into one run, `delay` ms after the first, so a steady stream cannot put it off for ever.
 * Runs never overlap, and a request made during one is followed by another. `run` handles its own errors.
 */
export class Batch {
  private timer: NodeJS.Timeout | undefined;
  private requested = false;

  constructor(
    private readonly delay: number,
    private run: (() => Promise<void> | void) | undefined,
  ) {}

  request(): void {
    this.requested = true;
    this.timer ??= setTimeout(() => void this.flush(), this.delay);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.run = undefined;
  }

  private async flush(): Promise<void> {
    this.requested = false;
    try {
      await this.run?.();
    } finally {
      this.timer = undefined;
      this.catchUp();
    }
  }

  private catchUp(): void {
    if (this.requested) this.request();
  }
}
