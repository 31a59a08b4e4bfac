import { existsSync } from 'node:fs';
import { newTally } from '../agents/profile';
import { readSession } from '../agents/read';
import type { Session } from '../agents/session';
import type { Repo } from '../git/repo';
import { SESSION_REFS, sessionRef } from '../points/refs';
import type { State } from '../state/declarations';
import { stateFile, stateKeys } from '../state/store';
import { pathFinder } from './whereabouts';

/** Kept up as the transcript grows, so that a commit never waits for a whole transcript to be read twice. */
type EditLog = State<'edits'>;

type SessionName = Pick<Session, 'agent' | 'id' | 'path'>;

const PRUNE_EVERY = 100;

const logFile = (repo: Repo, session: SessionName) =>
  stateFile(repo, 'edits', sessionRef(session).slice(SESSION_REFS.length));

function change(
  repo: Repo,
  session: SessionName,
  apply: (edits: Map<string, number>, log: EditLog) => unknown,
): Promise<Map<string, number>> {
  const file = logFile(repo, session);
  return file.locked(async () => {
    const known = file.read();
    const log = known ?? { edits: [] };
    const edits = new Map(log.edits);
    await apply(edits, log);
    await file.write({ ...log, transcript: session.path, edits: [...edits] });
    if (!known) await pruneLogs(repo, session.agent);
    return edits;
  });
}

async function pruneLogs(repo: Repo, agent: string): Promise<void> {
  const keys = stateKeys(repo, 'edits').filter((key) => key.startsWith(`${agent}/`));
  if (keys.length % PRUNE_EVERY !== 0) return;
  for (const file of keys.map((key) => stateFile(repo, 'edits', key))) {
    const transcript = file.glance()?.transcript;
    if (transcript !== undefined && !existsSync(transcript)) await file.write(undefined);
  }
}

/** When the Session's edit calls last changed each path. */
export async function editTimes(repo: Repo, session: Session): Promise<Map<string, number>> {
  const known = logFile(repo, session).read();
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
    const find = pathFinder(repo, session);
    for (const { paths, at } of calls.values()) {
      for (const given of paths) {
        const path = find(given);
        if (path) edits.set(path, Math.max(edits.get(path) ?? 0, at));
      }
    }
    Object.assign(log, { readAt: session.updatedAt, position: next.value });
  });
}
