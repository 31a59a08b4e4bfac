import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempFolder } from '../environment';

export const jsonLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Writes text, or records as JSON Lines, and returns the path. */
export function writeTranscript(name: string, content: string | unknown[], folder = tempFolder('transcripts')) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : jsonLines(content));
  return path;
}

/** Replaces a file by a Zstandard frame of its bytes, in blocks that are stored as they are, and returns the new path. */
export function packTranscript(path: string, blockBytes = 100_000) {
  const bytes = readFileSync(path);
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58])];
  for (let at = 0; at < bytes.length; at += blockBytes) {
    const [header, block] = [Buffer.alloc(3), bytes.subarray(at, at + blockBytes)];
    header.writeUIntLE(block.length * 8 + Number(at + blockBytes >= bytes.length), 0, 3);
    parts.push(header, block);
  }
  writeFileSync(`${path}.zst`, Buffer.concat(parts));
  rmSync(path);
  return `${path}.zst`;
}
