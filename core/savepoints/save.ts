import { resolve } from 'node:path';
import { shellOf } from '../agents/profiles';
import { callerRole } from '../briefing/notes';
import { recordNotedHere } from '../briefing/standing-notes';
import { createCheckpoint } from '../checkpoints/create';
import type { Skipped } from '../checkpoints/model';
import { recordTranscriptRuns } from '../evidence/transcript';
import { toRepoPath, type Repo } from '../git/repo';
import type { Action } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { oneLine, plural, shortId } from '../platform/text';
import type { SessionChoice } from '../recording/choose';
import { redact } from '../redaction/redact';
import { withStateLock } from '../state/store';
import { typedBlocker } from './blocker-field';
import { fillIn, needsDraft, nothingToDraftFrom } from './draft';
import { readLiveSession } from './drafting/live-session';
import type { SavepointDocument } from './format/document';
import { isAnswer } from './format/fields';
import { blockerCodes, type Blocker } from './format/marker';
import type { ValidationStatus } from './format/validation';
import { splitGoal } from './handoff-event';
import { cleanInput, type CleanValidation, type Drafted, type Handoff, type SavepointInput } from './input';
import { findMissing, missingBlockers } from './inspected-files';
import { isPresent, ownPaths, prepareFolder } from './location';
import { handNotes } from './notes';
import { observedChecks } from './observed';
import { recallId } from './recall';
import {
  recordSavedHere,
  recordSavepoint,
  REPLACED_IN_POINT,
  SAVEPOINT_IN_POINT,
  type RecordedSavepoint,
} from './record';
import { checkSize, composeSavepoint } from './write/compose';
import { FINGERPRINT, FINGERPRINT_APART } from './write/fields';
import type { Earlier } from './write/merge';
import { authorBlockers, conflictBlockers, withRemedy } from './write/readiness';
import { describeSnapshot, type Snapshot } from './write/snapshot';
import { readExisting, resolveOutput, writeSavepoint, type Existing } from './write/target';
import { resolveValidation, type Check, type Evidence } from './write/validation';

export interface SaveOptions extends Omit<SessionChoice, 'newest'> {
  /** A path ending in SAVEPOINT.md. The default is `.savepoint/SAVEPOINT.md` at the worktree's root. */
  output?: string | undefined;
  /** Replaces a file that is tracked, edited or not Cairn's. */
  force?: boolean | undefined;
  /** The author's word that no command is still changing files. Without it, the transcript must show that. */
  assertNoActiveCommands?: boolean | undefined;
  /** Refuses input that holds a secret, instead of redacting it. */
  refuseSecrets?: boolean | undefined;
  /** Missing parts are drafted from the Session if there is one. `never` leaves them missing; `always` fails without one. */
  draft?: 'never' | 'always' | undefined;
  /** Whose its decisions are. By default a person's, unless the environment shows that an agent is calling. */
  role?: 'user' | 'assistant' | undefined;
}

export interface SavedSavepoint extends RecordedSavepoint {
  path: string;
  resumeReady: boolean;
  /** The codes in the marker. */
  blockers: string[];
  /** The same, each with its cause and next step. */
  reasons: Blocker[];
  checkpoint: string;
  redactions: number;
  /** Files that the Checkpoint does not hold. */
  skipped: Skipped[];
  validation: { status: ValidationStatus; evidence: Evidence };
  /** The parts that were quoted from the Session, and from where in it. */
  drafted: Drafted;
}

interface Plan {
  path: string;
  existing: Existing | undefined;
  handoff: Handoff;
  redactions: number;
  noActiveCommands: boolean;
  /** What the transcript shows to be running. */
  running?: string[] | undefined;
  /** The text to keep, in a refresh. */
  earlier?: Earlier;
  /** Those that were typed into that text. */
  blockers?: Blocker[];
  role: SaveOptions['role'];
  choice?: Parameters<typeof recordSavepoint>[2];
  /** The claim that stands, given whether the files are those of the existing Savepoint. */
  claim(sameFiles: boolean, observed: Check[]): CleanValidation;
}

/** Takes a Checkpoint, records the handoff as a Point, then writes the file. A failure leaves the earlier file. */
export async function saveSavepoint(
  repo: Repo,
  input: SavepointInput,
  options: SaveOptions = {},
): Promise<SavedSavepoint> {
  const path = resolveOutput(repo, options.output);
  const files = input.filesToInspectFirst?.map((file) => fromRoot(repo, file.trim()));
  const given = { ...input, filesToInspectFirst: files && [...new Set(files)] };
  const { live, unread } = await readLiveSession(repo, options);
  const drafts = options.draft !== 'never' && needsDraft(given);
  if (drafts && !live && options.draft === 'always') throw nothingToDraftFrom(unread);
  const source = drafts ? live : undefined;
  const { handoff, redactions } = cleanInput(source ? await fillIn(repo, given, source) : given);
  if (options.refuseSecrets && redactions > 0) {
    throw new CairnError(
      'redaction-check-failed',
      `The input holds ${plural(redactions, 'secret')}; nothing was saved.`,
      {
        hint: 'Take it out.',
        next: { action: 'allow-redaction' },
      },
    );
  }
  return withSaveLock(repo, async () => {
    const existing = await readExisting(repo, path);
    if (existing?.needsForce && !options.force) {
      throw new CairnError('savepoint-exists', `${path} already exists and ${existing.needsForce}.`, {
        next: [
          ...(existing.saved && !existing.recorded && options.output === undefined ? [KEEP_EDITS] : []),
          { action: 'replace' },
          { action: 'choose-output' },
        ],
      });
    }
    if (live) await recordTranscriptRuns(repo, shellOf(live.session), live.actions);
    // The newest Session need not be the author's, and so speaks only for a handoff that was drafted from it.
    const witness = source ?? (options.draft !== 'never' && live?.foundBy !== 'newest' ? live : undefined);
    // JSON Lines from any other source do not show calls.
    const seenQuiet = witness !== undefined && witness.session.agent !== 'jsonl' && witness.running.length === 0;
    const noActiveCommands = options.assertNoActiveCommands === true || seenQuiet;
    const claim = () => handoff.validation;
    const saved = await carryOut(repo, {
      path,
      existing,
      handoff,
      redactions,
      noActiveCommands,
      running: witness?.running,
      role: options.role,
      choice: { ...options, chosen: live },
      claim,
    });
    return { ...saved, warnings: [...saved.warnings, ...leftBehind(existing, saved.point)] };
  });
}

