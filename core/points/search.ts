import type { SessionEvent } from '../agents/session';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { escapePattern, oneLine } from '../platform/text';
import { openCatalog } from './catalog';
import { addressOf, listPointIds, parseEvents, streamEventFiles } from './events';
import { streamPoints, type Point } from './log';
import { damagedPoint } from './manifest';
import { phrasePattern, piecesOf } from './phrase';
import { rowsWithWords } from './words';

export interface SearchQuery {
  text: string;
  limit?: number;
  offset?: number;
  /** Ids of the Points whose history to search. By default, every Point. */
  from?: string[];
}

export interface SearchMatch extends Pick<SessionEvent, 'role' | 'type' | 'at'> {
  address: string;
  point: string;
  /** The first match in the event with some text around it, on one line. */
  text: string;
}

export interface SearchResult {
  matches: SearchMatch[];
  /** Whether a higher offset would find more. */
  more: boolean;
  /** What is wrong with each Point that could not be searched. */
  damaged: string[];
}

export const SEARCH_LIMIT = 50;
const MAX_QUERY_LENGTH = 1000;
const CONTEXT = 80;

/** The events that hold the phrase `text`, newest first. Reading stops once the page is full. */
export async function searchPoints(repo: Repo, query: SearchQuery): Promise<SearchResult> {
  const { text, limit = SEARCH_LIMIT, offset = 0, from } = query;
  if (text.trim() === '' || text.length > MAX_QUERY_LENGTH) {
    throw new CairnError('invalid-argument', 'The text to search for must have 1 to 1,000 characters.');
  }
  const wanted = phrasePattern(text);
  const isPromising = couldHold(text);
  const result: SearchResult = { matches: [], more: false, damaged: [] };
  const seen = new Set<string>();

  for await (const [point, file] of candidates(repo, text, from)) {
    if (file?.content && !isPromising(file.content.toString())) continue;
    const events = parseEvents(file);
    if (typeof events === 'string') {
      result.damaged.push(damagedPoint(point, events).message);
      continue;
    }
    for (const [index, event] of [...events.entries()].reverse()) {
      const found = excerpt(event.text, wanted) ?? excerpt(event.tool?.command ?? '', wanted);
      // Two clones can each have saved the same event.
      if (found === undefined || seen.has(event.id + found)) continue;
      if (seen.add(event.id + found).size <= offset) continue;
      if (result.matches.length === limit) return { ...result, more: true };
      const { role, type, at } = event;
      result.matches.push({ address: addressOf(point, index), text: found, point, role, type, at });
    }
  }
  return result;
}

/** The events of the Points that may hold the phrase, newest first. A page is often full long before the last. */
async function* candidates(repo: Repo, phrase: string, from: string[] | undefined) {
  const catalog = await openCatalog(repo);
  const rows = await rowsWithWords(repo, catalog, [phrase], 1);
  const reached = from && new Set(await listPointIds(repo, from));
  for (let [start, size] = [0, 500]; start < rows.length; start += size, size *= 4) {
    const ids = rows.slice(start, start + size).map(({ row }) => catalog.idOf(row));
    yield* streamEventFiles(
      repo,
      ids.filter((id) => reached?.has(id) !== false),
    );
  }
}

/** Only a file that spells each word of the phrase, or that has escapes which could, is worth parsing. */
function couldHold(phrase: string): (file: string) => boolean {
  const words = [...new Set(piecesOf(phrase).filter((piece) => piece.trim() !== ''))]
    .sort((a, b) => b.length - a.length)
    .map((word) => new RegExp(`${escapePattern(JSON.stringify(word).slice(1, -1))}|\\\\[u/]`, 'iu'));
  return (file) => words.every((word) => word.test(file));
}

const TITLE_LIMIT = 10;

/** `searchPoints`, and the newest Points whose titles match. A title that only repeats a match is left out. */
export async function searchWithTitles(repo: Repo, text: string): Promise<SearchResult & { titled: Point[] }> {
  const result = await searchPoints(repo, { text });
  const wanted = phrasePattern(text);
  const named: Point[] = [];
  for await (const point of streamPoints(repo)) {
    if (point.manifest && point.title.search(wanted) >= 0) named.push(point);
    if (named.length > SEARCH_LIMIT + TITLE_LIMIT) break;
  }
  const matched = new Set(result.matches.map(({ point }) => point));
  const quoted = new Set(named.filter(({ id }) => matched.has(id)).map(({ title }) => title));
  return { ...result, titled: named.filter(({ title }) => !quoted.has(title)).slice(0, TITLE_LIMIT) };
}

function excerpt(text: string, wanted: RegExp): string | undefined {
  wanted.lastIndex = 0;
  const match = wanted.exec(text);
  if (!match) return undefined;
  const [start, end] = [Math.max(0, match.index - CONTEXT), match.index + match[0].length + CONTEXT];
  const part = text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  return `${start > 0 ? '…' : ''}${oneLine(part)}${end < text.length ? '…' : ''}`;
}
