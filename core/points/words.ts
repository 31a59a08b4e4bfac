import type { Repo } from '../git/repo';
import { idWords, joinWords, readCache, writeCache } from '../state/cache';
import type { Catalog } from './catalog';
import { streamEvents } from './events';

// Rules out most Points for a search. Each has a row of bits, one for every letter with its two neighbours in its
// events. A Point that has no row yet is simply read.

/** With fewer Points than this to add, reading them costs less than writing the cache again. */
const WORTH_ADDING = 200;
const MAX_WORDS = 2048;

/** Letters of the scripts that have no spaces count one by one. */
const UNSPACED = 0x2e80;
const GAP = 1;

function hashesIn(text: string, hashes = new Set<number>()): Set<number> {
  // Some letters have two capitals, such as the ohm sign and omega.
  const upper = text.toLowerCase().toUpperCase();
  for (let [at, first, second] = [0, 0, 0]; at < upper.length; at++) {
    const code = upper.charCodeAt(at);
    const isLetter = (code >= 65 && code <= 90) || (code >= 48 && code <= 57) || (code >= 0xc0 && code < 0x2000);
    // All that is no letter counts alike, since Markdown may stand between a phrase's words.
    const third = isLetter ? code : GAP;
    if (code >= UNSPACED) hashes.add(mix(code));
    if (first !== 0 && second !== GAP) hashes.add(mix((first << 20) ^ (second << 10) ^ third));
    first = second;
    second = third;
  }
  return hashes;
}

/** Markdown may stand on either side of a letter that has no case, as in Thai or Hebrew, so its neighbours are unknown. */
const CASELESS = /(?![\p{Lu}\p{Ll}\p{N}])[\u00c0-\u1fff]/u;

/** What every text that holds a phrase has. Any space in a phrase stands for any other. */
const hashesFor = (phrase: string): number[] =>
  phrase
    .replace(/\s/g, ' ')
    .split(CASELESS)
    .flatMap((part) => [...hashesIn(part)]);

/** Small enough for the engine to keep as an integer. */
const mix = (value: number) => Math.imul(value, 0x9e3779b1) >>> 8;

function bitsOf(hashes: Set<number>): Uint32Array {
  const bits = new Uint32Array(Math.min(MAX_WORDS, 2 ** Math.ceil(Math.log2(1 + hashes.size / 8))));
  for (const hash of hashes) {
    const at = (hash >>> 5) & (bits.length - 1);
    bits[at] = (bits[at] ?? 0) | (1 << (hash & 31));
  }
  return bits;
}

/** A row is the number of its words of bits, the Point's id, and the bits. One without bits could not be read. */
async function readRows(repo: Repo, catalog: Catalog): Promise<{ words: Uint32Array; starts: Map<number, number> }> {
  const idLength = repo.objectFormat === 'sha1' ? 5 : 8;
  const place = (words: Uint32Array) => {
    const byStart = new Map<number, number>();
    for (let at = 0; at < words.length; at += 1 + idLength + (words[at] ?? 0))
      byStart.set((words[at + 1] ?? 0) | 0, at);
    const starts = new Map<number, number>();
    for (const row of catalog.rows) {
      const at = byStart.get(catalog.idWord(row, 0) | 0);
      if (at !== undefined && words[at + 2] === catalog.idWord(row, 1)) starts.set(row, at);
    }
    return { words, starts };
  };
  const known = place(readCache(repo, 'words')?.words ?? new Uint32Array());
  const missing = catalog.rows.filter((row) => !known.starts.has(row));
  if (missing.length < WORTH_ADDING) return known;

  const rows: ArrayLike<number>[] = [...known.starts.values()].map((at) =>
    known.words.subarray(at, at + 1 + idLength + (known.words[at] ?? 0)),
  );
  let done = 0;
  for await (const { id, events, damage } of streamEvents(repo, missing.map(catalog.idOf))) {
    const hashes = new Set<number>();
    for (const { text, tool } of events)
      for (const each of [text, tool?.command ?? '', ...(tool?.paths ?? [])]) hashesIn(` ${each} `, hashes);
    const bits = damage === undefined ? bitsOf(hashes) : [];
    rows.push([bits.length, ...idWords(id)], bits);
    if (++done % 100 === 0 || done === missing.length) repo.onProgress?.(done, missing.length);
  }
  const words = joinWords(rows);
  await writeCache(repo, 'words', { head: null, words });
  return place(words);
}

/** The catalog's rows whose events may hold at least `least` of these words, each with how many. Newest first. */
export async function rowsWithWords(
  repo: Repo,
  catalog: Catalog,
  wanted: string[],
  least: number,
): Promise<{ row: number; count: number }[]> {
  const { words, starts } = await readRows(repo, catalog);
  const offset = repo.objectFormat === 'sha1' ? 6 : 9;
  const tests = wanted.map(hashesFor);
  const found = [];
  for (const row of catalog.rows) {
    const at = starts.get(row);
    const size = at === undefined ? 0 : (words[at] ?? 0);
    const isSet = (hash: number) =>
      ((words[(at ?? 0) + offset + ((hash >>> 5) & (size - 1))] ?? 0) & (1 << (hash & 31))) !== 0;
    let count = 0;
    for (const hashes of tests) if (size === 0 || hashes.every(isSet)) count++;
    if (count >= least) found.push({ row, count });
  }
  return found;
}
