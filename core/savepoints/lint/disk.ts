import { realpath } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { hasCode, isMissing, toCairnError } from '../../platform/errors';
import { isNetworkPath } from '../../platform/paths';
import { findSecrets } from '../../redaction/redact';
import { markerValue, type SavepointDocument } from '../format/document';
import { locate, splitLines } from '../format/lines';
import { namesSavepointFile } from '../format/marker';
import { readLimitedText } from '../format/read';

export type DetailFact =
  { state: 'missing' | 'outside' } | { state: 'unreadable'; cause: string } | { state: 'read'; secretLines: number[] };

/** All that the rules need from the disk, gathered beforehand so that linting itself never waits. */
export interface DiskFacts {
  /** What `SAVEPOINT_PATH` leads to. */
  markerPath?: 'this-file' | 'another-file' | 'missing';
  /** By cited path. */
  details: Record<string, DetailFact>;
}

export async function readDiskFacts(file: string, document: SavepointDocument): Promise<DiskFacts> {
  const details: DiskFacts['details'] = {};
  for (const path of new Set(document.details.map((detail) => detail.path))) {
    details[path] = await readDetail(dirname(file), path);
  }
  return { markerPath: await followMarkerPath(file, markerValue(document, 'SAVEPOINT_PATH') ?? ''), details };
}

async function followMarkerPath(file: string, named: string): Promise<DiskFacts['markerPath']> {
  if (!namesSavepointFile(named)) return undefined;
  if (named === file) return 'this-file';
  if (isNetworkPath(named)) return 'another-file';
  try {
    return (await realpath(named)) === (await realpath(file)) ? 'this-file' : 'another-file';
  } catch (error) {
    const unreachable = hasCode(error, 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE');
    if (isMissing(error) || unreachable) return 'missing';
    throw error;
  }
}

async function readDetail(folder: string, path: string): Promise<DetailFact> {
  if (leavesDetailsFolder(path)) return { state: 'outside' };
  try {
    const real = await realpath(join(folder, path));
    if (!real.startsWith(join(await realpath(folder), 'details') + sep)) return { state: 'outside' };
    const text = await readLimitedText(real);
    const lines = splitLines(text);
    return { state: 'read', secretLines: findSecrets(text).map(({ start }) => locate(lines, start).line) };
  } catch (error) {
    return isMissing(error) ? { state: 'missing' } : { state: 'unreadable', cause: toCairnError(error).message };
  }
}

/** Changes when an edit calls for reading the disk again. */
export const diskInputs = (document: SavepointDocument): string =>
  JSON.stringify([markerValue(document, 'SAVEPOINT_PATH'), document.details.map(({ path }) => path)]);

export const leavesDetailsFolder = (path: string): boolean => path.split(/[/\\]/).includes('..');
