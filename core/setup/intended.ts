import type { State } from '../state/declarations';
import { HOME, stateFile } from '../state/store';

// What the user has connected. A hook that is gone cannot say that it was ever there.

type Intended = State<'connected'>;

export const readIntended = (): Intended => stateFile(HOME, 'connected').glance() ?? { agents: {}, gitHooks: [] };

async function change(edit: (known: Intended) => Intended): Promise<void> {
  const known = readIntended();
  const next = edit(known);
  if (JSON.stringify(next) === JSON.stringify(known)) return;
  const isEmpty = Object.keys(next.agents).length + next.gitHooks.length === 0;
  await stateFile(HOME, 'connected').writeUnlessNewer(isEmpty ? undefined : next);
}

/** For agents that are connected for the user, in every repository. */
export const intendAgents = (names: string[], connected: boolean): Promise<void> =>
  change((known) => ({
    ...known,
    agents: connected
      ? { ...Object.fromEntries(names.map((name) => [name, Date.now()])), ...known.agents }
      : Object.fromEntries(Object.entries(known.agents).filter(([name]) => !names.includes(name))),
  }));

/** A repository is named by the Git directory that its worktrees share. */
export const intendGitHooks = (commonDir: string, installed: boolean): Promise<void> =>
  change((known) => ({
    ...known,
    gitHooks: installed
      ? [...new Set([...known.gitHooks, commonDir])]
      : known.gitHooks.filter((each) => each !== commonDir),
  }));
