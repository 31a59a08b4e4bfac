import type { Session } from '../agents/session';
import { firstFew, plural, quotePath, someOf } from '../platform/text';
import type { MilestoneMode } from './mode';

/** Where a gate found its cause. Lines count from 1. */
export interface Place {
  path: string;
  line?: number;
  detail?: string;
}

export interface Blocker {
  code: string;
  message: string;
  /** What to do. */
  hint: string;
  paths: string[];
  places: Place[];
}

export interface Validation {
  command: string;
  folder: string;
  exitCode: number;
}

export interface MilestoneStatus {
  ready: boolean;
  mode: MilestoneMode;
  /** What the commit would hold. */
  paths: string[];
  blockers: Blocker[];
  /** What was not checked, and what is left out of the commit. */
  notes: string[];
  /** Each test command's latest observed result on exactly these files. */
  validation: Validation[];
  /** Whose turn was judged. */
  session: Pick<Session, 'agent' | 'id'> | null;
  /** Names the content that was judged. */
  tree: string | null;
}

const LISTED = 20;

export const listPaths = (paths: string[]): string => someOf(paths.map(quotePath), LISTED);

export function describeBlocker({ code, message, hint, places }: Blocker): string[] {
  const lines = places.map(
    ({ path, line, detail }) => `${quotePath(path)}${line ? `:${line}` : ''}${detail ? ` (${detail})` : ''}`,
  );
  return [`${code}: ${message}`, ...firstFew(lines, LISTED).map((line) => `    ${line}`), `  ${hint}`];
}

export function summarizeStatus({ ready, paths, blockers }: Pick<MilestoneStatus, 'ready' | 'paths' | 'blockers'>) {
  const codes = [...new Set(blockers.map(({ code }) => code))];
  return ready ? `ready (${plural(paths.length, 'file')})` : `not ready (${codes.join(', ')})`;
}
