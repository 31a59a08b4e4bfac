import spawn from 'cross-spawn';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { agentName, connectedWith } from '../agents/profiles';
import type { Session, SessionEvent } from '../agents/session';
import { byTurn, isAnswered, isRequest } from '../agents/turns';
import { isUnrecordedHome, unrecordedHome } from '../checkpoints/settings';
import { staleLock } from '../git/locks';
import type { Repo } from '../git/repo';
import type { Advice } from '../platform/actions';
import { toCairnError } from '../platform/errors';
import { modifiedAt } from '../platform/files';
import { oneLine, plural, timeAgo } from '../platform/text';
import type { Activity } from '../recording/activity';
import { describeSession } from '../recording/save-session';
import { listUnderWay } from '../recording/under-way';
import { readUnsavedEvents } from '../recording/unsaved';
import { isGuest, sessionsHere } from '../recording/whereabouts';
import { agentStatuses, pluginSince, type AgentStatus } from '../setup/connections';
import { gitHookStatus } from '../setup/git-hooks';
import { readIntended } from '../setup/intended';
import { launcherFolder, LEADS_NOWHERE, workingLauncher } from '../setup/launcher';
import { hooksPartOf } from '../setup/parts';
import { pluginFindsCairn } from '../setup/plugins';
import { CONNECTABLE } from '../setup/settings';
import { stateProblems } from '../state/store';

/** Something that keeps a turn or a commit from being recorded, with its fix. */
export interface Problem extends Advice {
  code: string;
  message: string;
}

export interface Check {
  problems: Problem[];
  /** What was tested and found in order, a line each. */
  working: string[];
}

/** Tests each link from an agent's turn, or a commit, to its Point. It changes nothing. */
export async function checkRecording(repo: Repo, workspaceStorage?: string[]): Promise<Check> {
  const check: Check = { problems: [], working: [] };
  /** A link that cannot even be looked at is broken, and hides no other. */
  const test = async (find: () => Problem[] | Promise<Problem[]>, working?: string) => {
    const problems = await Promise.resolve()
      .then(find)
      .catch((error: unknown) => [toCairnError(error)]);
    for (const { code, message, hint, next } of problems)
      if (!check.problems.some((each) => each.message === message)) check.problems.push({ code, message, hint, next });
    if (problems.length === 0 && working !== undefined) check.working.push(working);
  };

  await test(async () => {
    const [agents, gitHook] = await Promise.all([agentStatuses(repo), gitHookStatus(repo)]);
    const { agents: intended, gitHooks } = readIntended();
    const wanted = agents.filter(({ agent, connected }) => connected || agent in intended);
    const needsLauncher = wanted.some(({ plugin }) => !plugin) || gitHook.installed;
    if (needsLauncher || (wanted.length > 0 && workingLauncher()))
      await test(launcherProblems, 'The launcher starts Cairn.');
    for (const status of wanted)
      await test(() => agentProblems(status), `${agentName(status.agent)} is connected. ${lastRecorded(status)}`);
    if (gitHook.installed || gitHooks.includes(repo.commonDir)) {
      const { problem, next } = gitHook;
      const own =
        problem && problem !== LEADS_NOWHERE
          ? [{ code: 'git-hook', message: `The Git hook does not record. ${problem}`, next }]
          : [];
      await test(
        () => [...own, ...failures('The Git hook', gitHook)],
        `The Git hook is installed. ${lastRecorded(gitHook)}`,
      );
    }
    if (wanted.length > 0)
      await test(() => unrecorded(repo, wanted, workspaceStorage), 'No Session has a turn that the hooks missed.');
    return wanted.length > 0
      ? []
      : [{ code: 'not-connected', message: 'No agent is connected.', next: [{ action: 'connect' }] }];
  });
  await test(() => [...stateProblems(repo), ...staleLock(repo)], "Cairn's own files are whole.");
  await test(() => (isUnrecordedHome(repo) ? [unrecordedHome()] : []));
  return check;
}

const lastRecorded = ({ recordedAt }: Activity) =>
  recordedAt ? `It last recorded here ${timeAgo(recordedAt)}.` : 'It has recorded nothing here yet.';

const CHECKED_SESSIONS = 50;
const LAUNCH_MS = 20_000;

