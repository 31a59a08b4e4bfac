import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { readCheckpoint } from '../checkpoints/store';
import { repoAt, toRepoPath, type Repo } from '../git/repo';
import { withAdvice, type Action } from '../platform/actions';
import { hasCode } from '../platform/errors';
import { shortId } from '../platform/text';
import { resolvePoint } from '../points/names';
import { redact } from '../redaction/redact';
import { chooseSavepoint, savepointAt, type ChosenSavepoint } from './choose';
import { claimsReady, openQuestions, type SavepointDocument } from './format/document';
import { CHECKPOINT } from './format/fields';
import { blockerCodes } from './format/marker';
import { splitGoal } from './handoff-event';
import { validateDocument } from './inspect';
import { findMissing } from './inspected-files';
import { compareFiles, expectedDrift } from './load/compare';
import { findings, furtherBlockers, toLine, type Facts, type Finding } from './load/findings';
import { judgeValidation } from './load/standing';
import { defaultSavepointPath } from './location';
import { readWithMarker, recallHandoff, recallId } from './recall';
import { findRecord, SAVEPOINT_IN_POINT, witnessOf } from './record';
import type { SavepointReport } from './report';

export interface VerifyOptions {
  /** Where the work is to go on. Its repository is the one compared, even if the file lies elsewhere. */
  folder?: string | undefined;
  /** How the report's lines word an action. By default, for a shell. */
  sentence?: (action: Action) => string;
  /** The Point that holds the document and its details, where the file does not. */
  heldBy?: string | undefined;
}

/** Reads a Savepoint and checks it against the files. Throws if it is unreadable or has no marker. */
export const loadSavepoint = async (file: string, options?: VerifyOptions): Promise<SavepointReport> =>
  (await verifySavepoint(file, await readWithMarker(file), options)).report;

/** The same for this Git branch's handoff, or for another that was chosen. */
export async function loadChosen(
  repo: Repo,
  chosen?: ChosenSavepoint,
  options?: VerifyOptions,
): Promise<SavepointReport> {
  const { path, document, heldBy } = chosen ?? (await chooseSavepoint(repo));
  return (await verifySavepoint(path, document, { ...options, heldBy })).report;
}

/** The same for what someone named from a folder: a file, else a Point. Without a name, this Git branch's handoff. */
export async function loadNamed(
  folder: string,
  name: string | undefined,
  options?: VerifyOptions,
): Promise<SavepointReport> {
  const repo = await repoAt(folder);
  const file = name === undefined ? defaultSavepointPath(repo ?? { root: folder }) : resolve(folder, name);
  if (repo && name === undefined) return loadChosen(repo, undefined, options);
  const point =
    repo && name !== undefined && !existsSync(file) && (await resolvePoint(repo, name).catch(unlessUnknown));
  return repo && point
    ? loadChosen(repo, await savepointAt(repo, point), options)
    : loadSavepoint(file, { ...options, folder });
}

function unlessUnknown(error: unknown): undefined {
  if (!hasCode(error, 'unknown-point')) throw error;
}

/** Checks a document, which may be unsaved text of `file`, against the files by content. Writes nothing. */
export async function verifySavepoint(
  file: string,
  document: SavepointDocument,
  options: VerifyOptions = {},
): Promise<{ report: SavepointReport; saved: SavepointDocument | undefined }> {
  const [path, { heldBy }] = [resolve(file), options];
  const repo = await chooseRepo(path, options.folder);
  const cited = recallId(document, CHECKPOINT);
  const [{ problems }, comparison, record, checkpoint] = await Promise.all([
    validateDocument(path, document),
    repo && compareFiles(repo, path, document),
    repo && findRecord(repo, document),
    repo && cited ? readCheckpoint(repo, cited) : undefined,
  ]);
  const handoff = recallHandoff(document, record?.saved);
  const isExpected = expectedDrift(handoff.expectedDrift);
  const witness = repo && record?.unedited ? await witnessOf(repo, record.point) : undefined;
  const standing = judgeValidation(repo, document, comparison, witness);
  const found = {
    path,
    root: repo?.root ?? null,
    drift: (comparison?.drift ?? []).map((drift) => ({ ...drift, expected: isExpected(drift.path) })),
    comparedBy: comparison?.drift ? comparison.method : ('unknown' as const),
    ...(repo ? await findMissing(repo, handoff.filesToInspectFirst, document) : { missingFiles: [], renamedFiles: {} }),
  };
  const facts: Facts = {
    ...found,
    document,
    problems: heldBy === undefined ? problems : problems.filter(({ code }) => !/^(?:detail|path)-/.test(code)),
    standing,
    scan: comparison?.scan,
    requiredFiles: handoff.filesToInspectFirst,
    drafted: handoff.drafted,
    openQuestions: claimsReady(document) && openQuestions(document).length === 0 ? '' : handoff.unresolvedBlockers,
    saved: record?.saved,
    edited: record?.unedited === false,
  };

  const checked = findings(facts).map((finding, at) =>
    at === 0 && heldBy !== undefined ? heldFinding(heldBy) : finding,
  );
  const reasons = [...checked.flatMap(({ blockers = [] }) => blockers), ...furtherBlockers(facts)].map(
    ({ code, message, ...advice }) => ({ code: withoutSecrets(code), message: withoutSecrets(message), ...advice }),
  );
  const blockers = blockerCodes(reasons);
  const resumeReady = blockers.length === 0;
  const verdict: Finding[] = [
    {
      label: 'RESUME_READY',
      text: resumeReady ? 'yes' : `no (${blockers.join(', ')})`,
      items: reasons.map((reason) => withAdvice(reason, options.sentence)),
      blockers: reasons,
    },
    { label: 'Next action', text: handoff.nextAction || 'none recorded' },
  ];
  const { task, request } = splitGoal(handoff.goal);
  const drifted = blockers.includes('working-tree-drift') || blockers.includes('drift-unknown');
  const report: SavepointReport = {
    ...found,
    resumeReady,
    state: resumeReady ? 'ready' : drifted ? 'drifted' : 'blocked',
    blockers,
    reasons,
    checkpoint: checkpoint?.id ?? null,
    point: record?.point ?? null,
    ...(heldBy !== undefined && { held: true }),
    validation: { status: standing.status, evidence: standing.evidence, stale: standing.stale },
    goal: task,
    latestRequest: request,
    nextAction: handoff.nextAction,
    lines: [...checked, ...verdict]
      .map(toLine)
      .map((line) => ({ ...line, text: withoutSecrets(line.text), items: line.items.map(withoutSecrets) })),
  };
  return { report, saved: record?.saved };
}

const heldFinding = (point: string): Finding => ({
  label: 'Loaded',
  text: `the Savepoint that Point ${shortId(point)} holds, and not the file. \`git show ${shortId(point)}:${SAVEPOINT_IN_POINT}\` prints it.`,
});

/** The report quotes a file that anyone may have written, and goes into an agent's transcript. */
const withoutSecrets = (text: string): string => redact(text).text;

async function chooseRepo(file: string, folder: string | undefined): Promise<Repo | undefined> {
  const [own, working] = await Promise.all([repoAt(dirname(file)), folder === undefined ? undefined : repoAt(folder)]);
  // A file inside the working repository may belong to a worktree or a repository nested in it.
  return working && toRepoPath(working, file) === undefined ? working : (own ?? working);
}
