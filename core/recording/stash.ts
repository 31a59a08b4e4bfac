import type { Session } from '../agents/session';
import { createCheckpoint } from '../checkpoints/create';
import { SKIP_REASONS } from '../checkpoints/model';
import { isUnrecordedHome, unrecordedHome } from '../checkpoints/settings';
import { resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import { CairnError, toCairnError } from '../platform/errors';
import { quotePath } from '../platform/text';
import { cleanTitle } from '../points/encode';
import type { Manifest } from '../points/manifest';
import { chooseSession, otherBranchWarnings, type ChosenSession, type SessionChoice } from './choose';
import { saveSession, type SavedSession, type SaveRequest } from './save-session';
import { noteWhereabouts, sessionsHere } from './whereabouts';

export interface Stashed extends SavedSession {
  session: Pick<Session, 'agent' | 'id' | 'path' | 'title'> & Pick<ChosenSession, 'foundBy'>;
}

/** Saves the chosen Session onto its branch, with a Checkpoint of the files to rewind to. */
export async function stash(
  repo: Repo,
  { title, branch, ...choice }: Omit<SessionChoice, 'newest'> & Pick<SaveRequest, 'title' | 'branch'>,
): Promise<Stashed> {
  const chosen = await chooseSession(repo, { ...choice, newest: true });
  if (!chosen) {
    const { warnings } = await sessionsHere(repo);
    throw new CairnError('no-session', [`No agent's Session was found for ${repo.root}.`, ...warnings].join(' '), {
      hint: 'Talk to an agent in this folder first.',
      next: { action: 'name-transcript' },
    });
  }
  const { session, foundBy } = chosen;
  const warnings = otherBranchWarnings(chosen);
  const git = () => captureFiles(repo, warnings);
  const saved = await saveSession(repo, session, { kind: 'stash', title, branch, git });
  if (saved.id !== null) await noteWhereabouts(repo);
  return {
    ...saved,
    warnings: [...saved.warnings, ...warnings],
    session: { agent: session.agent, id: session.id, path: session.path, title: cleanTitle(session.title), foundBy },
  };
}

async function captureFiles(repo: Repo, warnings: string[]): Promise<Manifest['git']> {
  try {
    if (isUnrecordedHome(repo)) throw unrecordedHome();
    const { checkpoint, scan, skipped } = await createCheckpoint(repo, { kind: 'auto' });
    for (const { path, reason } of skipped) warnings.push(`Not captured: ${quotePath(path)} (${SKIP_REASONS[reason]})`);
    return { head: scan.head ?? null, branch: scan.branch ?? null, checkpoint: checkpoint.id };
  } catch (error) {
    warnings.push(`The Point has no Checkpoint of the files. ${toCairnError(error).message}`);
    return { head: (await resolveCommit(repo, 'HEAD')) ?? null, checkpoint: null };
  }
}
