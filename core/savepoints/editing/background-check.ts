interface Listeners {
  onResult: () => void;
  onError: (error: unknown) => void;
}

/** Keeps the result of a slow check at hand. One run goes at a time, and all requests made during it share the next. */
export class BackgroundCheck<Result> {
  /** The latest result for the present inputs. */
  result: Result | undefined;
  private inputs: string | undefined;
  private running = false;
  private wanted = false;

  constructor(
    private readonly check: () => Promise<Result>,
    private readonly listeners: Listeners,
  ) {}

  /** Runs the check if `inputs`, a digest of what it reads from the text, has changed. `undefined` turns it off. */
  follow(inputs: string | undefined): void {
    if (inputs === this.inputs) return;
    this.inputs = inputs;
    this.result = undefined;
    this.repeat();
  }

  /** Runs it again. The result so far stays meanwhile, so that warnings do not flicker. */
  repeat(): void {
    this.wanted = this.inputs !== undefined;
    if (!this.running) void this.run();
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.wanted) {
      this.wanted = false;
      const { inputs } = this;
      try {
        const result = await this.check();
        if (inputs !== this.inputs) continue;
        this.result = result;
        this.listeners.onResult();
      } catch (error) {
        this.listeners.onError(error);
      }
    }
    this.running = false;
  }
}
