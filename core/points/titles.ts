import type { Repo } from '../git/repo';
import { hasCode } from '../platform/errors';
import { oneLine } from '../platform/text';
import { readPoints } from './log';
import { resolvePoint } from './names';

const NAMED_BY_ID = /\b(?:turn|Point) ([0-9a-f]{8})\b/g;

/**
 * Cairn's own words, with the title of each turn or Point that they name by id. Only ids are stored, as in a safety
 * Checkpoint's description, since a title quotes a prompt that may yet be forgotten.
 */
export async function withTitles(repo: Repo, words: string): Promise<string> {
  const titles = new Map<string, string>();
  for (const [, id = ''] of words.matchAll(NAMED_BY_ID)) {
    try {
      const [point] = await readPoints(repo, [await resolvePoint(repo, id)]);
      if (point?.title) titles.set(id, `"${oneLine(point.title, 60)}"`);
    } catch (error) {
      if (!hasCode(error, 'unknown-point')) throw error;
    }
  }
  return words.replace(NAMED_BY_ID, (name, id: string) => titles.get(id) ?? name);
}
