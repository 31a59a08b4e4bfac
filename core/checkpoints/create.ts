import { randomBytes } from 'node:crypto';
import { treeOf, withObjectReader } from '../git/objects';
import type { Repo } from '../git/repo';
import { oneLine } from '../platform/text';
import { stateFile } from '../state/store';
import { setCaption } from './captions';
import { isOwnFingerprint, writeFingerprint } from './fingerprint';
import { readLedger, writeLedger } from './ledger';
import { checkpointRef, type Checkpoint, type CheckpointKind, type Fingerprint, type Skipped } from './model';
import type { Scan } from './scan';
import { spaceLimit } from './settings';
import { snapshotDigest, takeSnapshot, type Snapshot } from './snapshot';
import { listCheckpoints, readCheckpoint, withCheckpointLock, writeCheckpoint, type StateExtras } from './store';

type RequestedKind = Exclude<CheckpointKind, 'safety'>;

export interface CreatedCheckpoint<Kind extends RequestedKind = RequestedKind> {
  checkpoint: Checkpoint;
  /** False when an automatic Checkpoint found nothing new, and `checkpoint` is the newest one. */
  stored: boolean;
  scan: Scan;
  skipped: Skipped[];
  excludes: string | undefined;
  /** Drift, evidence and turns compare fingerprints, so the kinds that they cite keep one. */
  fingerprint: Kind extends 'auto' | 'savepoint' ? Fingerprint : undefined;
}

const DESCRIPTIONS: Record<CheckpointKind, string> = {
  manual: 'Checkpoint',
  auto: 'Automatic Checkpoint',
  savepoint: 'Savepoint',
  safety: 'Before a restore',
};

/** Retention costs more than a Checkpoint, so it runs only after this many, or when they may have filled their room. */
const PRUNE_AFTER = 20;

/** Stores the working tree, untracked files, index and HEAD, and disturbs none of them. */
export function createCheckpoint<Kind extends RequestedKind>(
  repo: Repo,
  { kind, description }: { kind: Kind; description?: string },
): Promise<CreatedCheckpoint<Kind>> {
  const create = async () => {
    const [snapshot, newest] = await Promise.all([
      takeSnapshot(repo),
      kind === 'auto' ? newestCheckpoint(repo) : undefined,
    ]);
    let kept: StateExtras['fingerprint'];
    if (kind !== 'manual')
      kept = (await isOwnFingerprint(repo, snapshot)) ? { stamps: [] } : await writeFingerprint(repo, snapshot);
    const stored = newest?.digest !== snapshotDigest(snapshot);
    // A Savepoint's goal can be a quoted prompt.
    const caption = kind === 'savepoint' && description ? await asTitle(description) : '';
    const { tree, ...checkpoint } = stored
      ? await storeSnapshot(repo, snapshot, { kind, description: caption ? undefined : description, fingerprint: kept })
      : { ...newest, tree: await treeOf(repo, newest.id) };
    if (caption) {
      checkpoint.description = caption;
      await setCaption(repo, checkpoint.id, { text: caption });
    }
    if (stored) await retainIfDue(repo);
    const fingerprint = (kept && { tree, ...kept }) as CreatedCheckpoint<Kind>['fingerprint'];
    const skipped = snapshot.skipped.map(({ path, reason }) => ({ path, reason }));
    return { checkpoint, stored, scan: snapshot.scan, skipped, excludes: snapshot.excludes, fingerprint };
  };
  return withCheckpointLock(repo, () => withObjectReader(repo, create));
}

async function newestCheckpoint(repo: Repo): Promise<Checkpoint | undefined> {
  const ledger = await readLedger(repo);
  // Listing reads every Checkpoint, so it is only for when the last one was deleted.
  return (
    ledger &&
    ((await readCheckpoint(repo, checkpointRef(ledger.worktree, ledger.last))) ??
      (await listCheckpoints(repo, { limit: 1 }))[0])
  );
}

/** Makes a snapshot the worktree's next Checkpoint. The caller holds the lock, and took the snapshot under it. */
export async function storeSnapshot(
  repo: Repo,
  snapshot: Snapshot,
  { kind, description, ...extras }: { kind: CheckpointKind; description?: string } & StateExtras,
): Promise<Checkpoint & { tree: string }> {
  const { scan, raw, referenced, deleted } = snapshot;
  const bytes = raw.reduce((sum, { size }) => sum + size, 0);
  const known = await readLedger(repo);
  const ledger = {
    worktree: known?.worktree ?? randomBytes(8).toString('hex'),
    last: (known?.last ?? 0) + 1,
    unpruned: { count: (known?.unpruned?.count ?? 0) + 1, bytes: (known?.unpruned?.bytes ?? 0) + bytes },
  };
  const [title] = await Promise.all([description && asTitle(description), writeLedger(repo, ledger)]);
  const summary = {
    number: ledger.last,
    kind,
    description: title || DESCRIPTIONS[kind],
    createdAt: new Date().toISOString(),
    head: scan.head ?? null,
    branch: scan.branch ?? null,
    changed: raw.length + referenced.length + deleted.length,
    bytes,
    digest: snapshotDigest(snapshot),
  };
  return writeCheckpoint(repo, checkpointRef(ledger.worktree, ledger.last), summary, snapshot, extras);
}

async function asTitle(description: string): Promise<string> {
  const { redact } = await import('../redaction/redact');
  return oneLine(redact(description).text, 200);
}

/** The caller holds the lock. */
export async function retainIfDue(repo: Repo): Promise<void> {
  const { count = 0, bytes = 0 } = stateFile(repo, 'ledger').glance()?.unpruned ?? {};
  const capped = 'cairn.maxcheckpoints' in repo.config;
  if (!capped && count < PRUNE_AFTER && bytes <= spaceLimit(repo).slack) return;
  const { applyRetention } = await import('./retention');
  await applyRetention(repo);
}
