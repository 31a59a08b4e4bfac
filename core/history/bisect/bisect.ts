import { takeSnapshot } from '../../checkpoints/snapshot';
import { exitCodesOf, recordRun } from '../../evidence/runs';
import { comparable } from '../../git/partial';
import { toRepoPath, type Repo } from '../../git/repo';
import { git } from '../../git/run';
import type { Action } from '../../platform/actions';
import { CairnError, hasCode, isReadOnly } from '../../platform/errors';
import { shellQuote } from '../../platform/shell';
import { shortId } from '../../platform/text';
import { lastPrompt } from '../turns';
import { findCause, type Cause } from './cause';
import { runInCopy } from './command';
import { Copy } from './copy';
import { withBisectFolder } from './folder';
import { findBreak, runLimit, type Verdict } from './search';
import { readTimeline, type Files, type Stop, type Timeline, type Turn } from './timeline';

export interface BisectRequest {
  /** The program and its arguments. No shell reads them. */
  command: string[];
  /** A Point after which the command passed. */
  good?: string | undefined;
  /** Runs the command even where its result is known. */
  fresh?: boolean | undefined;
}

/** Plain data, so that it can cross a thread. */
export type BisectEvent =
  /** `files` completes "on the files …". `left` estimates the runs to go, this one included. */
  | { type: 'run'; run: number; left: number; files: string }
  | { type: 'output'; text: string }
  | { type: 'verdict'; verdict: Verdict };

export interface BisectResult {
  outcome: Cause['outcome'] | 'passes' | 'never-passed';
  /** The turn that broke it, and its prompt. Null for any other outcome. */
  point: string | null;
  address: string | null;
  prompt: string | null;
  runs: number;
  /** How many sets of files had a known result beforehand. */
  known: number;
  /** The turn that did it, those during which it happened, or those that may have done it. */
  suspects: { point: string; title: string }[];
  /** What the cause changed. */
  files: string[];
  /** Files in which somebody else changed something during the turn. Unless `othersPass`, that may be the cause. */
  others: string[];
  othersPass: boolean;
  /** The diff, where no turn is named. */
  patch: string | null;
  next: Action[];
}

const SKIP = 125;

/** By SIGHUP, SIGINT, SIGKILL or SIGTERM, which says nothing of the files. */
const wasStopped = (code: number) => [129, 130, 137, 143].includes(code);

/** A shell that could not start a program may do so next time. */
const isLasting = (code: number) => !wasStopped(code) && code !== 126 && code !== 127;

const verdictOf = (code: number): Verdict => (code === 0 ? 'pass' : code === SKIP ? 'skip' : 'fail');

/**
 * Finds the turn after which a command fails, by running it on copies of the files. `repo.signal` cancels it: it then ends
 * the command, removes the copy, and fails with the code `cancelled`.
 */
export async function bisect(
  repo: Repo,
  request: BisectRequest,
  report: (event: BisectEvent) => void = () => undefined,
): Promise<BisectResult> {
  if (!request.command[0]) throw new CairnError('invalid-argument', 'There is no command to run.');
  try {
    return await withBisectFolder(async (folder) => {
      const now = await takeSnapshot(repo);
      const copy = new Copy(repo, now, folder);
      const timeline = await readTimeline(copy.scratch, now, request.good);
      return search(repo, copy, timeline, request, report);
    });
  } catch (cause) {
    if (repo.signal?.aborted) throw new CairnError('cancelled', 'The bisect was cancelled.', { cause });
    throw cause;
  }
}

