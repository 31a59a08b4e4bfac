import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { newTally } from '../agents/profile';
import { readSession } from '../agents/read';
import type { Session } from '../agents/session';
import { statePath, toRepoPath, type Repo } from '../git/repo';
import { readState, writeState } from '../platform/files';
import { withLock } from '../platform/lock';
import { SESSION_REFS, sessionRef } from '../points/refs';

/**
 * The files that a Session has changed and that no commit has been credited with yet.
 * It is kept up as the transcript grows, so that a commit never waits for a whole transcript to be read twice.
 */
interface EditLog {
  /** The log is of use only while this file exists. */
  transcript?: string;
  /** The transcript's `updatedAt` when it was last read, and where to read on. */
  readAt?: string;
  position?: unknown;
  /** Each path, with the time of its latest change. */
  edits: [path: string, at: number][];
}

type SessionName = Pick<Session, 'agent' | 'id' | 'path'>;

const PRUNE_EVERY = 100;

const logPath = (repo: Repo, session: SessionName) =>
  statePath(repo, 'edits', `${sessionRef(session).slice(SESSION_REFS.length)}.json`);

function change(
  repo: Repo,
  session: SessionName,
  apply: (edits: Map<string, number>, log: EditLog) => unknown,
): Promise<Map<string, number>> {
  const path = logPath(repo, session);
  return withLock(`${path}.lock`, async () => {
    const known = await readState<EditLog>(path);
    const log = known ?? { edits: [] };
    const edits = new Map(log.edits);
    await apply(edits, log);
    await writeState(path, { ...log, transcript: session.path, edits: [...edits] });
    if (!known) await pruneLogs(dirname(path));
    return edits;
  });
}

async function pruneLogs(folder: string): Promise<void> {
  const paths = (await readdir(folder)).filter((name) => name.endsWith('.json')).map((name) => join(folder, name));
  if (paths.length % PRUNE_EVERY !== 0) return;
  for (const path of paths) {
    const transcript = (await readState<EditLog>(path))?.transcript;
    if (transcript !== undefined && !existsSync(transcript)) await rm(path, { force: true });
  }
}

/** When the Session last changed each path, by its transcript and by what its turns were seen to do. */
export async function uncommittedEdits(repo: Repo, session: Session): Promise<Map<string, number>> {
  const known = await readState<EditLog>(logPath(repo, session));
  if (known?.readAt === session.updatedAt) return new Map(known.edits);
  return change(repo, session, async (edits, log) => {
    const batches = readSession(session, log.position, newTally());
    const calls = new Map<string, { paths: string[]; at: number }>();
    let next;
    while (!(next = await batches.next()).done) {
      for (const { id, tool, at = session.updatedAt } of next.value) {
        if (tool?.failed) calls.delete(tool.callId ?? id);
        else if (tool?.edits) calls.set(tool.callId ?? id, { paths: tool.paths ?? [], at: Date.parse(at) || 0 });
      }
    }
    for (const { paths, at } of calls.values()) {
      for (const given of paths) {
        const path = toRepoPath(repo, resolve(session.cwd ?? repo.root, given));
        if (path) edits.set(path, Math.max(edits.get(path) ?? 0, at));
      }
    }
    Object.assign(log, { readAt: session.updatedAt, position: next.value });
  });
}

/** Adds changes that no transcript names, such as those of a shell command. */
export async function addEdits(repo: Repo, session: SessionName, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await change(repo, session, (edits) => paths.map((path) => edits.set(path, Date.now())));
}

export async function settleEdits(repo: Repo, session: SessionName, committed: string[]): Promise<void> {
  await change(repo, session, (edits) => committed.map((path) => edits.delete(path)));
}
