import { isPrompt, takeBack, type NoteKind } from '../agents/session';
import type { Repo } from '../git/repo';
import { addressOf, streamEventFiles, streamEvents } from '../points/events';
import { commitLinks, type CitingPoint, type CommitLink } from '../points/links';
import { sessionKey, streamPoints, type Point } from '../points/log';
import type { Undoing } from '../points/manifest';
import { readUndoings } from '../recording/undoings';

export interface Note {
  address: string;
  kind: NoteKind;
  author: string;
  text: string;
}

/** What later Points say about earlier events, by the events' addresses. */
export interface Annotations {
  notes: Map<string, Note[]>;
  /** The events that the user took back by rewinding the conversation. */
  rewound: Set<string>;
  /** What became of each Point's commit, by the Point's id. */
  commits: Map<string, CommitLink>;
  /** The reverts, restores and rewinds of files. */
  undoings: Undoing[];
}

/**
 * Reads every branch, since a correction holds wherever it was made.
 * To annotate one Point, pass its parents as `not`: nothing that old can speak of it.
 */
export async function readAnnotations(repo: Repo, not: string[] = []): Promise<Annotations> {
  const authors = new Map<string, string>();
  const sessions = new Map<string, string>();
  const citing: CitingPoint[] = [];
  const carrying: Point[] = [];
  for await (const point of streamPoints(repo, { not, oldestFirst: true })) {
    if (point.manifest?.git.commit) citing.push({ id: point.id, manifest: { git: point.manifest.git } });
    if (point.manifest?.undone) carrying.push(point);
    if (point.kind === 'note') authors.set(point.id, point.author);
    else if (point.manifest) sessions.set(point.id, sessionOf(point));
  }
  const [notes, rewound, commits] = await Promise.all([
    readNotes(repo, authors),
    readRewound(repo, sessions),
    commitLinks(repo, citing.reverse()),
  ]);
  return { notes, rewound, commits, undoings: readUndoings(repo, carrying) };
}

const sessionOf = (point: Point): string => sessionKey(point) ?? point.id;

async function readNotes(repo: Repo, authors: Map<string, string>): Promise<Map<string, Note[]>> {
  const notes = new Map<string, Note[]>();
  for await (const { id, events } of streamEvents(repo, [...authors.keys()])) {
    for (const [index, { type, target, text, kind = 'correction', replaces }] of events.entries()) {
      if (replaces !== undefined)
        for (const [key, each] of notes)
          notes.set(
            key,
            each.filter(({ address }) => address !== replaces),
          );
      if (type !== 'note' || target === undefined) continue;
      const note = { address: addressOf(id, index), kind, author: authors.get(id) ?? '', text };
      notes.set(target, [...(notes.get(target) ?? []), note]);
    }
  }
  return notes;
}

interface Standing {
  id: string;
  address: string;
  prompt: boolean;
}

/** `sessions` is by Point, oldest first. Only the Sessions that may hold a rewind are parsed. */
async function readRewound(repo: Repo, sessions: Map<string, string>): Promise<Set<string>> {
  const standing = new Map<string | undefined, Standing[]>();
  for await (const [point, file] of streamEventFiles(repo, [...sessions.keys()])) {
    if (file?.content?.includes('"rewind"')) standing.set(sessions.get(point), []);
  }
  const rewound = new Set<string>();
  const points = [...sessions.keys()].filter((point) => standing.has(sessions.get(point)));
  for await (const { id: point, events } of streamEvents(repo, points)) {
    const earlier = standing.get(sessions.get(point)) ?? [];
    for (const [index, event] of events.entries()) {
      if (event.type === 'rewind') for (const { address } of takeBack(earlier, event.undoes)) rewound.add(address);
      else earlier.push({ id: event.id, address: addressOf(point, index), prompt: isPrompt(event) });
    }
  }
  return rewound;
}
