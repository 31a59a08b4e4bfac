import { dirname, join } from 'node:path';
import { CairnError } from '../../platform/errors';
import { redact } from '../../redaction/redact';
import type { Blocker } from '../format/marker';
import { parseSavepoint } from '../format/parse';
import { MAX_FILE_BYTES, readLimitedText } from '../format/read';
import { readDiskFacts, type DiskFacts } from '../lint/disk';
import { isError, lintSavepoint } from '../lint/lint';
import { CHANGES_DETAIL } from '../location';
import { citeDetails } from './escape';
import { mergeBody, type Earlier } from './merge';
import { renderBody, renderMarkers, type SavepointContent } from './render';
import { renderChanges } from './render-snapshot';
import { BLANK_SNAPSHOT } from './snapshot';

export interface Composition {
  text: string;
  /** Each cited detail file, redacted, by its path from the Savepoint. */
  details: Record<string, string>;
  blockers: Blocker[];
  redactions: number;
  /** The labels of the fields from which text that was typed by hand has moved to a field of its own. */
  moved: string[];
}

/** Renders a Savepoint and lints it. It never says ready unless the linter agrees. */
export async function composeSavepoint(content: SavepointContent, earlier?: Earlier): Promise<Composition> {
  const bodyWith = (blockers: Blocker[], isThere: (path: string) => boolean): { text: string; moved: string[] } => {
    const text = citeDetails(renderBody({ ...content, blockers, typedBlocker: earlier?.typedBlocker }), isThere);
    return earlier ? mergeBody(earlier, text) : { text, moved: [] };
  };
  const disk = await readCitedDetails(content.path, bodyWith(content.blockers, () => true).text);
  const details: Record<string, string> = {};
  for (const [path, fact] of Object.entries(disk.details)) {
    if (fact.state === 'read') details[path] = redact(await readLimitedText(join(dirname(content.path), path))).text;
  }
  const changes = renderChanges(content.snapshot);
  if (changes !== undefined) {
    details[CHANGES_DETAIL] = redact(changes).text;
    disk.details[CHANGES_DETAIL] = { state: 'read', secretLines: [] };
  }

  const render = (blockers: Blocker[]): Composition => {
    const { text, moved } = bodyWith(blockers, (path) => path in details);
    // Again on the whole, since a branch, a path or a commit's subject can hold a secret too.
    const body = redact(text);
    const markers = renderMarkers({ ...content, blockers }, parseSavepoint(body.text).details.length > 0);
    return {
      text: `${body.text}\n\n${markers}`.replaceAll('\n', earlier?.lineEnding ?? '\n'),
      details,
      blockers,
      moved,
      redactions: content.redactions + body.count,
    };
  };
  const draft = render(content.blockers);
  refuseOversized(draft.text);
  const faults = lintSavepoint(parseSavepoint(draft.text), { path: content.path, disk })
    .filter(isError)
    .map(({ code, message }) => ({
      code: code.endsWith('secret') ? 'redaction-check-failed' : 'savepoint-validation-failed',
      message,
    }));
  return faults.length === 0 ? draft : render([...content.blockers, ...faults]);
}

/** Refuses text that cannot fit whatever the repository adds to it, so that no Checkpoint is taken in vain. */
export function checkSize(content: Omit<SavepointContent, 'snapshot' | 'blockers'>): void {
  refuseOversized(renderBody({ ...content, snapshot: BLANK_SNAPSHOT, blockers: [] }));
}

function refuseOversized(text: string): void {
  if (Buffer.byteLength(text) <= MAX_FILE_BYTES) return;
  throw new CairnError('savepoint-too-large', 'The Savepoint would be larger than the limit of 2 MB.', {
    hint: 'Shorten the input, and point to long logs by their path.',
  });
}

async function readCitedDetails(path: string, body: string): Promise<DiskFacts> {
  const document = parseSavepoint(body);
  const cited = document.details.filter((detail) => detail.path !== CHANGES_DETAIL);
  return readDiskFacts(path, { ...document, details: cited });
}
