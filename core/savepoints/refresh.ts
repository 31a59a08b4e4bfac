import { shellOf } from '../agents/profiles';
import { recordTranscriptRuns } from '../evidence/transcript';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { quotePath } from '../platform/text';
import { redact } from '../redaction/redact';
import { blockerText, markerCodes, typedBlockerValue } from './blocker-field';
import { bringSavepoint, savepointFor } from './choose';
import { afterUndoing } from './draft';
import { readLiveSession } from './drafting/live-session';
import { isFrameLine } from './format/damaged-marker';
import type { SavepointDocument } from './format/document';
import { asksNothing, SAVEPOINT_FILE } from './format/fields';
import { parseSavepoint } from './format/parse';
import { HANDOFF_PARTS, TEXTS } from './input';
import { dropEdit, findMissing, followEdit, mentionsOf, renamedTo } from './inspected-files';
import { applyEdits, lineEndingOf } from './lint/fixes';
import { isStray, markerLines, NEEDS_REVIEW, withoutMarker } from './lint/marker-repair';
import { readWithMarker, recallFields, recallName, recallPath } from './recall';
import { stillDrafted } from './record';
import { carryOut, withSaveLock, type SavedSavepoint, type SaveOptions } from './save';
import { CAPTURED_AT, listValue, REQUEST } from './write/fields';
import { addedByHand, type Earlier } from './write/merge';
import { ACTIVE_COMMANDS, stillOpen } from './write/readiness';
import { readExisting, resolveOutput } from './write/target';
import { carryOver } from './write/validation';

export interface RefreshOptions extends Pick<SaveOptions, 'assertNoActiveCommands' | 'role'> {
  /** Takes the files to inspect first that are missing out of the list. Without it, renamed ones are followed. */
  dropMissing?: boolean | undefined;
}

/** Saves the file again with a fresh snapshot, and rewrites only what Cairn wrote. Results hold only for unchanged files. */
export async function refreshSavepoint(
  repo: Repo,
  file: string | undefined,
  options: RefreshOptions = {},
): Promise<SavedSavepoint> {
  const path = resolveOutput(repo, file);
  return withSaveLock(repo, async () => {
    const { heldBy, otherBranch } = await savepointFor(repo, path);
    if (heldBy !== undefined) await takeFileBack(repo, path, heldBy);
    const onDisk = await readWithMarker(path);
    const existing = await readExisting(repo, path);
    const saved = existing?.saved;
    const { document, warnings } = await mendFileList(repo, onDisk, options.dropMissing === true);
    const recalled = { ...recallFields(document), drafted: stillDrafted(onDisk, saved) };
    const { live } = await readLiveSession(repo, {});
    const savedAt = Date.parse(recallName(document, CAPTURED_AT) ?? '');
    const handoff = live ? afterUndoing(repo, recalled, live, savedAt) : recalled;
    if (live) await recordTranscriptRuns(repo, shellOf(live.session), live.actions);
    const asserted = !markerCodes(saved ?? document).includes(ACTIVE_COMMANDS);
    const redrafted = HANDOFF_PARTS.filter((name) => handoff[name] !== recalled[name]).flatMap((name) =>
      name === 'goal' ? [TEXTS.goal.label, REQUEST] : TEXTS[name].label,
    );
    const earlier = { ...earlierText(document, saved), redrafted };
    const result = await carryOut(repo, {
      path,
      existing,
      handoff,
      redactions: 0,
      noActiveCommands: options.assertNoActiveCommands ?? asserted,
      earlier,
      blockers: stillOpen(blockerText(document, earlier.typedBlocker)),
      role: options.role,
      choice: { chosen: live },
      claim: (sameFiles, observed) => (sameFiles ? handoff.validation : carryOver(handoff.validation, observed)),
    });
    if (otherBranch !== undefined) warnings.push(`Its text was written for the Git branch ${otherBranch}.`);
    if (editedMarkerLines(document, saved).length > 0)
      warnings.push('The marker was written afresh. What was typed in it stands above it.');
    if (!saved) {
      warnings.push(
        'No Point here holds this Savepoint as it was saved, so edits to its snapshot and validation could not all be told. The new Point keeps the earlier text as savepoint/replaced.md.',
      );
    }
    return { ...result, redactions: redact(document.text).count, warnings: [...warnings, ...result.warnings] };
  });
}

/** The reasons that a person added to the marker's `BLOCKERS`. */
function typedCodes(document: SavepointDocument, saved: SavepointDocument | undefined): string[] {
  const known = saved && [...markerCodes(saved), NEEDS_REVIEW];
  return markerCodes(document).filter((code) => known?.includes(code) === false && !asksNothing(code));
}

const editedMarkerLines = (document: SavepointDocument, saved: SavepointDocument | undefined): string[] => {
  const written = saved && markerLines(saved).map(({ text }) => text);
  return markerLines(document)
    .filter((line) => written?.includes(line.text.trim()) === false && !isStray(line) && !isFrameLine(line.text))
    .map(({ text }) => text.trim())
    .filter((text) => !text.startsWith('BLOCKERS:'));
};

/** What a fresh snapshot is merged into. */
export function earlierText(document: SavepointDocument, saved: SavepointDocument | undefined): Earlier {
  const edits = listValue(editedMarkerLines(document, saved));
  const text = [withoutMarker(document), ...(edits ? [addedByHand('the marker', edits)] : [])].join('\n\n');
  const body = parseSavepoint(text);
  // The body also shows a blocker that was typed inside the marker.
  const typed = typedBlockerValue({ ...body, marker: document.marker }, saved);
  const typedBlocker = typed + listValue(typedCodes(document, saved));
  return { document: body, saved, typedBlocker, lineEnding: lineEndingOf(document) };
}

async function mendFileList(repo: Repo, original: SavepointDocument, drop: boolean) {
  const required = original.filesToInspect.map(({ path }) => recallPath(original, path));
  const { missingFiles, renamedFiles } = await findMissing(repo, required, original);
  const warnings: string[] = [];
  let document = original;
  for (const path of missingFiles) {
    const [mention] = mentionsOf(document, [path]);
    const to = drop ? undefined : renamedTo(renamedFiles, path);
    if (!mention || (!drop && to === undefined)) continue;
    const edit = to === undefined ? dropEdit(document, mention) : followEdit(document, mention, to);
    document = parseSavepoint(applyEdits(document.text, [edit]));
    warnings.push(
      to === undefined
        ? `Dropped ${quotePath(path)} from the files to inspect first.`
        : `Followed ${quotePath(path)} to ${quotePath(to)} in the files to inspect first.`,
    );
  }
  return { document, warnings };
}

/** The file holds another Git branch's handoff, which gives way only if its Point has every word of it. */
async function takeFileBack(repo: Repo, path: string, point: string): Promise<void> {
  if (!(await readExisting(repo, path))?.recorded) {
    throw new CairnError('savepoint-exists', `${SAVEPOINT_FILE} is of another Git branch, and was edited by hand.`, {
      hint: 'Check that branch out and refresh it there first, so that the edits are kept.',
    });
  }
  await bringSavepoint(repo, point);
}
