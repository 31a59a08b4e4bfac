import type { Checkpoint } from '../checkpoints/model';
import { readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { logPoints, readPointFile } from '../points/log';
import { branchRef, DEFAULT_BRANCH } from '../points/refs';
import { appendPoint } from '../points/store';
import { redact } from '../redaction/redact';
import type { SavepointDocument } from './format/document';
import { SAVEPOINT_FILE } from './format/fields';
import { MAX_FILE_BYTES } from './format/read';
import { TEXTS, tidy, type Handoff } from './input';
import { recallId, recallName } from './recall';
import { CAPTURED_AT, CHECKPOINT } from './write/fields';

const FOLDER = 'savepoint';

/** Where a `savepoint` Point holds the file. */
export const SAVEPOINT_IN_POINT = `${FOLDER}/${SAVEPOINT_FILE}`;

export interface SavepointRecord {
  handoff: Handoff;
  checkpoint: Checkpoint;
  text: string;
  details: Record<string, string>;
  /** The text that this save overwrites, if no Point holds it yet. */
  replaced: string | undefined;
}

/** Records a Savepoint as a Point on `master`, and returns its id. */
export async function recordSavepoint(repo: Repo, record: SavepointRecord): Promise<string> {
  const { handoff, checkpoint, text, details, replaced } = record;
  const summary = (['goal', 'currentState', 'nextAction'] as const).map(
    (name) => `${TEXTS[name].label}: ${handoff[name]}`,
  );
  const point = await appendPoint(repo, {
    kind: 'savepoint',
    title: handoff.goal || 'Savepoint',
    git: { head: checkpoint.head, branch: checkpoint.branch, checkpoint: checkpoint.id },
    events: [
      {
        id: `handoff-${checkpoint.id}`,
        at: checkpoint.createdAt,
        role: 'system',
        type: 'handoff',
        text: summary.join('\n'),
      },
    ],
    files: {
      [SAVEPOINT_IN_POINT]: text,
      ...Object.fromEntries(Object.entries(details).map(([path, detail]) => [`${FOLDER}/${path}`, detail])),
      ...(replaced !== undefined && { [`${FOLDER}/replaced.md`]: redact(replaced).text }),
    },
  });
  return point.id;
}

/** A file cannot cite the Point that holds it, so the Point is found by the Checkpoint that both cite. */
export async function findRecord(
  repo: Repo,
  document: SavepointDocument,
): Promise<{ point: string; unedited: boolean } | undefined> {
  const checkpoint = recallId(document, CHECKPOINT);
  if (checkpoint === undefined) return undefined;
  // Most often the newest Point holds this very text, which one Git process can tell.
  const tip = branchRef(DEFAULT_BRANCH);
  const [newest, file] = await readObjects(repo, [tip, `${tip}:${SAVEPOINT_IN_POINT}`], MAX_FILE_BYTES);
  if (newest && file?.content?.toString() === document.text) return { point: newest.id, unedited: true };

  const capturedAt = Date.parse(recallName(document, CAPTURED_AT) ?? '');
  for (let skip = 0, limit = 16; ; skip += limit, limit *= 8) {
    const points = await logPoints(repo, { skip, limit });
    const point = points.find(({ kind, manifest }) => kind === 'savepoint' && manifest?.git.checkpoint === checkpoint);
    if (point) {
      const stored = (await readPointFile(repo, point.id, SAVEPOINT_IN_POINT)) ?? '';
      // An editor that changes line endings or trailing spaces has not edited anything.
      return { point: point.id, unedited: tidy(stored) === tidy(document.text) };
    }
    if (points.length < limit || points.every(({ createdAt }) => Date.parse(createdAt) < capturedAt)) return undefined;
  }
}
