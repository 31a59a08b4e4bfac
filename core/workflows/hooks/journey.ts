import { dirname } from 'node:path';
import { newTally, type Payload } from '../../agents/profile';
import { readSession } from '../../agents/read';
import { isPrompt, type Session, type SessionEvent } from '../../agents/session';
import { isAnswered, LatestTurn } from '../../agents/turns';
import { editedPaths } from '../../agents/writings';
import { agentFolders } from '../../checkpoints/agent-folders';
import type { Repo } from '../../git/repo';
import { isReadOnly } from '../../platform/errors';
import { modifiedAt } from '../../platform/files';
import { shortHash } from '../../platform/hash';
import { resolveNamed } from '../../platform/named-paths';
import { pathInside, resolveLinks } from '../../platform/paths';
import { changingCommands, worktreeOf, worktreesBelow, worktreesNamedBy } from '../../recording/places';
import type { State } from '../../state/declarations';
import { HOME, stateFile, stateKeys } from '../../state/store';

// A hook runs in one folder, and a turn can work in any. This finds the others, and `visit.ts` records it there.

type Journey = State<'journey'>;

export interface Traveller {
  payload: Payload;
  session: Session | undefined;
  /** The folder that the agent is in now. */
  cwd: string;
  /** The worktree that the hook itself records in. */
  home: Repo | undefined;
}

/** What an event means for the Session's turn. A harness's own prompt begins one only if the last is over. */
export type Step = 'begin' | 'continue' | 'stop' | 'leave';

const KEPT_ROOTS = 12;
const PRUNE_EVERY = 50;
const IDLE_MS = 7 * 24 * 60 * 60_000;

/**
 * Call it before the hook's own work, so that a turn's conversation goes with the files that it changed.
 * Resolves to the events of the turn that has ended, if one has.
 */
export async function followSession(step: Step, traveller: Traveller): Promise<SessionEvent[] | undefined> {
  let ended: Awaited<ReturnType<typeof latestTurn>> | undefined;
  const file = stateFile(HOME, 'journey', shortHash(traveller.payload.id));
  try {
    await file.update(async (known) => {
      if (step === 'continue' && known?.open) return known;
      if (!known && step !== 'leave') await pruneJourneys();
      const { session } = traveller;
      if (session && (step === 'stop' || known?.open)) ended = await latestTurn(session, known?.position);
      const journey =
        session && ended ? await endTurn(known, { ...traveller, session, ...ended }, step !== 'stop') : known;
      if (step === 'leave') return undefined;
      return step === 'stop' ? journey : beginTurn(journey, traveller);
    });
  } catch (error) {
    // Without a home folder to write to, a turn is recorded only where its hooks run.
    if (!isReadOnly(error)) throw error;
  }
  return ended?.turn;
}

async function pruneJourneys(): Promise<void> {
  const keys = stateKeys(HOME, 'journey');
  for (const file of keys.length % PRUNE_EVERY === 0 ? keys.map((key) => stateFile(HOME, 'journey', key)) : [])
    if (Date.now() - (modifiedAt(file.path) ?? 0) > IDLE_MS) await file.writeUnlessNewer(undefined);
}

/** Takes a baseline where the Session has worked before, and in each repository of a plain folder that it began in. */
async function beginTurn(known: Journey | undefined, traveller: Traveller): Promise<Journey> {
  const { session, cwd, home } = traveller;
  const [startedAt, folder] = [Date.now(), session?.cwd ?? cwd];
  const isPlain = worktreeOf(folder) === undefined || !home;
  const roots = [...new Set([...(isPlain ? worktreesBelow(folder) : []), ...(known?.roots ?? [])])];
  const others = roots.filter((root) => root !== home?.root && worktreeOf(root) === root).slice(-KEPT_ROOTS);
  if (others.length > 0) {
    const { takeBaseline } = await import('./visit');
    await Promise.all(others.map((root) => takeBaseline(root, traveller)));
  }
  return { startedAt, open: true, began: home?.root, roots: others, position: known?.position };
}

async function endTurn(
  known: Journey | undefined,
  traveller: Traveller & { session: Session; turn: SessionEvent[]; position: unknown },
  interrupted: boolean,
): Promise<Journey> {
  const { session, cwd, home, turn, position } = traveller;
  const asked = Date.parse(turn.find(isPrompt)?.at ?? '');
  // Where no hook ran at the prompt, only the transcript tells when the turn began.
  const since = known?.open ? known.startedAt : asked || (known?.startedAt ?? Date.now());
  const folder = session.cwd ?? cwd;

  const files = editedPaths(turn)
    .filter((path) => !path.includes('\0'))
    .map((path) => resolveNamed(folder, [path]));
  const edited = files.flatMap((path) => worktreeOf(path) ?? []);
  const commands = changingCommands(turn);
  const named = [...worktreesNamedBy(commands, [...new Set([folder, cwd])]), worktreeOf(cwd) ?? []].flat();
  const prepared = [known?.began ?? [], known?.roots ?? []].flat();
  const hasMoved = known?.open === true && home !== undefined && !prepared.includes(home.root);
  const places = [...new Set([...prepared, ...edited, ...named])].filter((root) => root !== home?.root);

  const visited: string[] = [];
  // The one that the Session is in now comes last, since its latest Point says where it works.
  for (const root of hasMoved ? [...places, home.root] : places) {
    const isNamed = named.includes(root) || root === known?.began;
    const sign = edited.includes(root)
      ? 'edited'
      : commands.length === 0
        ? 'none'
        : isNamed
          ? 'named'
          : home
            ? 'none'
            : 'near';
    const { recordVisit } = await import('./visit');
    if (await recordVisit(root, traveller, { turn, since, sign, interrupted })) visited.push(root);
  }

  const astray = files.filter((path) => worktreeOf(path) === undefined && isBeside(home, folder, path));
  if (astray.length > 0 || (!home && visited.length === 0 && isAnswered(turn))) {
    const { noteUnrecorded } = await import('./visit');
    await noteUnrecorded(home ? [home.root] : [...new Set([...prepared, ...visited])], session, astray);
  }
  const roots = [...new Set([...(known?.roots ?? []), ...visited])];
  return { startedAt: since, open: false, began: known?.began, roots, position };
}

/** Agents also write plans and scratch files, far from the project, which nobody expects a repository to hold. */
function isBeside(home: Repo | undefined, folder: string, file: string): boolean {
  const root = home ? dirname(home.root) : resolveLinks(folder);
  const path = pathInside(root, resolveLinks(file));
  return path !== undefined && agentFolders({ root })(path) === undefined;
}

async function latestTurn(session: Session, from: unknown): Promise<{ turn: SessionEvent[]; position: unknown }> {
  const [latest, batches] = [new LatestTurn(), readSession(session, from, newTally())];
  let next;
  while (!(next = await batches.next()).done) latest.see(next.value);
  return { turn: latest.events, position: next.value };
}
