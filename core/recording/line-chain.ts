import type { GrowingBlob } from '../git/pack';
import type { Repo } from '../git/repo';
import { MB } from '../platform/text';
import { MAX_POINT_BYTES } from '../points/events';
import type { PointFile } from '../points/store';

/** Less than this goes to Git with the rest of its Point, which spares a process. */
const COMPRESS_FROM = 2 * MB;
const COMPRESS_STEP = MB / 2;

/**
 * Gathers the lines of `session.jsonl`, and hands over each 40 MB as it fills, so that memory does not grow with the
 * transcript. Another thread compresses them as they come, and Git stores one part while the next fills.
 */
export class LineChain {
  private buffer = Buffer.allocUnsafeSlow(64 * 1024);
  private size = 0;
  private lines = 0;
  private blob: GrowingBlob | undefined;
  private compressed = 0;
  private storing: Promise<void> = Promise.resolve();

  constructor(
    private readonly repo: Repo,
    private readonly storePart: (content: PointFile, lines: number) => Promise<void>,
  ) {}

  /** Each line comes without its line break. */
  async add(lines: string[]): Promise<void> {
    for (const line of lines) {
      // A UTF-16 unit takes three bytes at most, so few lines need measuring.
      if (this.size + 3 * line.length + 1 > this.buffer.length) {
        const needed = this.size + Buffer.byteLength(line) + 1;
        if (needed > MAX_POINT_BYTES) await this.handOver();
        else if (needed > this.buffer.length) this.grow();
      }
      this.size += this.buffer.write(line, this.size);
      this.buffer[this.size++] = 10;
      this.lines++;
    }
    if (this.size - this.compressed >= (this.blob ? COMPRESS_STEP : COMPRESS_FROM)) await this.compress();
  }

  /** Waits until the full parts are stored, and gives what is left. */
  async finish(): Promise<{ content: PointFile; lines: number }> {
    const store = this.blob && (await this.seal());
    const [id] = await Promise.all([store?.(), this.storing]);
    return { content: id === undefined ? this.buffer.subarray(0, this.size) : { id }, lines: this.lines };
  }

  /** Pages that are never written to cost nothing, so there is no gain in growing by steps. */
  private grow(): void {
    const larger = Buffer.allocUnsafeSlow(MAX_POINT_BYTES);
    this.buffer.copy(larger, 0, 0, this.size);
    this.buffer = larger;
  }

  private async compress(): Promise<GrowingBlob> {
    this.blob ??= new (await import('../git/pack')).GrowingBlob(this.repo);
    this.blob.append(this.buffer.subarray(this.compressed, this.size));
    this.compressed = this.size;
    return this.blob;
  }

  private async seal(): Promise<() => Promise<string>> {
    return (await this.compress()).seal();
  }

  private async handOver(): Promise<void> {
    const [[store], { lines }] = [await Promise.all([this.seal(), this.storing]), this];
    this.storing = store().then((id) => this.storePart({ id }, lines));
    // The next hand-over, or `finish`, reports a failure.
    this.storing.catch(() => undefined);
    [this.size, this.lines, this.compressed, this.blob] = [0, 0, 0, undefined];
  }
}
