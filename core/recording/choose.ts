import { dirname, resolve } from 'node:path';
import {
  agentName,
  callsUnnamed,
  isUnnamedCaller,
  lastActive,
  mayBeCalling,
  namedByEnvironment,
} from '../agents/profiles';
import { findSessions, identifySession, openSession } from '../agents/read';
import type { Session, SessionKey } from '../agents/session';
import { currentGitBranch } from '../git/branches';
import { listWorktrees, type Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { withoutForgottenTitles } from '../points/forgotten';
import { listUnderWay } from './under-way';
import { sessionsHere } from './whereabouts';
import { gitBranchesOfLive } from './work';

export interface SessionChoice {
  /** A Session's id or its start, alone or as `AGENT/ID`. */
  session?: string;
  sessionFile?: string;
  /** As a hook named it. */
  key?: SessionKey;
  /** Whether this worktree's newest Session will do when none is calling. */
  newest: boolean;
  /** Further folders of VS Code's `workspaceStorage`. */
  workspaceStorage?: string[];
}

export interface ChosenSession {
  session: Session;
  foundBy: 'file' | 'name' | 'variable' | 'turn' | 'newest';
  /** The Git branch that the newest Session worked on, where none has on this one. */
  otherBranch?: string;
}

const RECENT = 10;

type Name = Pick<Session, 'agent' | 'id'>;

/** The calling Session, else the newest one of this Git branch where that is allowed. */
export async function chooseSession(repo: Repo, choice: SessionChoice): Promise<ChosenSession | undefined> {
  const chosen = await choose(repo, choice);
  const [session] = chosen ? withoutForgottenTitles(repo, [chosen.session]) : [];
  return chosen && session && { ...chosen, session };
}

async function choose(repo: Repo, choice: SessionChoice): Promise<ChosenSession | undefined> {
  if (choice.key) return { session: await openSession(choice.key), foundBy: 'file' };
  if (choice.sessionFile !== undefined) {
    return { session: await identifySession(resolve(repo.cwd, choice.sessionFile)), foundBy: 'file' };
  }
  const named = namedByEnvironment();
  const underWay = (callsUnnamed() ? await listUnderWay(repo) : []).filter(mayBeCalling);
  if (choice.session === undefined && named.length + underWay.length === 0 && !choice.newest) return undefined;

  const { workspaceStorage } = choice;
  const find = async (names: string[], wanted: (session: Session) => boolean) => {
    const { sessions } = await sessionsHere(repo, { workspaceStorage, named: names });
    const isFound = sessions.some(wanted);
    return findAround(repo, isFound ? sessions : (await sessionsHere(repo, { workspaceStorage })).sessions, wanted);
  };
  if (choice.session !== undefined) return { session: await byName(choice.session, find), foundBy: 'name' };

  // Whoever is calling has just written, as has whoever has a turn under way.
  const { sessions: here, more } = await sessionsHere(repo, { workspaceStorage, limit: RECENT });

  const running = here.filter(isAmong(underWay));
  const unnamed = here.filter(isUnnamedCaller);
  const isCaller = isAmong(named);
  const callers =
    named.length === 0 || here.some(isCaller)
      ? here.filter(isCaller)
      : await find(
          named.map(({ id }) => id),
          isCaller,
        );
  const caller = lastActive(callers);
  // An agent that names no Session may be the inner one, and then the variable names the outer one.
  if (caller && lastActive([caller, ...unnamed]) === caller) return { session: caller, foundBy: 'variable' };

  const [first] = named;
  if (first && unnamed.length === 0) {
    // Any other Session would be someone else's conversation.
    if (!choice.newest) return undefined;
    throw unknownSession(`The transcript of the calling ${agentName(first.agent)} Session ${first.id} was not found.`);
  }
  if (running.length > 1) throw ambiguous('Several Sessions have a turn under way', running);
  if (running[0]) return { session: running[0], foundBy: 'turn' };
  if (!choice.newest) return undefined;
  const newest = await newestOnBranch(repo, unnamed.length > 0 ? unnamed : here);
  if (newest?.otherBranch === undefined || !more || unnamed.length > 0) return newest;
  return newestOnBranch(repo, (await sessionsHere(repo, { workspaceStorage })).sessions);
}

async function newestOnBranch(repo: Repo, sessions: Session[]): Promise<ChosenSession | undefined> {
  const newest = lastActive(sessions);
  if (!newest) return undefined;
  const [current, branches] = await Promise.all([currentGitBranch(repo), gitBranchesOfLive(repo, sessions)]);
  const session = lastActive(
    sessions.filter((_, at) => current === undefined || (branches[at] ?? current) === current),
  );
  return session
    ? { session, foundBy: 'newest' }
    : { session: newest, foundBy: 'newest', otherBranch: branches[sessions.indexOf(newest)] };
}

export const otherBranchWarnings = ({ otherBranch }: Partial<ChosenSession> = {}): string[] =>
  otherBranch === undefined ? [] : [`No Session has worked on this Git branch. The newest is from ${otherBranch}.`];

const isAmong = (names: Name[]) => (session: Name) =>
  names.some(({ agent, id }) => agent === session.agent && id === session.id);

async function byName(
  name: string,
  find: (names: string[], wanted: (session: Session) => boolean) => Promise<Session[]>,
): Promise<Session> {
  const spellings = ({ agent, id }: Name) => [id, `${agent}/${id}`];
  const matches = await find(
    [name.replace(/^.*\//, '')],
    (session) =>
      name !== '' &&
      spellings(session).some((spelling, full) => (!full || name.includes('/')) && spelling.startsWith(name)),
  );
  const exact = matches.filter((session) => spellings(session).includes(name));
  const [session, another] = exact.length > 0 ? exact : matches;
  if (another) throw ambiguous(`Several Sessions match "${name}"`, matches);
  if (session) return session;
  throw unknownSession(`This repository has no Session "${name}".`);
}

/** An agent may work here although it was started in another worktree, or in a folder above. */
async function findAround(repo: Repo, here: Session[], wanted: (session: Session) => boolean): Promise<Session[]> {
  if (here.some(wanted)) return here.filter(wanted);
  const roots = new Set([...(await listWorktrees(repo)), process.cwd()]);
  for (let folder = repo.root; folder !== dirname(folder); folder = dirname(folder)) roots.add(dirname(folder));
  roots.delete(repo.root);
  for (const root of roots) {
    const found = (await findSessions({ root })).sessions.filter(wanted);
    if (found.length > 0) return found;
  }
  return [];
}

const unknownSession = (message: string) =>
  new CairnError('unknown-session', message, {
    next: [{ action: 'list-sessions' }, { action: 'name-session' }, { action: 'name-transcript' }],
  });

function ambiguous(cause: string, sessions: Session[]): CairnError {
  const names = sessions.map(({ agent, id }) => `${agent}/${id}`).join(', ');
  return new CairnError('ambiguous-session', `${cause}: ${names}.`, { next: [{ action: 'name-session' }] });
}
