import { basename } from 'node:path/posix';
import MiniSearch from 'minisearch';
import { toRepoPath, type Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { escapePattern, MB } from '../platform/text';
import { openCatalog, TAGS } from '../points/catalog';
import { listPointIds, parseEvents, streamEventFiles, streamEvents, withEvents } from '../points/events';
import type { PointWithEvents } from '../points/events';
import { readPoints, streamThese } from '../points/log';
import { changedPaths } from '../points/manifest';
import { rowsWithWords } from '../points/words';
import { ONLY_IF_NEEDED } from './fit';
import { addPoint, type Outline, type Stage } from './outline';
import { threadReader, type Thread } from './reading';
import { isTiedTo, type StandingNote } from './standing-notes';
import { searchWords } from './terms';

/** What all Points hold on one subject. */
export interface Found {
  /** Newest first. */
  points: PointWithEvents[];
  threads: Thread[];
  notes: StandingNote[];
  /** How much a text of a stage has to do with it. */
  focus: (stage: Stage, text: string) => number;
}

/** A turn or a note, as it is searched. */
interface Document {
  id: string;
  request: string;
  answer: string;
  /** One a line. */
  files: string;
}

/** A file or a topic. */
interface Subject {
  /** A Point on it holds at least `least` of these, or changed `path`. */
  words: string[];
  least: number;
  path?: string;
  /** Rules out most Points by their bytes. */
  mayBeIn(text: string): boolean;
  isIn(text: string): boolean;
  add(document: Document): void;
  /** The relevance of each document that is on it, by its id. */
  rank(): Map<string, number>;
}

const MAX_LENGTH = 1000;
const MOST_TURNS = 100;
/** Of the Points that may be on a subject, those with most of its words are read, and of equals the newest. */
const MOST_SEARCHED = 1000;
const MOST_CHARACTERS = 60 * MB;

function fileSubject(path: string): Subject {
  const name = escapePattern(basename(path));
  // By its name alone, or by a path that ends as this one does. Another folder's `index.js` is not it.
  const endings = path.split('/').map((_, at, parts) => parts.slice(at).map(escapePattern).join('[\\\\/]'));
  const mention = new RegExp(
    `(?:(?<![\\w./\\\\-])(?:${endings.join('|')})|[\\\\/]${endings[0] ?? ''}${path.includes('/') ? '' : '(?<!\\w.+)'})(?![\\w-]|\\.\\w)`,
    'iu',
  );
  const isChanged = (file: string) => `/${file.replaceAll('\\', '/')}/`.includes(`/${path}/`);
  const scores = new Map<string, number>();
  const bytes = new RegExp(name, 'iu');
  return {
    words: [basename(path)],
    least: 1,
    path,
    mayBeIn: (text) => bytes.test(text),
    isIn: (text) => mention.test(text) || isChanged(text),
    add({ id, request, answer, files }) {
      const score =
        3 * Number(files.split('\n').some(isChanged)) +
        2 * Number(mention.test(request)) +
        Number(mention.test(answer));
      if (score > 0) scores.set(id, score);
    },
    rank: () => scores,
  };
}

/** Enough to take "limits", "limiting" and "limiter" for one. Longer words also match by their start. */
const stemOf = (word: string) =>
  word.length > 3
    ? word.replace(/(?<=...)(?:ing|ers?|ed|ies|ied|es|(?<!s)s|e|y)$/, '').replace(/(\p{L})\1$/u, '$1')
    : word;
const MATCHES_START = 5;

function topicSubject(topic: string): Subject {
  const stems = [...new Set(searchWords(topic).map(stemOf))];
  const stemFor = (word: string) => {
    const own = stemOf(word);
    return stems.find((stem) => stem === own || (stem.length >= MATCHES_START && own.startsWith(stem)));
  };
  // Two words name one thing, where more are a description, of which any half may do.
  const least = stems.length < 3 ? stems.length : Math.floor(stems.length / 2) + Number(stems.length < 5);
  // Only the topic's own words are indexed, so memory does not grow with the history.
  const index = new MiniSearch<Document>({
    fields: ['request', 'answer', 'files'],
    tokenize: searchWords,
    processTerm: stemFor,
  });
  return {
    words: stems,
    least,
    mayBeIn(text) {
      const lower = text.toLowerCase();
      return stems.filter((stem) => lower.includes(stem)).length >= least;
    },
    isIn: (text) => new Set(searchWords(text).flatMap((word) => stemFor(word) ?? [])).size >= Math.ceil(least / 2),
    add: (document) => index.add(document),
    rank() {
      const results = index.search(topic, { boost: { request: 2 } });
      const most = results.reduce((count, { queryTerms }) => Math.max(count, queryTerms.length), 0);
      const close = results.filter(({ queryTerms }) => queryTerms.length >= Math.max(least, most - 1));
      return new Map(close.map(({ id, score }) => [String(id), score]));
    },
  };
}

/** The path from the root, if the words are a file's or a folder's. */
function pathOf(repo: Repo, about: string): string | undefined {
  const path = about.includes('\0') ? undefined : toRepoPath(repo, about);
  if (!path) return undefined;
  const stat = lstatIfExists(`${repo.root}/${path}`);
  // A bare word is a topic, even where a folder has that name.
  return stat?.isFile() || (stat && /[\\/]/.test(about)) || /^\S*(?:[\\/]|\w\.\w{1,5}$)\S*$/.test(about)
    ? path
    : undefined;
}

const documentOf = ({ address, text, remarks, answer, edits }: Stage): Document => ({
  id: address,
  request: text,
  answer: [...remarks, answer].map((said) => said?.text ?? '').join('\n'),
  files: edits.map(({ path }) => path).join('\n'),
});

/** Finds the turns that changed or discussed a file or a topic. `tips` narrows that from all Points to their history. */
export async function findAbout(repo: Repo, about: string, notes: StandingNote[], tips?: string[]): Promise<Found> {
  if (about.length > MAX_LENGTH || searchWords(about).length === 0)
    throw new CairnError('invalid-argument', 'A subject must be a path or some words, of at most 1,000 characters.');
  const path = pathOf(repo, about.trim());
  const subject = path === undefined ? topicSubject(about) : fileSubject(path);
  const followers = await searchHistory(repo, subject, tips);
  for (const { address, text, paths } of notes)
    subject.add({ id: address, request: text, answer: '', files: paths.join('\n') });

  const ranked = subject.rank();
  const isNote = new Set(notes.map(({ address }) => address));
  const turns = [...ranked]
    .filter(([id]) => !isNote.has(id))
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_TURNS);
  const relevance = new Map(turns.map(([id, score]) => [id, score / (turns[0]?.[1] ?? 1)]));
  const ids = turns.map(([address]) => address.replace(/:.*/, ''));
  const points = await readTalk(
    repo,
    ids.flatMap((id) => [id, followers.get(id) ?? []].flat()),
  );
  const threads = (await threadReader(repo, points))(points);
  const stages = threads.flatMap(({ outline }) => outline);
  const replies = new Set(stages.filter((_, at) => relevance.has(stages[at - 1]?.address ?? '')));
  return {
    points: points.filter(({ id }) => ids.includes(id)),
    threads,
    notes: notes.filter(
      (note) =>
        ranked.has(note.address) || relevance.has(note.target ?? '') || (path !== undefined && isTiedTo(note, [path])),
    ),
    focus(stage, text) {
      const own = relevance.get(stage.address);
      // Only a refusal needs the next words, so they get next to no weight of their own.
      if (own === undefined) return replies.has(stage) && stage.text.includes(text) ? ONLY_IF_NEEDED : 0;
      if (subject.isIn(text)) return own;
      const isOnIt = subject.isIn(stage.text) || stage.edits.some((edit) => subject.isIn(edit.path));
      return isOnIt || stage.text.startsWith(text) ? own / 4 : 0;
    },
  };
}