function launcherProblems(): Problem[] {
  const problem = (message: string): Problem[] => [{ code: 'launcher', message, next: [{ action: 'connect' }] }];
  if (!workingLauncher()) return problem(LEADS_NOWHERE);
  const { error, status, stdout, stderr } = spawn.sync(join(launcherFolder(), 'cairn'), ['--version'], {
    encoding: 'utf8',
    timeout: LAUNCH_MS,
  });
  if (!error && status === 0 && /^\d+\.\d+/.test(stdout)) return [];
  return problem(`The launcher in ~/.cairn/bin does not start Cairn. ${oneLine(error?.message ?? stderr, 200)}`.trim());
}

function agentProblems(status: AgentStatus): Problem[] {
  const { agent, connected, problem, hint, next = hint ? [] : [{ action: 'connect', agent }] } = status;
  const name = agentName(agent);
  const lost =
    status.plugin && !pluginFindsCairn() ? 'Its plugin finds no Cairn on the PATH, and no launcher.' : undefined;
  const cause = problem ?? (connected ? lost : "Cairn's hooks are gone from its settings.");
  const own =
    cause && cause !== LEADS_NOWHERE
      ? [{ code: 'agent-hooks', message: `${name} does not record. ${cause}`, hint, next }]
      : [];
  return [...own, ...failures(`A hook of ${name}`, status)];
}

/** One that a later success has overtaken is history. */
function failures(subject: string, { failure, recordedAt }: Activity): Problem[] {
  if (!failure || failure.at < (recordedAt ?? '')) return [];
  const { at, message, hint, next } = failure;
  const advice = (hint ?? next) ? { hint, next } : { hint: 'Fix that. The next turn that is recorded clears this.' };
  return [{ code: 'hook-failed', message: `${subject} failed ${timeAgo(at)}. ${message}`, ...advice }];
}

/** Sessions of a connected agent that have had a whole turn since it was connected, which no Point holds. */
async function unrecorded(
  repo: Repo,
  agents: AgentStatus[],
  workspaceStorage: string[] | undefined,
): Promise<Problem[]> {
  const [{ sessions }, underWay] = await Promise.all([
    sessionsHere(repo, { workspaceStorage, limit: CHECKED_SESSIONS }),
    listUnderWay(repo),
  ]);
  const problems: Problem[] = [];
  for (const profile of CONNECTABLE) {
    const { name, label, setup } = profile;
    const [scope] = agents.find(({ agent }) => agent === name)?.scopes ?? [];
    const hooks = scope && hooksPartOf(setup, { scope, root: scope === 'user' ? homedir() : repo.root });
    const since = hooks
      ? (readIntended().agents[name] ?? modifiedAt(hooks.path) ?? 0)
      : await pluginSince(profile, repo.root);
    if (since === undefined) continue;
    const missed: Session[] = [];
    for (const session of sessions) {
      const isOwn = [name, ...connectedWith(name).map((each) => each.name)].includes(session.agent);
      if (!isOwn || Date.parse(session.updatedAt) <= since || underWay.some(({ id }) => id === session.id)) continue;
      if (!(await isGuest(repo, session)) && (await hasUnsavedTurn(repo, session, since))) missed.push(session);
    }
    const [newest] = missed;
    if (!newest) continue;
    const others = missed.length > 1 ? `, as did ${plural(missed.length - 1, 'other')}` : '';
    const step = setup.steps?.any ? ` Or ${setup.steps.any}` : '';
    problems.push({
      code: 'not-recorded',
      message: `${describeSession(newest)} grew ${timeAgo(newest.updatedAt)} and nothing was recorded${others}.`,
      hint: `If ${label} has been running since before set-up, restart it.${step}`,
      next: [{ action: 'import', lead: 'To store what was missed' }],
    });
  }
  return problems;
}

/** An answer that was written after its stop hook is none: it goes into the next Point. */
async function hasUnsavedTurn(repo: Repo, session: Session, since: number): Promise<boolean> {
  // A transcript also grows when an old Session is only opened.
  const isSince = ({ at = '' }: SessionEvent) => !(Date.parse(at) < since);
  for await (const { events } of byTurn(readUnsavedEvents(repo, session)))
    if (events.filter(isRequest).some(isSince) && isAnswered(events)) return true;
  return false;
}
