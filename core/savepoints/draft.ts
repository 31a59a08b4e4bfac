import type { Repo } from '../git/repo';
import type { SessionChoice } from '../recording/choose';
import { redact } from '../redaction/redact';
import { readLiveSession } from './drafting/live-session';
import { draftFrom, type SessionDraft } from './drafting/quotes';
import type { ValidationStatus } from './format/validation';
import { cleanInput, type Handoff } from './input';
import { defaultSavepointPath } from './location';
import { observedNow } from './observed';
import { recallHandoff, recallId } from './recall';
import { FINGERPRINT } from './write/fields';
import { listChanges, type Change } from './write/snapshot';
import { readExisting } from './write/target';
import { carryOver, resolveValidation, type Check } from './write/validation';

/** What is known before anyone is asked. Nothing in it is a guess. */
export interface SavepointDraft {
  /** Where a save would write. */
  path: string;
  branch: string | undefined;
  /**
   * What the Savepoint that is there now says; it can be given to `saveSavepoint` as input.
   * Its validation keeps results only if the files are unchanged.
   */
  previous: Handoff | undefined;
  /** What the live Session gives, and what it shows to be running. */
  session: (SessionDraft & { agent: string; running: string[] }) | undefined;
  changes: Change[];
  /** What Cairn saw run on the files as they are. A save picks it up by itself. */
  observed: Check[];
  /** The status that those runs alone would give. */
  observedStatus: ValidationStatus;
  /** Why replacing the existing file needs `force`, as in "was edited by hand". Undefined if it does not. */
  needsForce: string | undefined;
}

export async function draftSavepoint(repo: Repo, choice: Omit<SessionChoice, 'newest'> = {}): Promise<SavepointDraft> {
  const path = defaultSavepointPath(repo);
  const [existing, { live }] = await Promise.all([readExisting(repo, path), readLiveSession(repo, choice)]);
  const { scan, fingerprint, observed } = await observedNow(repo, live);
  const document = existing?.document?.marker && existing.document;
  const previous = document && recallHandoff(document);
  if (previous && recallId(document, FINGERPRINT) !== fingerprint) {
    previous.validation = carryOver(previous.validation, observed);
  }
  return {
    path,
    branch: scan.branch,
    previous,
    session: live && {
      ...draftFrom(repo, live, observed),
      agent: live.session.agent,
      running: live.running.map((command) => redact(command).text),
    },
    changes: listChanges(scan, []),
    observed,
    observedStatus: resolveValidation(cleanInput({}).handoff.validation, observed).status,
    needsForce: existing?.needsForce,
  };
}
