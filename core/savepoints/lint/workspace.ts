import { dirname } from 'node:path';
import { CairnError } from '../../platform/errors';
import { fieldValue, type SavepointDocument } from '../format/document';
import type { SavepointReport } from '../report';
import { verifySavepoint } from '../verify';
import { CHECKPOINT, FINGERPRINT } from '../write/fields';

/** How the repository compares with a Savepoint, or the reason why that is not known. */
export type WorkspaceFacts = { report: SavepointReport } | { unchecked: string };

export async function checkWorkspace(file: string, document: SavepointDocument): Promise<WorkspaceFacts> {
  try {
    const report = await verifySavepoint(file, document);
    return report.root === null ? { unchecked: `${dirname(file)} is not in a Git repository.` } : { report };
  } catch (error) {
    if (!(error instanceof CairnError)) throw error;
    return { unchecked: `${error.message} ${error.hint ?? ''}`.trimEnd() };
  }
}

/** Changes when an edit calls for comparing again, because the text now speaks of another state. */
export const workspaceInputs = (document: SavepointDocument): string =>
  JSON.stringify([fieldValue(document, FINGERPRINT), fieldValue(document, CHECKPOINT)]);