const KEEP_EDITS: Action = { action: 'refresh', lead: 'To keep the edits' };

/** A refresh records a person's notes with the file, so that it no longer counts as edited. They must not go unsaid. */
function leftBehind(existing: Existing | undefined, point: string): string[] {
  if (!existing?.document || !existing.saved || existing.point === undefined) return [];
  const typed = typedBlocker(existing.document, existing.saved) || handNotes(existing.document);
  if (!typed) return [];
  const place = existing.recorded
    ? `${shortId(existing.point)}:${SAVEPOINT_IN_POINT}`
    : `${shortId(point)}:${REPLACED_IN_POINT}`;
  return [
    `The replaced Savepoint held text typed by hand ("${oneLine(redact(typed).text, 60)}"). To read it, run \`git show ${place}\`.`,
  ];
}

export const withSaveLock = <T>(repo: Repo, action: () => Promise<T>): Promise<T> =>
  withStateLock(repo, ['savepoint'], action);

export async function carryOut(repo: Repo, plan: Plan): Promise<SavedSavepoint> {
  const { path, existing, handoff, redactions } = plan;
  checkSize({ path, handoff, redactions, validation: resolveValidation(handoff.validation, []) });
  await prepareFolder(path);
  const created = await createCheckpoint(repo, { kind: 'savepoint', description: splitGoal(handoff.goal).task });
  const snapshot = await describeSnapshot(repo, created, ownPaths(repo, path));
  const earlier = existing?.document && fingerprintIfSame(existing.document, snapshot);
  const observed = observedChecks(repo, [snapshot.fingerprint, snapshot.fingerprintApart, earlier]);
  const validation = resolveValidation(plan.claim(earlier !== undefined, observed), observed);
  const composition = await composeSavepoint(
    {
      path,
      handoff,
      snapshot,
      validation,
      redactions,
      blockers: [
        ...(plan.blockers ?? []),
        ...authorBlockers(handoff, plan.noActiveCommands, plan.running),
        ...conflictBlockers(snapshot.changes),
        ...missingBlockers(await findMissing(repo, handoff.filesToInspectFirst, existing?.document)),
        ...validation.blockers,
      ],
    },
    plan.earlier,
  );
  const replaced = existing?.recorded ? undefined : existing?.document?.text;
  const record = { handoff, checkpoint: created.checkpoint, ...composition, replaced };
  const recorded = await recordSavepoint(repo, record, plan.choice);
  await recordSavedHere(repo, recorded.point);
  if (handoff.decisions.length > 0 || handoff.failedApproaches !== '')
    await recordNotedHere(repo, plan.role ?? callerRole(), composition.text);
  await writeSavepoint(path, composition);
  return {
    path,
    resumeReady: composition.blockers.length === 0,
    blockers: blockerCodes(composition.blockers),
    reasons: composition.blockers.map(withRemedy),
    checkpoint: snapshot.checkpoint,
    ...recorded,
    warnings: [
      ...composition.moved.map((label) => `"${label}" was worked out afresh. What was typed in it stands below it.`),
      ...recorded.warnings,
    ],
    redactions: composition.redactions,
    skipped: snapshot.skipped,
    validation: { status: validation.status, evidence: validation.evidence },
    drafted: handoff.drafted,
  };
}

/** The fingerprint that an earlier Savepoint cites, if it stands for the same files. */
function fingerprintIfSame(
  document: SavepointDocument,
  { fingerprint, fingerprintApart }: Snapshot,
): string | undefined {
  const cited = recallId(document, FINGERPRINT);
  const sameApart = fingerprintApart !== undefined && recallId(document, FINGERPRINT_APART) === fingerprintApart;
  return cited === fingerprint || sameApart ? cited : undefined;
}

/** A path is relative to the current folder, as in Git. Scripts also give paths from the root. */
function fromRoot(repo: Repo, file: string): string {
  if (file === '') return file;
  if (!isPresent(repo.cwd, file) && (isPresent(repo.root, file) || !isAnswer(file))) return file;
  const path = toRepoPath(repo, file);
  return path === undefined ? resolve(repo.cwd, file) : path || '.';
}
