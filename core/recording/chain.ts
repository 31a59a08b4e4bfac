import { MAX_POINT_BYTES } from '../points/events';

/**
 * Gathers the lines of `session.jsonl`, and hands over each 40 MB as it fills.
 * Two buffers take turns, so that Git stores one while the other fills, and memory does not grow with the transcript.
 */
export class LineChain {
  private buffer = Buffer.allocUnsafeSlow(64 * 1024);
  private spare: Buffer<ArrayBuffer> | undefined;
  private size = 0;
  private lines = 0;
  private storing: Promise<void> = Promise.resolve();

  constructor(private readonly storePart: (content: Buffer, lines: number) => Promise<void>) {}

  async add(lines: string[]): Promise<void> {
    for (const line of lines) {
      // A UTF-16 unit takes three bytes at most, so few lines need measuring.
      if (this.size + 3 * line.length > this.buffer.length) {
        const needed = this.size + Buffer.byteLength(line);
        if (needed > MAX_POINT_BYTES) await this.handOver();
        else if (needed > this.buffer.length) this.grow();
      }
      this.size += this.buffer.write(line, this.size);
      this.lines++;
    }
  }

  /** Waits until the full parts are stored, and gives what is left. */
  async finish(): Promise<{ content: Buffer; lines: number }> {
    await this.storing;
    return { content: this.buffer.subarray(0, this.size), lines: this.lines };
  }

  /** Pages that are never written to cost nothing, so there is no gain in growing by steps. */
  private grow(): void {
    const larger = Buffer.allocUnsafeSlow(MAX_POINT_BYTES);
    this.buffer.copy(larger, 0, 0, this.size);
    this.buffer = larger;
  }

  private async handOver(): Promise<void> {
    await this.storing;
    this.storing = this.storePart(this.buffer.subarray(0, this.size), this.lines);
    // The next hand-over, or `finish`, reports a failure.
    this.storing.catch(() => undefined);
    [this.buffer, this.spare] = [this.spare ?? Buffer.allocUnsafeSlow(MAX_POINT_BYTES), this.buffer];
    [this.size, this.lines] = [0, 0];
  }
}
