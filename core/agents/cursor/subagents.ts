import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { modifiedAt } from '../../platform/files';
import { listFolder, readHead } from '../files';
import { parseRecord, type JsonRecord } from '../json';
import { queryOf, tasksOf } from './parser';
import { projectOf, transcriptsOf } from './projects';

// Nothing links a subagent's transcript to its parent's, but that its first prompt is the text of a call there.

export const firstQuery = (records: JsonRecord[]): string | undefined =>
  records.map(queryOf).find((query) => query !== undefined);

/** A file that cannot be read is reported where it is opened as a Session. */
const openingOf = (path: string) =>
  readHead(path, (record) => queryOf(record) !== undefined).then(firstQuery, () => undefined);

export const isNested = (path: string): boolean => basename(dirname(path)) === 'subagents';

/** The files that may be this Session's subagents, oldest first, each with its first prompt. */
export async function candidatesFor(path: string, since: number): Promise<{ path: string; prompt?: string }[]> {
  const project = projectOf(path);
  const nested = (await listFolder(join(dirname(path), 'subagents'))).filter((each) => each.endsWith('.jsonl'));
  // The editor nests them, and the CLI writes each as a Session beside its parent.
  const files = nested.length > 0 || project === undefined ? nested : await transcriptsOf(project);
  const recent = files
    .map((each) => ({ path: each, at: modifiedAt(each) ?? 0 }))
    .filter((each) => each.path !== path && each.at >= since)
    .sort((a, b) => a.at - b.at);
  const found = [];
  for (const each of recent) found.push({ path: each.path, prompt: await openingOf(each.path) });
  return found;
}

/** Those of one project's transcripts that are Sessions of their own. */
export async function withoutSubagents(paths: string[]): Promise<string[]> {
  const asked = new Set<string | undefined>();
  for (const path of paths.length > 1 ? paths : []) {
    const bytes = await readFile(path).catch(() => Buffer.alloc(0));
    for (let at = bytes.indexOf('"prompt"'); at >= 0;) {
      const end = bytes.indexOf(10, at) + 1 || bytes.length;
      for (const task of tasksOf(parseRecord(bytes.subarray(bytes.lastIndexOf(10, at) + 1, end)) ?? {}))
        asked.add(task);
      at = bytes.indexOf('"prompt"', end);
    }
  }
  const own = [];
  for (const path of paths) if (asked.size === 0 || !asked.has(await openingOf(path))) own.push(path);
  return own;
}
