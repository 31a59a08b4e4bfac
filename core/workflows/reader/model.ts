import type { NoteKind, SessionEvent } from '../../agents/session';
import type { Note } from '../../briefing/annotations';
import type { ChangeKind } from '../../git/diff';
import type { CommitLink } from '../../points/links';
import type { Point } from '../../points/log';

export interface ReaderEvent extends Pick<SessionEvent, 'at' | 'role' | 'type' | 'target'> {
  line: number;
  /** Only the start of a long text. */
  text: string;
  /** How many characters follow `text`. */
  rest: number;
  /** A model wrote it as Markdown. What a person typed is not: their `__init__` is no emphasis. */
  markdown: boolean;
  /** Only on a note. */
  noteKind?: NoteKind;
}

export interface EventRow {
  kind: 'event';
  event: ReaderEvent;
  /** The row before it is the same speaker's. */
  continues: boolean;
}

/** A call with its result. Either may be in another Point, or may never have happened. */
export interface ToolRow {
  kind: 'tool';
  name: string;
  action: 'run' | 'edit' | 'read' | 'other';
  /** The command, the paths or the arguments, on one line. */
  subject: string;
  /** What came back, in a few words. */
  outcome: string;
  exitCode?: number;
  /** It failed or was refused. */
  failed: boolean;
  call?: ReaderEvent;
  result?: ReaderEvent;
  continues: boolean;
}

/** Stands for all of a subagent's events, which have pages of their own. */
export interface SubagentRow {
  kind: 'subagent';
  subagent: string;
  task: string;
  lines: number[];
  continues: boolean;
}

export type Row = EventRow | ToolRow | SubagentRow;

export interface PageQuery {
  /** By default, the Session's own events. */
  subagent?: string;
  /** By default, the first. */
  page?: number;
  /** Asks instead for the page that holds this line. */
  event?: number;
}

export interface ReaderPage {
  index: number;
  /** How many pages there are. */
  count: number;
  rows: Row[];
}

export interface ChangedFile {
  path: string;
  change: ChangeKind;
  /** Lines, where they were counted. */
  added: number;
  removed: number;
  /** False when a side was pruned or never fetched. */
  available: boolean;
}

export interface ReaderCommit {
  id: string;
  /** Undefined when this repository does not have the commit. */
  details?: { subject: string; author: string };
}

export interface ReaderHandoff {
  line: number;
  parts: { label: string; text: string }[];
}

export interface AcceptedTurn extends Pick<Point, 'id' | 'title'> {
  agent?: string;
  /** How many files it changed. */
  files: number;
}

export interface ReaderPoint extends Pick<Point, 'id' | 'kind' | 'title' | 'author' | 'createdAt'> {
  agent?: string;
  branch?: string;
  /** Why its events cannot be read. */
  damage?: string;
  /** Its title was forgotten. */
  forgotten: boolean;
  events: number;
  /** Its models and tokens, in words. Empty where the agent recorded none. */
  usage: string;
  /** Oldest first, and only for a stash that has no prompt of its own to show. */
  accepts: AcceptedTurn[];
  files: ChangedFile[];
  /** How many more files changed than `files` lists. */
  moreFiles: number;
  /** Paths that only its edit calls tell of, and that `files` lacks. */
  written: string[];
  /** Another Session was at work, so some changes may be its own. */
  concurrent: boolean;
  /** Its Checkpoint, or a side of a changed file, was pruned or never fetched. */
  filesMissing: boolean;
  commit?: ReaderCommit;
  handoff?: ReaderHandoff;
  page: ReaderPage;
}

/** What later Points say about this one. Events are given by line. */
export interface Hindsight {
  notes: (Note & { line: number })[];
  rewound: number[];
  /** What has become of its changes, if they are gone. */
  undone?: string;
  link?: CommitLink;
  /** Its Session's models and tokens up to and with it, in words, where they are more than its own. */
  sessionUsage?: string;
}
