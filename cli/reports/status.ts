import { agentName, describeLacks } from '../../core/agents/profiles';
import { summarizeStatus } from '../../core/milestones/model';
import { withAdvice, wordAdvice } from '../../core/platform/actions';
import { formatBytes, oneLine, plural, shortId, timeAgo } from '../../core/platform/text';
import { describeUnrecorded, type Activity } from '../../core/recording/activity';
import { describeSession } from '../../core/recording/save-session';
import { SHOWN_SESSIONS } from '../../core/recording/work';
import type { AgentStatus } from '../../core/setup/connections';
import type { Check } from '../../core/workflows/check';
import type { Status } from '../../core/workflows/status';
import { table } from '../output';

const lastRecorded = ({ recordedAt }: Activity) =>
  recordedAt ? `last recorded ${timeAgo(recordedAt)}` : 'nothing recorded yet';

const lastFailure = ({ failure }: Activity) =>
  failure ? [`Last failure (${failure.event}, ${timeAgo(failure.at)}): ${withAdvice(failure)}`] : [];

function agentLines(status: AgentStatus): string[] {
  const { agent, installed, connected, scopes, plugin, problem, recordedAt } = status;
  const standing = connected
    ? `connected (${[...scopes, ...(plugin ? ['plugin'] : [])].join(' and ')}), ${lastRecorded(status)}`
    : `not connected${recordedAt ? `, ${lastRecorded(status)}` : ''}${installed ? `. \`cairn setup --agent ${agent}\` connects it.` : ''}`;
  const details = [
    ...(problem ? [withAdvice({ ...status, message: problem })] : []),
    ...lastFailure(status),
    ...(connected ? describeLacks(agent) : []),
  ];
  return [`${agentName(agent)}: ${standing}`, ...details.map((line) => `  ${line}`)];
}

/** Each section's lines. One with none is left out. */
const SECTIONS: Record<string, (status: Status) => string[]> = {
  Savepoint: ({ savepoint }) => {
    if (!savepoint) return ['none. `cairn save` makes one.'];
    const { state, goal, nextAction, blockers, drift } = savepoint;
    const why = state === 'drifted' && drift.length > 0 ? plural(drift.length, 'file') : blockers.join(', ');
    const standing = state === 'ready' ? state : `${state} (${why}). \`cairn load\` says more.`;
    const { heldBy, otherBranch } = savepoint;
    if (otherBranch !== undefined)
      return [`none for this Git branch. The file is of ${otherBranch}. \`cairn save\` makes one.`];
    const held = heldBy === undefined ? [] : [`Held by Point ${shortId(heldBy)}. The file is of another Git branch.`];
    return [standing, ...held, `Goal: ${oneLine(goal, 100)}`, `Next: ${oneLine(nextAction, 100)}`];
  },
  Checkpoints: ({ checkpoints }) => {
    if (!checkpoints?.newest) return checkpoints ? ['none'] : [];
    const { number, description, createdAt } = checkpoints.newest;
    return [
      `${checkpoints.count}, using ${formatBytes(checkpoints.bytes)}`,
      ...(checkpoints.bytes > checkpoints.limit
        ? [
            `That is over the limit of ${formatBytes(checkpoints.limit)}, which never prunes the newest one, those that you made, or a Savepoint's.`,
          ]
        : []),
      `Newest: #${number} ${description} (${timeAgo(createdAt)})`,
    ];
  },
  Work: ({ here }) => {
    if (!here) return [];
    const { gitBranch, sessions, next } = here;
    const where = gitBranch === null ? 'here' : `on the Git branch ${gitBranch}`;
    const listed = sessions
      .slice(0, 3)
      .map(
        ({ agent, id, title, updatedAt }) =>
          `${describeSession({ agent, id })}, ${timeAgo(updatedAt)}: ${oneLine(title, 60)}`,
      );
    if (sessions.length === 0) return [withAdvice({ message: `none recorded ${where}.`, next })];
    return [
      `${plural(sessions.length, 'Session')}${sessions.length >= SHOWN_SESSIONS ? ' or more' : ''} ${where}. \`cairn resume\` briefs on the latest.`,
      ...listed,
    ];
  },
  Points: ({ branches, here }) => {
    const loose = here?.sessions.reduce((sum, each) => sum + each.loose, 0) ?? 0;
    const unpushed = here?.unpushed ? `, ${plural(here.unpushed, 'Point')} not pushed` : '';
    const lines = [
      ...branches.map(
        ({ name, tip }) =>
          `${name} at ${shortId(tip)}${name === here?.branch ? `${branches.length > 1 ? ' (current)' : ''}${unpushed}` : ''}`,
      ),
      ...(loose > 0
        ? [`${plural(loose, 'loose Point')} of this Git branch${here?.unpushed === null ? '' : ', not pushed'}`]
        : []),
    ];
    return lines.length === 0 ? ['none'] : lines;
  },
  'Next Session': ({ nextSession }) => {
    if (!nextSession) return [];
    const { points, branch, at } = nextSession;
    return [
      `continues ${branch === null ? 'detached' : `on ${branch}`}, as chosen ${timeAgo(at)}`,
      ...points.map(({ id, title }) => `From: ${shortId(id)} ${oneLine(title, 80)}`),
      '`cairn resume --cancel` drops this, and another `cairn resume` at a terminal replaces it.',
    ];
  },
  Validation: ({ evidence }) =>
    evidence.length === 0
      ? ['nothing observed. `cairn run -- COMMAND` records a result.']
      : evidence.slice(0, 10).map(({ command, folder, exitCode, stale, at }) => {
          const result = exitCode === 0 ? 'passed' : `failed (exit ${exitCode})`;
          const where = folder === '' ? '' : ` in ${folder}`;
          return `${result}: ${oneLine(command, 80)}${where} (${timeAgo(at)}${stale ? ', files changed since' : ''})`;
        }),
  Milestone: ({ milestone }) => [
    milestone ? `${milestone.mode} mode, ${summarizeStatus(milestone)}. \`cairn milestone status\` says more.` : 'off',
  ],
  Agents: ({ agents }) => agents.flatMap(agentLines),
  'Git hook': ({ gitHook }) => {
    if (!gitHook) return [];
    const { installed } = gitHook;
    const problem = gitHook.problem && withAdvice({ ...gitHook, message: gitHook.problem });
    if (!installed) return [`not installed. ${problem ?? '`cairn hooks install` gives commits their Points.'}`];
    return [problem ?? `installed, ${lastRecorded(gitHook)}`, ...lastFailure(gitHook)];
  },
  'Not recorded': ({ unrecorded }) => (unrecorded ? [describeUnrecorded(unrecorded)] : []),
  Problems: ({ problems }) => problems.map((problem) => withAdvice(problem)),
};

export const describeStatus = (status: Status): string[] =>
  table(
    Object.entries(SECTIONS).flatMap(([label, lines]) =>
      lines(status).map((line, index) => [index === 0 ? label : '', line]),
    ),
  );

export const describeCheck = ({ problems, working }: Check): string[] => [
  ...table([
    ...working.map((line) => ['ok', line]),
    ...problems.flatMap((problem) => [
      ['PROBLEM', problem.message],
      ...[wordAdvice(problem) ?? []].flat().map((fix) => ['', fix]),
    ]),
  ]),
  '',
  problems.length === 0 ? 'No problem was found.' : `${plural(problems.length, 'problem')} found.`,
];
