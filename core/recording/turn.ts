import { createCheckpoint } from '../checkpoints/create';
import { lastScanAt } from '../checkpoints/private-index';
import type { Repo } from '../git/repo';
import { modifiedAt } from '../platform/files';
import { shortHash } from '../platform/hash';
import type { State } from '../state/declarations';
import { stateFile, stateKeys } from '../state/store';
import { listSpans } from './under-way';

export type HookState = State<'hookState'>;
export type Turn = NonNullable<HookState['turn']>;
export type Capture = NonNullable<Turn['baseline']>;

/** How many Sessions keep their state. The rest lose it in batches, so that few hooks pay for that. */
export const KEPT_STATES = 500;
const PRUNED_TOGETHER = 100;
const DAY_MS = 24 * 60 * 60_000;

// By id alone: which agent a Session belongs to is not certain until its transcript exists.
const fileOf = (repo: Repo, id: string) => stateFile(repo, 'hookState', shortHash(id));

/** Lets `action` change a Session's state, one event at a time. What it changed is kept even if it then fails. */
export function withHookState<T>(repo: Repo, id: string, action: (state: HookState) => Promise<T>): Promise<T> {
  const file = fileOf(repo, id);
  return file.locked(async () => {
    const known = file.read();
    const state = known ?? {};
    const before = JSON.stringify(state);
    try {
      return await action(state);
    } finally {
      if (JSON.stringify(state) !== before) {
        await file.write(state);
        if (!known) await pruneStates(repo);
      }
    }
  });
}

/** A Session that comes back without its state only begins a new turn, as its next prompt would anyway. */
async function pruneStates(repo: Repo): Promise<void> {
  const keys = stateKeys(repo, 'hookState');
  if (keys.length < KEPT_STATES + PRUNED_TOGETHER) return;
  const files = keys.map((key) => stateFile(repo, 'hookState', key));
  const newestFirst = files.map((file) => ({ file, at: modifiedAt(file.path) ?? 0 })).sort((a, b) => b.at - a.at);
  for (const { file, at } of newestFirst.slice(KEPT_STATES)) {
    // One long turn can outlast hundreds of Sessions that it starts itself.
    const turn = Date.now() - at < DAY_MS ? file.glance()?.turn : undefined;
    if (!turn || turn.stoppedAt !== undefined) await file.writeUnlessNewer(undefined);
  }
}

/** A Session's latest turn, or without an id this worktree's. */
export function latestTurn(repo: Repo, id?: string): Turn | undefined {
  const session = id ?? listSpans(repo).at(-1)?.id;
  return session === undefined ? undefined : fileOf(repo, session).glance()?.turn;
}

/** `onAutomatic` gets the Checkpoint's id, unless the files are as in one that was made and described for another purpose. */
export async function captureFiles(
  repo: Repo,
  description: string,
  onAutomatic?: (id: string) => void,
): Promise<Capture> {
  const { checkpoint, fingerprint, scan, skipped, excludes } = await createCheckpoint(repo, {
    kind: 'auto',
    description,
  });
  if (checkpoint.kind === 'auto') onAutomatic?.(checkpoint.id);
  return {
    checkpoint: checkpoint.id,
    fingerprint,
    head: scan.head ?? null,
    branch: scan.branch ?? null,
    number: checkpoint.number,
    skipped,
    excludes,
    at: lastScanAt(repo),
  };
}

export const saysNotToCommit = (prompt: string): boolean => /\bdo(\s+not|n['’‘ʼ]t)\s+commit|不要提交/iu.test(prompt);
