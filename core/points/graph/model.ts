import type { NoteKind } from '../../agents/session';
import type { CommitLink } from '../links';
import type { Point } from '../log';
import type { GraphNode } from './layout';

/** As much of a Point as its row shows. */
export interface GraphPoint extends GraphNode, Pick<Point, 'kind' | 'title' | 'author' | 'createdAt'> {
  agent?: string;
  /** `<agent>/<id>` */
  session?: string;
  /** The branch that it was saved for. */
  branch?: string | null;
  /** How many files it changed, where that is known. */
  files?: number;
  link?: CommitLink;
  /** As in "partly undone", where its changes are gone. */
  undone?: string;
}

export interface BranchLabel {
  /** A remote branch's name starts with its remote. */
  name: string;
  tip: string;
  remote?: string;
}

export interface GraphHistory {
  /** Newest first, and never a parent before its child. */
  points: GraphPoint[];
  /** The default branch, then the other local ones, then the remote ones. */
  branches: BranchLabel[];
}

export const KIND_NAMES: Record<GraphPoint['kind'], string> = {
  turn: 'Turn',
  stash: 'Stash',
  savepoint: 'Savepoint',
  commit: 'Commit',
  join: 'Join',
  link: 'Link',
  note: 'Note',
  damaged: 'Unreadable Point',
};

export const NOTE_NAMES: Record<NoteKind, string> = {
  rule: 'Rule',
  decision: 'Decision',
  'dead-end': 'Dead end',
  correction: 'Correction',
};

/** Codicons. */
export const NOTE_ICONS: Record<NoteKind, string> = {
  rule: 'law',
  decision: 'lightbulb',
  'dead-end': 'circle-slash',
  correction: 'note',
};