async function search(
  repo: Repo,
  copy: Copy,
  { turns, stops }: Timeline,
  { command, fresh }: BisectRequest,
  report: (event: BisectEvent) => void,
): Promise<BisectResult> {
  const folder = toRepoPath(repo, '.') ?? '';
  const codes = new Map(fresh ? [] : [...exitCodesOf(repo, command, folder)].filter(([, code]) => isLasting(code)));
  const known = stops.map(({ fingerprint }) => {
    const code = codes.get(fingerprint);
    return code === undefined ? undefined : verdictOf(code);
  });
  let runs = 0;

  async function test(files: Files, fingerprint: string, name: string, left: number): Promise<Verdict> {
    const seen = codes.get(fingerprint);
    if (seen !== undefined) return verdictOf(seen);
    report({ type: 'run', run: runs + 1, left, files: name });
    await copy.show(files);
    const exitCode = await runInCopy(repo, copy.root, command, (text) => report({ type: 'output', text })).catch(
      (error: unknown) => {
        // Earlier files may lack the script, or the folder.
        if (files === stops.at(-1) || !hasCode(error, 'cannot-run')) throw error;
        return undefined;
      },
    );
    repo.signal?.throwIfAborted();
    const verdict = verdictOf(exitCode ?? SKIP);
    if (exitCode !== undefined) {
      runs++;
      await keep(fingerprint, exitCode);
    }
    report({ type: 'verdict', verdict });
    return verdict;
  }

  async function keep(fingerprint: string, exitCode: number): Promise<void> {
    if (wasStopped(exitCode)) {
      throw new CairnError('command-stopped', `The command was stopped by a signal (exit code ${exitCode}).`, {
        hint: 'The results so far are kept, so another bisect goes on from here.',
      });
    }
    codes.set(fingerprint, exitCode);
    const run = {
      command: command.map(shellQuote).join(' '),
      folder,
      fingerprint,
      exitCode,
      at: new Date().toISOString(),
    };
    await recordRun(repo, { ...run, source: 'run', copy: true }).catch((error: unknown) => {
      if (!isReadOnly(error)) throw error;
    });
  }

  const limit = runLimit(turns.length);
  const range = await findBreak(known, limit, async (at, left) => {
    const stop = stops[at];
    return stop ? test(stop, stop.fingerprint, nameOf(stop, turns), left) : 'skip';
  });
  const [good, bad] = [stops[range.good], stops[range.bad]];
  const nothing = {
    point: null,
    address: null,
    prompt: null,
    runs,
    known: known.filter(Boolean).length,
    suspects: [],
    files: [],
    others: [],
    othersPass: false,
    patch: null,
    next: [],
  };
  if (!bad && good !== stops.at(-1)) {
    throw new CairnError(
      'all-skipped',
      `The command skipped the files as they are (exit code ${SKIP}), and no failure was found before them.`,
    );
  }
  if (!good || !bad) return { outcome: bad ? 'never-passed' : 'passes', ...nothing };

  const cause = await findCause(
    copy.scratch,
    turns,
    { good, bad, isWide: range.bad - range.good > 1 },
    async (files, turn) =>
      runs < limit || codes.has(files.tree)
        ? test(files, files.tree, `without the changes of ${label(turn)}`, 1)
        : undefined,
  );
  const { outcome, files, others, othersPass = false } = cause;
  const suspects = cause.turns.map(({ point }) => ({ point: point.id, title: point.title }));
  const result = { outcome, ...nothing, runs, suspects, files, others, othersPass };
  const [turn] = outcome === 'turn' ? cause.turns : [];
  if (!turn) return { ...result, patch: await patchBetween(copy.scratch, good.committed, cause.tree ?? bad.committed) };
  const { address = null, text = null } = (await lastPrompt(repo, turn.history())) ?? {};
  const next: Action[] = [{ action: 'revert', point: shortId(turn.point.id), lead: 'To take it back' }];
  return { ...result, point: turn.point.id, address, prompt: text, next };
}

const label = ({ point }: Turn) => `turn ${shortId(point.id)} "${point.title}"`;

function nameOf({ checkpoint, from, to }: Stop, turns: Turn[]): string {
  if (checkpoint === null) return 'as they are now';
  const [ended, begun] = [turns.find(({ end }) => end === from), turns.find(({ start }) => start === to)];
  return ended ? `after ${label(ended)}` : begun ? `before ${label(begun)}` : `of Checkpoint ${checkpoint}`;
}

async function patchBetween(repo: Repo, from: string, to: string): Promise<string> {
  const args = ['diff-tree', '-r', '--patch', '--find-renames', '--no-ext-diff', '--no-textconv'];
  return git(repo, [...args, ...(await comparable(repo, from, to))], { config: { 'core.quotePath': 'false' } });
}
