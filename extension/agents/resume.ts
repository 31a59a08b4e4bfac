import { installCommand } from '../../core/agents/profile';
import { agentName, PROFILES } from '../../core/agents/profiles';
import { plural } from '../../core/platform/text';
import type { Launch } from '../../core/workflows/launch';
import type { Cairn } from '../cairn';
import { choosePoints, type PointTarget } from '../points/choose';
import { askDestination } from '../points/resume';
import { chooseRepository, type Target } from '../repositories/choose';
import type { Repository } from '../repositories/repositories';
import { chooseSavepoint, type SavepointTarget } from '../savepoints/locate';
import { workspaceStorage } from '../sessions/list';
import { notify } from '../ui/notifications';
import { withCancel, withStatus } from '../ui/progress';
import { confirm, entry, pickOne } from '../ui/questions';
import { hasChat, openChat, startInTerminal, terminalPath } from './start';

type Chosen = Target | PointTarget;
type ChosenAgent = NonNullable<Awaited<ReturnType<typeof chooseAgent>>>;

const TITLE = 'Resume in…';
const LAST_AGENT = 'lastResumedAgent';

/** Hands this Git branch's work to an agent, with nothing else to choose. */
export async function continueIn(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  const chosen = repository && (await chooseAgent(cairn, repository.root, 'Continue in…'));
  if (!chosen) return;
  const request = { workspaceStorage: workspaceStorage(cairn) };
  const launch = await withCancel('Writing the briefing', (signal) =>
    cairn.core.callWith({ signal }, 'prepareContinuation', repository.root, chosen.agent, request),
  );
  await start(cairn, repository, chosen, launch);
}

export async function resumeIn(cairn: Cairn, target: Chosen, selection?: Chosen[]): Promise<void> {
  const points = await choosePoints(cairn, target, TITLE, { selection });
  const repository = points[0] && (await chooseRepository(cairn, points[0]));
  if (repository) await resume(cairn, repository, points);
}

export async function resumeSavepointIn(cairn: Cairn, target: SavepointTarget): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (!file) return;
  const { root } = file.repository;
  const [{ point }, branches] = await withStatus('Loading Savepoint', () =>
    Promise.all([cairn.core.call('loadSavepoint', root, file.uri.fsPath), cairn.core.call('listBranches', root)]),
  );
  const [branch, another] = branches.filter(({ tip }) => tip === point);
  // A Savepoint from another clone comes without its Point.
  const points = point === null ? [] : [{ root, id: point, branch: another ? undefined : branch?.name }];
  await resume(cairn, file.repository, points, file.uri.fsPath);
}

async function resume(cairn: Cairn, repository: Repository, points: PointTarget[], savepoint?: string): Promise<void> {
  const { root } = repository;
  const chosen = await chooseAgent(cairn, root, TITLE);
  if (!chosen) return;
  const named = points.length === 1 ? points[0]?.branch : undefined;
  const branch = points.length === 0 ? null : (named ?? (await askDestination(cairn, root, points, TITLE)));
  if (branch === undefined) return;
  const ids = points.map(({ id }) => id);
  const launch = await withCancel('Writing the briefing', (signal) =>
    cairn.core.callWith({ signal }, 'prepareLaunch', root, { points: ids, savepoint, connected: chosen.connected }),
  );
  if (ids.length > 0) await cairn.core.call('resumeInNextSession', root, ids, branch);
  await start(cairn, repository, chosen, launch);
}

async function start(cairn: Cairn, repository: Repository, chosen: ChosenAgent, launch: Launch): Promise<void> {
  const [damaged] = launch.damaged;
  if (damaged) notify('warning', `The briefing leaves out ${plural(launch.damaged.length, 'Point')}. ${damaged}`);
  await cairn.context.globalState.update(LAST_AGENT, chosen.agent);
  await (chosen.program ? startInTerminal(cairn, repository, chosen.agent, launch) : openChat(launch));
}

async function chooseAgent(cairn: Cairn, root: string, title: string) {
  const agents = await cairn.core.call('launchableAgents', root, terminalPath());
  const chat = ((await hasChat()) ? PROFILES : [])
    .filter(({ isEditorChat }) => isEditorChat)
    .map(({ name }) => ({ agent: name, connected: false, found: true, program: undefined }));
  const last = cairn.context.globalState.get<string>(LAST_AGENT);
  const items = [...agents, ...chat]
    .toSorted((a, b) => Number(b.found) - Number(a.found) || Number(b.agent === last) - Number(a.agent === last))
    .map((choice) => {
      const { agent, found, connected } = choice;
      if (!choice.program) return { ...entry('comment-discussion', agentName(agent), ''), choice };
      const state = connected ? 'Connected' : 'Not connected, so save its Session yourself';
      return {
        ...entry(found ? 'terminal' : 'circle-slash', agentName(agent), found ? state : 'Not installed'),
        choice,
      };
    });
  const picked = await pickOne(items, {
    title: cairn.repositories.title(title, root),
    placeHolder: 'Choose the agent to start',
  });
  if (!picked?.choice.program || picked.choice.found) return picked?.choice;
  // A shell's own profile can know a program that the editor does not.
  const { agent, program } = picked.choice;
  const detail = `There is no "${program.name}" on the terminal's PATH. To install it, run:\n\n${installCommand(program)}`;
  const anyway = await confirm(`${agentName(agent)} does not seem to be installed.`, detail, 'Start Anyway');
  return anyway ? picked.choice : undefined;
}
