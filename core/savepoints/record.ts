import type { Session } from '../agents/session';
import type { Checkpoint } from '../checkpoints/model';
import { readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { hasCode, toCairnError } from '../platform/errors';
import { currentPointBranch, followsGitBranch } from '../points/current';
import { logPoints, readPointFile, readPoints } from '../points/log';
import { branchRef, DEFAULT_BRANCH } from '../points/refs';
import { appendPoint, type PointDraft } from '../points/store';
import { currentBranch } from '../recording/binding';
import { chooseSession, otherBranchWarnings, type ChosenSession, type SessionChoice } from '../recording/choose';
import { saveSession } from '../recording/save-session';
import { redact } from '../redaction/redact';
import { markers } from '../state/store';
import type { SavepointDocument } from './format/document';
import { CHECKPOINT, SAVEPOINT_FILE } from './format/fields';
import { parseSavepoint } from './format/parse';
import { MAX_FILE_BYTES } from './format/read';
import { handoffEventText, titleOfGoal } from './handoff-event';
import { DRAFTABLE, mapParts, tidy, type Drafted, type Handoff } from './input';
import { recallFields, recallId, recallName } from './recall';
import { CAPTURED_AT } from './write/fields';

const FOLDER = 'savepoint';

/** Where a `savepoint` Point holds the file. */
export const SAVEPOINT_IN_POINT = `${FOLDER}/${SAVEPOINT_FILE}`;
export const REPLACED_IN_POINT = `${FOLDER}/replaced.md`;

export interface SavepointRecord {
  handoff: Handoff;
  checkpoint: Checkpoint;
  text: string;
  details: Record<string, string>;
  /** The text that this save overwrites, if no Point holds it yet. */
  replaced: string | undefined;
}

export interface RecordedSavepoint {
  point: string;
  /** Null when the Session is detached. */
  branch: string | null;
  /** The Session whose new events the Point holds. */
  session: (Pick<Session, 'agent' | 'id'> & Pick<ChosenSession, 'foundBy'> & { events: number }) | null;
  warnings: string[];
}

/**
 * Records a Savepoint as the next Point of the calling or newest Session, or by itself on the current Point branch.
 * A handoff matters most when things are going wrong, so a transcript that cannot be read is only a warning.
 */
export async function recordSavepoint(
  repo: Repo,
  record: SavepointRecord,
  choice: Omit<SessionChoice, 'newest'> & { chosen?: ChosenSession | undefined } = {},
): Promise<RecordedSavepoint> {
  const replaced = (await wasForgotten(repo, record.replaced)) ? undefined : record.replaced;
  const { events, ...point } = draftPoint({ ...record, replaced });
  const warnings: string[] = [];
  let chosen: ChosenSession | undefined;
  try {
    chosen = choice.chosen ?? (await chooseSession(repo, { ...choice, newest: true }));
    warnings.push(...otherBranchWarnings(chosen));
    // Its conversation must not go out with this branch.
    if (chosen?.otherBranch !== undefined && followsGitBranch(repo)) chosen = undefined;
    if (chosen) {
      const { agent, id } = chosen.session;
      const saved = await saveSession(repo, chosen.session, { ...point, extraEvents: events });
      warnings.push(...saved.warnings);
      const session = { agent, id, foundBy: chosen.foundBy, events: saved.events - events.length };
      if (saved.id !== null) return { point: saved.id, branch: saved.branch, session, warnings };
    }
  } catch (error) {
    if (hasCode(error, 'ambiguous-session', 'read-only', 'disk-full')) throw error;
    warnings.push(`The Savepoint is recorded without its Session. ${toCairnError(error).message}`);
  }
  const branch = (chosen && (await currentBranch(repo, chosen.session))) ?? (await currentPointBranch(repo));
  return { point: (await appendPoint(repo, { ...point, events, branch })).id, branch, session: null, warnings };
}

/** A Savepoint that `forget` took out of its Point looks edited, and keeping it as such would bring the text back. */
async function wasForgotten(repo: Repo, text: string | undefined): Promise<boolean> {
  const record = text === undefined ? undefined : await findRecord(repo, parseSavepoint(text));
  return record !== undefined && (await readPointFile(repo, record.point, SAVEPOINT_IN_POINT)) === undefined;
}

function draftPoint(record: SavepointRecord) {
  const { handoff, checkpoint, text, details, replaced } = record;
  return {
    kind: 'savepoint',
    title: titleOfGoal(handoff.goal) || 'Savepoint',
    git: { head: checkpoint.head, branch: checkpoint.branch, checkpoint: checkpoint.id },
    events: [
      {
        id: `handoff-${checkpoint.id}`,
        at: checkpoint.createdAt,
        role: 'system',
        type: 'handoff',
        text: handoffEventText(handoff),
      },
    ],
    files: {
      [SAVEPOINT_IN_POINT]: text,
      ...Object.fromEntries(Object.entries(details).map(([path, detail]) => [`${FOLDER}/${path}`, detail])),
      ...(replaced !== undefined && { [REPLACED_IN_POINT]: redact(replaced).text }),
    },
  } satisfies PointDraft;
}

/** A drafted part that someone has since rewritten in the file is theirs, and no longer a quotation. */
export function stillDrafted(document: SavepointDocument, asSaved: SavepointDocument | undefined): Drafted {
  const now = recallFields(document);
  const saved = asSaved ? recallFields(asSaved) : now;
  return mapParts(DRAFTABLE, (name) => (String(saved[name]) === String(now[name]) ? now.drafted[name] : undefined));
}

/** A file cannot cite the Point that holds it, so the Point is found by the Checkpoint that both cite. */
export async function findRecord(
  repo: Repo,
  document: SavepointDocument,
): Promise<{ point: string; unedited: boolean; saved: SavepointDocument } | undefined> {
  const checkpoint = recallId(document, CHECKPOINT);
  if (checkpoint === undefined) return undefined;
  // Most often the newest Point holds this very text, which one Git process can tell.
  const tip = branchRef(DEFAULT_BRANCH);
  const [newest, file] = await readObjects(repo, [tip, `${tip}:${SAVEPOINT_IN_POINT}`], MAX_FILE_BYTES);
  if (newest && file?.content?.toString() === document.text)
    return { point: newest.id, unedited: true, saved: document };

  const capturedAt = Date.parse(recallName(document, CAPTURED_AT) ?? '');
  for (let skip = 0, limit = 16; ; skip += limit, limit *= 8) {
    const points = await logPoints(repo, { skip, limit });
    const point = points.find(({ kind, manifest }) => kind === 'savepoint' && manifest?.git.checkpoint === checkpoint);
    if (point) {
      const stored = (await readPointFile(repo, point.id, SAVEPOINT_IN_POINT)) ?? '';
      // An editor that changes line endings or trailing spaces has not edited anything.
      return { point: point.id, unedited: tidy(stored) === tidy(document.text), saved: parseSavepoint(stored) };
    }
    if (points.length < limit || points.every(({ createdAt }) => Date.parse(createdAt) < capturedAt)) return undefined;
  }
}

/** Who stands behind the word "observed" in a Savepoint that matches its Point. */
export type Witness = { here: true } | { here: false; author: string };

export const recordSavedHere = (repo: Repo, point: string): Promise<void> => markers(repo, 'savedHere').add(point);

export async function witnessOf(repo: Repo, point: string): Promise<Witness> {
  if (markers(repo, 'savedHere').has(point)) return { here: true };
  return { here: false, author: (await readPoints(repo, [point]))[0]?.author ?? '' };
}
