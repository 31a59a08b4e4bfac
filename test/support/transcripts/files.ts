import { mkdirSync, writeFileSync } from 'node:fs';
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
