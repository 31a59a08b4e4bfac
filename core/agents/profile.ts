import type { JsonRecord } from './json';
import type { Agent, Session, SessionEvent } from './session';

/** What a read found besides events. */
export interface Tally {
  /** Records that were damaged or past a limit. */
  unreadable: number;
  /** Where the first of them starts, in the file that holds it. */
  firstUnreadable?: number;
  /** Records of a kind that the adapter does not know, by kind. */
  unknown: Record<string, number>;
  /**
   * The read began at the start, as there was no position or it no longer fitted the file.
   * Set before any event that may have been read before is yielded. The caller drops those by id.
   */
  restarted: boolean;
}

/** Where to look for a worktree's Sessions. */
export interface Scope {
  root: string;
  /** Further folders of VS Code's `workspaceStorage`, which only the editor knows. */
  workspaceStorage?: string[];
}

/** One agent's transcripts. `Position` is JSON that goes into a Point, so it holds no text of the conversation and no path. */
export interface Adapter<Position = unknown> {
  agent: Agent;
  /** Whether a file is this agent's, by the top-level structure of its first records. */
  recognizes(head: JsonRecord[], path: string): boolean;
  /** Undefined for a file that is no Session of its own, such as a subagent's. Reads only the start of the file. */
  describe(path: string, head: JsonRecord[]): Promise<Omit<Session, 'agent' | 'path' | 'updatedAt'> | undefined>;
  /** Transcripts that may belong to the scope. The caller confirms each by its recorded folder. */
  locate(scope: Scope): Promise<string[]>;
  /** Yields the events after `position`, a batch at a time, and returns where to read on. `position` is untrusted. */
  read(session: Session, position: unknown, tally: Tally): AsyncGenerator<SessionEvent[], Position>;
}

export const newTally = (): Tally => ({ unreadable: 0, unknown: {}, restarted: false });

export function countUnknown(tally: Tally, kind: unknown): void {
  const name = typeof kind === 'string' && /^[a-z][\w./:$-]{0,60}$/i.test(kind) ? kind : 'unnamed';
  tally.unknown[name] = (Object.hasOwn(tally.unknown, name) ? (tally.unknown[name] ?? 0) : 0) + 1;
}