/** Gives the subject each turn that may be on it. Returns the Point that follows each of theirs in its Session. */
async function searchHistory(repo: Repo, subject: Subject, tips: string[] | undefined): Promise<Map<string, string>> {
  const catalog = await openCatalog(repo);
  const said = await rowsWithWords(repo, catalog, subject.words, subject.least);
  const changed = subject.path === undefined ? [] : catalog.rowsWith([TAGS.path(subject.path)]);
  const reached = tips && new Set(await listPointIds(repo, tips));
  const rows = [...new Set([...changed, ...said.sort((a, b) => b.count - a.count).map(({ row }) => row)])]
    .filter((row) => reached?.has(catalog.idOf(row)) !== false)
    .slice(0, MOST_SEARCHED)
    .sort((a, b) => b - a);
  const [followers, newer, wanted] = [new Map<string, string>(), new Map<number, number>(), new Set(rows)];
  for (const row of catalog.rows) {
    const follower = newer.get(catalog.sessionOf(row));
    if (follower !== undefined && wanted.has(row)) followers.set(catalog.idOf(row), catalog.idOf(follower));
    newer.set(catalog.sessionOf(row), row);
  }

  const ids = rows.map(catalog.idOf);
  const files = streamEventFiles(repo, ids);
  try {
    for await (const point of streamThese(repo, ids)) {
      const [, file] = (await files.next()).value as [string, Parameters<typeof parseEvents>[0]];
      const paths = changedPaths(point.manifest);
      if (point.kind === 'note' || !subject.mayBeIn(`${paths.join(' ')} ${file?.content?.toString() ?? ''}`)) continue;
      const events = parseEvents(file);
      if (typeof events === 'string' || !point.manifest) continue;
      const outline: Outline = [];
      addPoint(outline, { ...point, events });
      for (const stage of outline) if (stage.kind !== 'handoff') subject.add(documentOf(stage));
    }
  } finally {
    await files.return(undefined);
  }
  return followers;
}

/** The first of these Points that memory allows, newest first. */
async function readTalk(repo: Repo, ids: string[]): Promise<PointWithEvents[]> {
  const listed = ids.length > 0 ? await readPoints(repo, [...new Set(ids)]) : [];
  const points: PointWithEvents[] = [];
  let left = MOST_CHARACTERS;
  for await (const file of streamEvents(
    repo,
    listed.map(({ id }) => id),
  )) {
    points.push(withEvents(listed[points.length] as PointWithEvents, file));
    for (const { text } of file.events) left -= text.length;
    if (left <= 0) break;
  }
  return points.sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
}
