import type { Session } from '../agents/session';
import type { Repo } from '../git/repo';
import { cleanTitle, storedId } from '../points/encode';
import { FORGOTTEN, readMarks, sessionTitleMark } from './record';

/** A Session's title comes from its transcript, which still holds a prompt that was forgotten. */
export async function withoutForgottenTitles(repo: Repo, sessions: Session[]): Promise<Session[]> {
  const marks = new Set((await readMarks(repo))?.titles);
  if (marks.size === 0) return sessions;
  return sessions.map((session) => {
    const mark = sessionTitleMark(`${session.agent}/${storedId(session.id)}`, cleanTitle(session.title));
    return marks.has(mark) ? { ...session, title: FORGOTTEN } : session;
  });
}
