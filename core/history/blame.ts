import { join } from 'node:path';
import { isPrompt, type SessionEvent } from '../agents/session';
import { classifyPrompt } from '../agents/wording';
import { toRepoPaths } from '../checkpoints/paths';
import { readRaw } from '../checkpoints/snapshot';
import { readFileAt, resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { textLines } from '../platform/lines';
import { formatBytes, plural, quotePath, shortId } from '../platform/text';
import { addressOf, streamEvents } from '../points/events';
import { sessionKey } from '../points/log';
import { modelOf } from '../points/usage';
import { isAnswer } from '../recording/titles';
import { authorsOf, hiddenClaim, readClaims, sessionsOf, type Claims, type FileClaim } from './claims';
import { inTree, MAX_TEXT_BYTES, onDisk } from './neighbours';
import { lastPrompt, promptIn } from './turns';

/** The turn that wrote a line. */
export interface LineOrigin {
  point: string;
  title: string;
  /** Where the prompt is, which may be in an earlier Point. Null, like `prompt`, if none was recorded. */
  address: string | null;
  prompt: string | null;
  /** The last thing that the agent said in that Point. */
  outcome: string | null;
  agent: string | null;
  model: string | null;
  createdAt: string;
  /** Another Session could have written it too. */
  concurrent: boolean;
}

/** What was asked. Where the prompt only agreed, the title says to what. */
export const requestOf = ({ prompt, title }: LineOrigin): string =>
  prompt === null || classifyPrompt(prompt) === 'filler' ? title : prompt;

export interface BlameQuery {
  /** Absolute, or relative to the user's folder. */
  file: string;
  /** The file's text, where an editor has not saved it. */
  text?: string | undefined;
  /** The file as this commit has it. */
  rev?: string | undefined;
  /** Only these lines, counted from 1. The end may lie past the file's. */
  from?: number | undefined;
  to?: number | undefined;
}

export interface BlamedLine {
  line: number;
  text: string;
  /** Undefined when no agent is known to have written it. Lines of one turn share one. */
  origin: LineOrigin | undefined;
}

export async function blame(repo: Repo, { file, text: unsaved, rev, from, to }: BlameQuery): Promise<BlamedLine[]> {
  const [path = ''] = toRepoPaths(repo, [file]);
  const commit = rev === undefined ? undefined : await requireCommit(repo, rev);
  const text = unsaved ?? (commit === undefined ? readText(repo, path) : await readCommitted(repo, commit, path));
  const lines = textLines(text);
  if (from !== undefined && lines[from - 1] === undefined)
    throw new CairnError(
      'unknown-line',
      `${quotePath(path)} has no line ${from}; it has ${plural(lines.length, 'line')}.`,
    );
  const neighbours = commit ? inTree(repo, commit) : onDisk(repo);
  const claims = await readClaims(repo, [{ path, text }], neighbours);
  const first = (from ?? 1) - 1;
  const authors = (await authorsOf(repo, claims, path, text, neighbours)).slice(first, to);
  const hidden = authors.some(Boolean) || text.includes('\0') ? undefined : hiddenClaim(claims, path);
  if (hidden)
    throw new CairnError(
      'file-too-large',
      `A limit hides the answer: turn ${shortId(hidden.point.id)} changed ${quotePath(path)}, but was too large to trace, and its Checkpoints are not here.`,
    );
  const origins = await originsOf(repo, claims, authors);
  return authors.map((claim, at) => ({
    line: first + at + 1,
    text: lines[first + at] ?? '',
    origin: claim && origins.get(claim),
  }));
}

/** Undefined when no agent is known to have written the line. */
export async function whyLine(
  repo: Repo,
  { line, ...query }: BlameQuery & { line: number },
): Promise<LineOrigin | undefined> {
  return (await blame(repo, { ...query, from: line, to: line }))[0]?.origin;
}

export async function requireCommit(repo: Repo, revision: string): Promise<string> {
  const commit = await resolveCommit(repo, revision);
  if (commit !== undefined) return commit;
  throw new CairnError('unknown-revision', `Git knows no commit "${revision}".`);
}

const noFile = (path: string) =>
  new CairnError('unknown-path', `There is no file ${quotePath(path || '.')}.`, { next: { action: 'check-paths' } });

const tooLarge = (path: string) =>
  new CairnError('file-too-large', `${quotePath(path)} is larger than ${formatBytes(MAX_TEXT_BYTES)}.`);

function readText(repo: Repo, path: string): string {
  const stat = lstatIfExists(join(repo.root, path));
  if (!stat?.isFile() && !stat?.isSymbolicLink()) throw noFile(path);
  if (stat.size > MAX_TEXT_BYTES) throw tooLarge(path);
  return readRaw(repo, path).toString();
}

async function readCommitted(repo: Repo, commit: string, path: string): Promise<string> {
  const content = path === '' ? undefined : await readFileAt(repo, commit, path);
  if (!content) throw noFile(path);
  if (content.length > MAX_TEXT_BYTES) throw tooLarge(path);
  return content.toString();
}

/** The turn behind each claim, with its prompt. */
export async function originsOf(
  repo: Repo,
  known: Claims,
  authors: (FileClaim | undefined)[],
): Promise<Map<FileClaim, LineOrigin>> {
  const claims = [...new Set(authors)].filter((claim) => claim !== undefined);
  const said = new Map<string, { asked: ReturnType<typeof promptIn>; talk: [number, SessionEvent][] }>();
  for await (const { id, events } of streamEvents(repo, [...new Set(claims.map(({ point }) => point.id))]))
    said.set(id, {
      asked: promptIn(id, events),
      talk: [...events.entries()].filter(([, event]) => isPrompt(event) || isAnswer(event)),
    });
  const askedIn = ({ point, call }: FileClaim) => {
    const { asked, talk = [] } = said.get(point.id) ?? {};
    const [index, prompt] = talk.findLast(([at, event]) => at < (call ?? 0) && isPrompt(event)) ?? [];
    return call === undefined ? asked : prompt && { address: addressOf(point.id, index ?? 0), text: prompt.text };
  };
  // A commit or a stop in mid-turn has the prompt in an earlier Point.
  const sessions = await sessionsOf(
    known,
    claims.filter((claim) => !askedIn(claim)).map(({ point }) => point),
  );

  const [origins, shared] = [new Map<FileClaim, LineOrigin>(), new Map<string, LineOrigin>()];
  for (const claim of claims) {
    const { point, path, call } = claim;
    const session = sessions.get(sessionKey(point)) ?? [];
    const earlier = session.slice(session.indexOf(point) + 1);
    const asked =
      askedIn(claim) ??
      (await lastPrompt(
        repo,
        earlier.map(({ id }) => id),
        true,
      ));
    const { talk = [] } = said.get(point.id) ?? {};
    const [end = Infinity] = talk.find(([at, event]) => at >= (call ?? Infinity) && isPrompt(event)) ?? [];
    const { source, changes } = point.manifest ?? {};
    const concurrent = call === undefined && changes?.concurrent === true && changes.shared?.includes(path) !== false;
    const key = `${point.id} ${asked?.address} ${concurrent}`;
    const origin = shared.get(key) ?? {
      point: point.id,
      title: point.title,
      address: asked?.address ?? null,
      prompt: asked?.text ?? null,
      outcome: talk.findLast(([at, event]) => at < end && isAnswer(event))?.[1].text ?? null,
      agent: source?.agent ?? null,
      model: modelOf([point, ...earlier].find(({ manifest }) => modelOf(manifest))?.manifest),
      createdAt: point.createdAt,
      concurrent,
    };
    shared.set(key, origin);
    origins.set(claim, origin);
  }
  return origins;
}
