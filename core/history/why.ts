import { join } from 'node:path';
import { toRepoPaths } from '../checkpoints/paths';
import { readRaw } from '../checkpoints/snapshot';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { formatBytes, plural, quotePath } from '../platform/text';
import { addressOf } from '../points/events';
import { readPoints, sessionKey, streamPoints } from '../points/log';
import { capturedChanges } from './captured';
import { hashesOf, textLines, type LineInText } from './locate';
import { MAX_TEXT_BYTES, traceLine } from './trace';
import { lastPrompt } from './turns';
import { findWriter } from './written';

export interface LineQuery {
  /** Absolute, or relative to the user's folder. */
  file: string;
  /** Counted from 1. */
  line: number;
  /** The file's text, where an editor has not saved it. */
  text?: string;
}

/** The turn that wrote a line. */
export interface LineOrigin {
  point: string;
  /** Where the prompt is, which may be in an earlier Point. Null, like `prompt`, if none was recorded. */
  address: string | null;
  prompt: string | null;
  agent: string | null;
  createdAt: string;
  /** Another Session was active, and may be the real writer. */
  concurrent: boolean;
}

/** Undefined when no agent is known to have written the line. */
export async function whyLine(repo: Repo, { file, line, text: unsaved }: LineQuery): Promise<LineOrigin | undefined> {
  const [path = ''] = toRepoPaths(repo, [file]);
  const text = unsaved ?? readText(repo, path);
  const lines = textLines(text);
  const wanted = lines[line - 1];
  if (wanted === undefined) {
    throw new CairnError(
      'unknown-line',
      `${quotePath(path)} has no line ${line}; it has ${plural(lines.length, 'line')}.`,
    );
  }
  const points = await readSteps(repo, hashesOf(wanted));
  const found =
    (await byChanges(repo, points, path, text, line - 1)) ??
    (await byCalls(repo, points, path, { lines, at: line - 1 }));
  if (!found) return undefined;
  const { id: point, agent, createdAt, concurrent } = found.writer;
  return {
    point,
    address: found.prompt?.address ?? null,
    prompt: found.prompt?.text ?? null,
    agent,
    createdAt,
    concurrent,
  };
}

type Steps = Awaited<ReturnType<typeof readSteps>>;

async function byChanges(repo: Repo, points: Steps, path: string, text: string, at: number) {
  if (!points.some(({ files }) => files.some((each) => each.lines.length > 0))) return undefined;
  const writer = points[(await traceLine(repo, points, path, text, at)) ?? -1];
  if (!writer) return undefined;
  const { kept } = await capturedChanges(repo, await readPoints(repo, [writer.id]));
  if (kept.some((each) => each.path === path && each.reason === 'unseen-before')) return undefined;

  const session = points.filter((point) => point.session === writer.session);
  // Earlier turns that changed nothing have this baseline too.
  const turnStart = session.findLastIndex(({ baseline, files }) => baseline === writer.baseline && files.length > 0);
  return {
    writer,
    prompt: await lastPrompt(
      repo,
      session.slice(turnStart).map(({ id }) => id),
    ),
  };
}

async function byCalls(repo: Repo, points: Steps, path: string, place: LineInText) {
  const { point: writer, prompt } = (await findWriter(repo, points, path, place)) ?? {};
  if (!writer) return undefined;
  if (prompt) return { writer, prompt: { address: addressOf(writer.id, prompt.index), text: prompt.text } };
  const session = points.filter((point) => point.session === writer.session);
  return {
    writer,
    prompt: await lastPrompt(
      repo,
      session.slice(session.indexOf(writer)).map(({ id }) => id),
    ),
  };
}

function readText(repo: Repo, path: string): string {
  const stat = lstatIfExists(join(repo.root, path));
  if (!stat?.isFile() && !stat?.isSymbolicLink()) {
    throw new CairnError('unknown-path', `There is no file ${quotePath(path || '.')}.`, {
      next: { action: 'check-paths' },
    });
  }
  if (stat.size <= MAX_TEXT_BYTES) return readRaw(repo, path).toString();
  throw new CairnError('file-too-large', `${quotePath(path)} is larger than ${formatBytes(MAX_TEXT_BYTES)}.`);
}

/** Every Point, newest first, with the hashes of just those files in which it wrote such a line. */
async function readSteps(repo: Repo, hashes: string[]) {
  const steps = [];
  for await (const point of streamPoints(repo)) {
    const { changes, written = [], source, git } = point.manifest ?? {};
    steps.push({
      id: point.id,
      createdAt: point.createdAt,
      time: Date.parse(point.createdAt),
      session: sessionKey(point),
      agent: source?.agent ?? null,
      branch: git?.branch,
      baseline: changes?.baseline,
      concurrent: changes?.concurrent === true,
      written,
      files: (changes?.files ?? []).map((each) =>
        hashes.some((hash) => each.lines.includes(hash)) ? each : { ...each, lines: [] },
      ),
    });
  }
  // Git's order is by whole seconds, in which two Sessions can both end a turn.
  return steps.sort((a, b) => b.time - a.time);
}
