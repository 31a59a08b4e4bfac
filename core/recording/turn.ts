import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Session } from '../agents/session';
import { createCheckpoint } from '../checkpoints/create';
import type { Fingerprint } from '../checkpoints/model';
import { statePath, type Repo } from '../git/repo';
import { modifiedAt, readState, writeState } from '../platform/files';
import { shortHash } from '../platform/hash';
import { withLock } from '../platform/lock';
import { listSpans } from './under-way';

/** The files at one moment of a turn. */
export interface Capture {
  checkpoint: string;
  fingerprint: Fingerprint;
  head: string | null;
  branch: string | null;
}

/** A Session's latest turn in this worktree. It lasts until a person's next prompt in that Session. */
export interface Turn {
  session: Pick<Session, 'agent' | 'id' | 'path'>;
  startedAt: number;
  /** Tells the same prompt, reported twice, from a new one. The prompt itself is not kept. */
  prompt: string;
  /** The prompt said not to commit. */
  optedOut: boolean;
  /** Undefined when no Checkpoint could be taken. */
  baseline?: Capture;
  /** Up to here, its changes are in a Point. A turn can stop several times. */
  recorded?: Capture;
  /** Names the milestone policy that it began under. Undefined when milestones were off. */
  policy?: string;
  /** Set once its milestone has been offered. */
  offered?: { at: number; blocked: boolean };
  /** Set while it is stopped. */
  stoppedAt?: number;
}

/** What the hooks keep about a Session between events. */
export interface HookState {
  turn?: Turn;
  /** The turn as it would be if the last prompt was misjudged, until the next stop tells. */
  otherwise?: { turn: Turn; continues: boolean };
  /** When the agent can first have gone on from its last stop, by its own clock. */
  releasedAt?: number;
  /** The Points to brief from with the next prompt. Not their text, which `forget` would miss here. */
  pending?: string[];
}

/** How many Sessions keep their state. The rest lose it in batches, so that few hooks pay for that. */
export const KEPT_STATES = 500;
const PRUNED_TOGETHER = 100;
const DAY_MS = 24 * 60 * 60_000;

// By id alone: which agent a Session belongs to is not certain until its transcript exists.
const stateFile = (repo: Repo, id: string) => statePath(repo, 'turns', `${shortHash(id)}.json`);

/** Lets `action` change a Session's state, one event at a time. What it changed is kept even if it then fails. */
export function withHookState<T>(repo: Repo, id: string, action: (state: HookState) => Promise<T>): Promise<T> {
  const path = stateFile(repo, id);
  return withLock(`${path}.lock`, async () => {
    const known = await readState<HookState>(path);
    const state = known ?? {};
    const before = JSON.stringify(state);
    try {
      return await action(state);
    } finally {
      if (JSON.stringify(state) !== before) {
        await writeState(path, state);
        if (!known) await pruneStates(statePath(repo, 'turns'));
      }
    }
  });
}

/** A Session that comes back without its state only begins a new turn, as its next prompt would anyway. */
async function pruneStates(folder: string): Promise<void> {
  const paths = (await readdir(folder)).filter((name) => name.endsWith('.json')).map((name) => join(folder, name));
  if (paths.length < KEPT_STATES + PRUNED_TOGETHER) return;
  const newestFirst = paths.map((path) => ({ path, at: modifiedAt(path) ?? 0 })).sort((a, b) => b.at - a.at);
  for (const { path, at } of newestFirst.slice(KEPT_STATES)) {
    // One long turn can outlast hundreds of Sessions that it starts itself.
    const turn = Date.now() - at < DAY_MS ? (await readState<HookState>(path))?.turn : undefined;
    if (!turn || turn.stoppedAt !== undefined) await rm(path, { force: true });
  }
}

/** A Session's latest turn, or without an id this worktree's. */
export async function latestTurn(repo: Repo, id?: string): Promise<Turn | undefined> {
  const session = id ?? (await listSpans(repo)).at(-1)?.id;
  return session === undefined ? undefined : (await readState<HookState>(stateFile(repo, session)))?.turn;
}

/** `onAutomatic` gets the Checkpoint's id, unless the files are as in one that was made and described for another purpose. */
export async function captureFiles(
  repo: Repo,
  description: string,
  onAutomatic?: (id: string) => void,
): Promise<Capture> {
  const { checkpoint, fingerprint, scan } = await createCheckpoint(repo, { kind: 'auto', description });
  if (checkpoint.kind === 'auto') onAutomatic?.(checkpoint.id);
  return { checkpoint: checkpoint.id, fingerprint, head: scan.head ?? null, branch: scan.branch ?? null };
}

export const saysNotToCommit = (prompt: string): boolean => /\bdo(\s+not|n['’‘ʼ]t)\s+commit|不要提交/iu.test(prompt);
