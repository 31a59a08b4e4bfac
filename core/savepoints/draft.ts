import type { Repo } from '../git/repo';
import { filesNow } from './fingerprint';
import type { ValidationStatus } from './format/validation';
import { cleanInput, type Handoff } from './input';
import { defaultSavepointPath } from './location';
import { observedChecks } from './observed';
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
  changes: Change[];
  /** What `cairn run` saw on the files as they are. A save picks it up by itself. */
  observed: Check[];
  /** The status that those runs alone would give. */
  observedStatus: ValidationStatus;
  /** Why replacing the existing file needs `force`, as in "was edited by hand". Undefined if it does not. */
  needsForce: string | undefined;
}

export async function draftSavepoint(repo: Repo): Promise<SavepointDraft> {
  const path = defaultSavepointPath(repo);
  const [{ scan, fingerprint }, existing] = await Promise.all([filesNow(repo), readExisting(repo, path)]);
  const observed = await observedChecks(repo, [fingerprint]);
  const document = existing?.document?.marker && existing.document;
  const previous = document && recallHandoff(document);
  if (previous && recallId(document, FINGERPRINT) !== fingerprint) {
    previous.validation = carryOver(previous.validation, observed);
  }
  return {
    path,
    branch: scan.branch,
    previous,
    changes: listChanges(scan, []),
    observed,
    observedStatus: resolveValidation(cleanInput({}).handoff.validation, observed).status,
    needsForce: existing?.needsForce,
  };
}
