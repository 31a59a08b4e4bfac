import { randomBytes } from 'node:crypto';
import { statePath, type Repo } from '../git/repo';
import { writeState } from '../platform/files';
import { withLock } from '../platform/lock';
import { oneLine } from '../platform/text';
import { redact } from '../redaction/redact';
import { writeFingerprint } from './fingerprint';
import { checkpointRef, ledgerPath, listCheckpoints, readLedger } from './list';
import type { Checkpoint, CheckpointKind, Fingerprint, Skipped } from './model';
import type { Scan } from './scan';
import { snapshotDigest, takeSnapshot } from './snapshot';
import { writeCheckpoint } from './store';

export interface CheckpointRequest<Kind extends CheckpointKind = CheckpointKind> {
  kind: Kind;
  description?: string;
  /** Further files to store as raw bytes, though Git ignores them or calls them unmodified. */
  alsoRaw?: string[];
}

export interface CreatedCheckpoint<Kind extends CheckpointKind = CheckpointKind> {
  checkpoint: Checkpoint;
  /** False when an automatic Checkpoint found nothing new, and `checkpoint` is the newest one. */
  stored: boolean;
  scan: Scan;
  skipped: Skipped[];
  /** Drift, evidence and turns compare fingerprints, so the kinds that they cite keep one. */
  fingerprint: Kind extends 'auto' | 'savepoint' ? Fingerprint : undefined;
}

const DESCRIPTIONS: Record<CheckpointKind, string> = {
  manual: 'Checkpoint',
  auto: 'Automatic Checkpoint',
  savepoint: 'Savepoint',
  safety: 'Before a restore',
};

/** Stores the working tree, untracked files, index and HEAD, and disturbs none of them. */
export function createCheckpoint<Kind extends CheckpointKind>(
  repo: Repo,
  request: CheckpointRequest<Kind>,
): Promise<CreatedCheckpoint<Kind>> {
  const { kind } = request;
  // Under one lock, a higher number is always a later moment.
  return withLock(statePath(repo, 'checkpoints.lock'), async () => {
    const [snapshot, known, [newest]] = await Promise.all([
      takeSnapshot(repo, request.alsoRaw),
      readLedger(repo),
      kind === 'auto' ? listCheckpoints(repo, { limit: 1 }) : [],
    ]);
    const fingerprint = kind === 'auto' || kind === 'savepoint' ? await writeFingerprint(repo, snapshot) : undefined;
    const { scan, raw, referenced, deleted } = snapshot;
    const skipped = snapshot.skipped.map(({ path, reason }) => ({ path, reason }));
    const result = { scan, skipped, fingerprint: fingerprint as CreatedCheckpoint<Kind>['fingerprint'] };
    const digest = snapshotDigest(snapshot);
    if (newest?.digest === digest) return { ...result, checkpoint: newest, stored: false };

    const ledger = { worktree: known?.worktree ?? randomBytes(8).toString('hex'), last: (known?.last ?? 0) + 1 };
    await writeState(ledgerPath(repo), ledger);
    const summary = {
      number: ledger.last,
      kind,
      description: oneLine(redact(request.description ?? '').text, 200) || DESCRIPTIONS[kind],
      createdAt: new Date().toISOString(),
      head: scan.head ?? null,
      branch: scan.branch ?? null,
      changed: raw.length + referenced.length + deleted.length,
      bytes: raw.reduce((sum, { size }) => sum + size, 0),
      digest,
    };
    const checkpoint = await writeCheckpoint(repo, checkpointRef(ledger, ledger.last), summary, snapshot, fingerprint);
    return { ...result, checkpoint, stored: true };
  });
}
