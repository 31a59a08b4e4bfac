// Each type starts with `reader.`, which is how the host routes it.

import type { Hindsight, PageQuery, ReaderPage, ReaderPoint } from '../../core/workflows/reader/model';

export interface RenderedPage extends ReaderPage {
  /** Each message's Markdown as HTML, by line, and not sanitised. One that cost too much to format has none. */
  html: Record<number, string>;
}

export type Question =
  | { about: 'point'; point: string; event?: number }
  | ({ about: 'page'; point: string } & PageQuery)
  | { about: 'text'; point: string; event: number }
  | { about: 'hindsight'; point: string };

export interface Answers {
  point: ReaderPoint & { page: RenderedPage };
  page: RenderedPage;
  text: string;
  hindsight: Hindsight;
}

export type Action =
  | { type: 'reader.copyAddress'; point: string; event: number }
  | { type: 'reader.showEvent'; point: string; event?: number }
  /** Without a path, every file. */
  | { type: 'reader.openChanges'; point: string; path?: string }
  | { type: 'reader.openCommit'; commit: string }
  | { type: 'reader.openSavepoint'; point: string }
  | { type: 'reader.openLink'; url: string };

export type FromReader = Action | { type: 'reader.ask'; request: number; question: Question };

export type ToReader = { type: 'reader.answer'; request: number } & (
  { answer: Answers[keyof Answers] } | { failure: string }
);
