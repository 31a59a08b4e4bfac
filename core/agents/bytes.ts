import { open, type FileHandle } from 'node:fs/promises';
import { MB } from '../platform/text';

/** A transcript's bytes as its agent wrote them, so that an offset means the same once the file is compressed. */
export interface Bytes {
  read(buffer: Buffer, at: number, length: number, position: number): Promise<{ bytesRead: number }>;
  close(): Promise<void>;
  /** They ended early, at something that could not be decompressed. */
  isCut?: boolean;
}

export const isCompressed = (path: string): boolean => path.endsWith('.zst');

export const openBytes = (path: string): Promise<Bytes> => (isCompressed(path) ? openZstandard(path) : open(path));

/** How much stays at hand of the start, and of what was read last. A read of anything else that is past begins again. */
const KEPT_BYTES = MB / 8;

async function openZstandard(path: string): Promise<Bytes> {
  const { Decompress } = await import('fzstd');
  const file = await open(path);
  const begin = () => ({ blocks: decompress(file, Decompress), start: 0, held: Buffer.alloc(0) });
  let pass = begin();
  let head = pass.held;
  const bytes: Bytes = {
    close: () => file.close(),
    async read(buffer, at, length, position) {
      const end = position + length;
      if (end <= head.length) return { bytesRead: head.copy(buffer, at, position, end) };
      if (position < pass.start) pass = begin();
      while (pass.start + pass.held.length < end) {
        const next = await pass.blocks.next();
        if (next.done) {
          bytes.isCut ||= next.value === 'cut';
          break;
        }
        const dropped = Math.max(0, Math.min(pass.held.length, position - pass.start) - KEPT_BYTES);
        pass.held = Buffer.concat([pass.held.subarray(dropped), next.value]);
        pass.start += dropped;
        if (pass.start === 0 && head.length < KEPT_BYTES) head = pass.held;
      }
      return { bytesRead: pass.held.subarray(position - pass.start, end - pass.start).copy(buffer, at) };
    },
  };
  return bytes;
}

type Decoder = new (onBlock: (block: Uint8Array) => void) => { push(piece: Uint8Array, isLast: boolean): void };

/** Four bytes can stand for 128 KB, so the decoder gets little at a time. */
const PIECE_BYTES = 2048;

async function* decompress(file: FileHandle, Decoder: Decoder): AsyncGenerator<Uint8Array, 'whole' | 'cut'> {
  const blocks: Uint8Array[] = [];
  const decoder = new Decoder((block) => blocks.push(block));
  for (let offset = 0; ;) {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(32 * PIECE_BYTES), 0, 32 * PIECE_BYTES, offset);
    offset += bytesRead;
    for (let at = 0; at === 0 || at < bytesRead; at += PIECE_BYTES) {
      try {
        decoder.push(buffer.subarray(at, Math.min(at + PIECE_BYTES, bytesRead)), bytesRead === 0);
      } catch {
        yield* blocks;
        return 'cut';
      }
      yield* blocks.splice(0);
    }
    if (bytesRead === 0) return 'whole';
  }
}
