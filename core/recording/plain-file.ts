import { createHash } from 'node:crypto';
import { withoutColours } from '../agents/content';
import { newTally } from '../agents/profile';
import { readSession } from '../agents/read';
import type { Session, SessionEvent } from '../agents/session';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { cleanEvent, storedId } from '../points/encode';
import { streamEvents } from '../points/events';
import { readForgotten } from '../points/forgotten';
import { logPoints } from '../points/log';
import { withoutQuotations } from '../points/quotations';
import { sessionRef } from '../points/refs';
import { refOf, type SessionName, type Standing } from './standing';

// Plain JSON Lines name no Session, so the path does, and one path can hold one conversation after another.
// The second is the Session `<id>-2`, and so on.

export const isPlain = ({ agent }: SessionName): boolean => agent === 'jsonl';

/** The Session that was last saved from this one's transcript, or with `ahead` of 1 the one that would follow it. */
export async function currentName(repo: Repo, session: SessionName, ahead = 0): Promise<SessionName> {
  const { agent, id } = session;
  if (!isPlain(session)) return { agent, id };
  const prefix = `${refOf(session)}-`;
  const [saved, { sessions }] = [await listRefs(repo, `${prefix}*`), readForgotten(repo)];
  const forgotten = sessions.map((name) => sessionRef({ agent, id: name.slice(agent.length + 1) }));
  const numbers = [...saved.keys(), ...forgotten].map((ref) =>
    ref.startsWith(prefix) ? Number(ref.slice(prefix.length)) || 1 : 1,
  );
  const number = Math.max(1, ...numbers) + ahead;
  return { agent, id: number === 1 ? id : `${storedId(id)}-${number}` };
}

/**
 * Compares a file whose bytes may have changed with what was saved from it.
 * Gives how many of the events that a read will yield are saved already, or undefined if this is another conversation.
 */
export async function countSavedStart(
  repo: Repo,
  session: Session,
  name: SessionName,
  { tip, manifest }: Standing,
  isKept: (event: SessionEvent) => boolean,
): Promise<number | undefined> {
  if (tip === undefined) return 0;
  const tally = newTally();
  const reading = readSession(session, manifest?.source?.position, tally);
  try {
    let next = await reading.next();
    if (!tally.restarted) return 0;
    const saved = await savedDigests(repo, name, tip, isKept);
    let matched = 0;
    for (; !next.done && matched < saved.length; next = await reading.next()) {
      for (const event of next.value.filter(isKept).slice(0, saved.length - matched)) {
        if (digest(cleanEvent(withoutQuotations(event, false)).event) !== saved[matched++]) return undefined;
      }
    }
    return matched === saved.length ? matched : undefined;
  } finally {
    await reading.return(undefined);
  }
}

async function savedDigests(
  repo: Repo,
  name: SessionName,
  tip: string,
  isKept: (event: SessionEvent) => boolean,
): Promise<string[]> {
  const own = (await logPoints(repo, { from: [tip] })).filter(
    ({ manifest }) => manifest?.source?.agent === name.agent && manifest.source.session === storedId(name.id),
  );
  const digests: string[] = [];
  for await (const { events } of streamEvents(repo, own.map(({ id }) => id).reverse())) {
    // A forgotten event leaves a marker with its id.
    for (const event of events.filter(isKept))
      if (event.type !== 'handoff' && event.type !== 'note')
        digests.push(digest(withoutQuotations(withoutColours(event), false)));
  }
  return digests;
}

const digest = ({ role, type, text }: SessionEvent) =>
  createHash('sha256').update(`${role} ${type} ${text}`).digest('base64');
