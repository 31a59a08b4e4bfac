import { agentName, type Session } from '../../agents/session';
import { autoCheckpointsEnabled } from '../../checkpoints/settings';
import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { recordSuccess } from '../../recording/activity';
import type { TurnEnd } from '../../recording/record';
import { captureFiles, type HookState, type Capture } from '../../recording/turn';
import type { Payload } from './payload';
import type { Reply } from './reply';

export interface HookContext {
  repo: Repo;
  payload: Payload;
  /** Undefined while there is no transcript. */
  session: Session | undefined;
  state: HookState;
  /** Keeps a failure for `status`, where the rest of the event's work can go on. */
  report: (error: unknown) => void;
  /** Lets a write that nothing here depends on run beside the rest. The hook ends only after it. */
  alongside: (write: Promise<void>) => void;
}

export type HookHandler = (context: HookContext) => Promise<Reply | undefined>;

/** A Checkpoint that cannot be taken is reported. It does not cost the conversation its Point. */
export async function tryCapture(
  { repo, report }: HookContext,
  description: string,
  onAutomatic?: (id: string) => void,
): Promise<Capture | undefined> {
  try {
    return autoCheckpointsEnabled(repo) ? await captureFiles(repo, description, onAutomatic) : undefined;
  } catch (error) {
    report(error);
    return undefined;
  }
}

/** Saves what is new. Without `end` the turn goes on, and its changes wait for its stop. */
export async function saveEvents(
  { repo, session, state, report, alongside }: HookContext,
  end?: TurnEnd,
): Promise<void> {
  if (!session) return;
  // Loaded only now, while Git scans the files.
  const { recordTurn } = await import('../../recording/record');
  const saved = await recordTurn(
    repo,
    session,
    end && state.turn,
    end ?? { files: Promise.resolve(undefined), interrupted: false },
  );
  if (saved.id !== null) alongside(recordSuccess(repo, session.agent));
  if (Object.keys(saved.unknown).length > 0) report(new CairnError('unknown-records', saved.warnings.join(' ')));
}

export const turnOf = ({ payload }: HookContext): string => `${agentName(payload.agent).replace(/ CLI$/, '')}'s turn`;
