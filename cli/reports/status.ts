import { agentName } from '../../core/agents/profiles';
import { summarizeStatus } from '../../core/milestones/model';
import { withAdvice } from '../../core/platform/actions';
import { formatBytes, oneLine, plural, shortId, timeAgo } from '../../core/platform/text';
import type { Activity } from '../../core/recording/activity';
import type { AgentStatus } from '../../core/setup/connections';
import type { Status } from '../../core/workflows/status';
import { table } from '../output';

const lastRecorded = ({ recordedAt }: Activity) =>
  recordedAt ? `last recorded ${timeAgo(recordedAt)}` : 'nothing recorded yet';

const lastFailure = ({ failure }: Activity) =>
  failure ? [`Last failure (${failure.event}, ${timeAgo(failure.at)}): ${withAdvice(failure)}`] : [];

function agentLines(status: AgentStatus): string[] {
  const { agent, installed, connected, scopes, problem, recordedAt } = status;
  const standing = connected
    ? `connected (${scopes.join(' and ')}), ${lastRecorded(status)}`
    : `not connected${recordedAt ? `, ${lastRecorded(status)}` : ''}${installed ? `. \`cairn setup --agent ${agent}\` connects it.` : ''}`;
  const details = [...(problem ? [withAdvice({ ...status, message: problem })] : []), ...lastFailure(status)];
  return [`${agentName(agent)}: ${standing}`, ...details.map((line) => `  ${line}`)];
}

/** Each section's lines. One with none is left out. */
const SECTIONS: Record<string, (status: Status) => string[]> = {
  Savepoint: ({ savepoint }) => {
    if (!savepoint) return ['none. `cairn save` makes one.'];
    const { state, goal, nextAction, blockers, drift } = savepoint;
    const why = state === 'drifted' && drift.length > 0 ? plural(drift.length, 'file') : blockers.join(', ');
    const standing = state === 'ready' ? state : `${state} (${why}). \`cairn load\` says more.`;
    return [standing, `Goal: ${oneLine(goal, 100)}`, `Next: ${oneLine(nextAction, 100)}`];
  },
  Checkpoints: ({ checkpoints }) => {
    if (!checkpoints?.newest) return checkpoints ? ['none'] : [];
    const { number, description, createdAt } = checkpoints.newest;
    return [
      `${checkpoints.count}, using ${formatBytes(checkpoints.bytes)}`,
      `Newest: #${number} ${description} (${timeAgo(createdAt)})`,
    ];
  },
  Points: ({ branches }) =>
    branches.length === 0 ? ['none'] : branches.map(({ name, tip }) => `${name} at ${shortId(tip)}`),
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
  Problems: ({ problems }) => problems.map((problem) => withAdvice(problem)),
};

export const describeStatus = (status: Status): string[] =>
  table(
    Object.entries(SECTIONS).flatMap(([label, lines]) =>
      lines(status).map((line, index) => [index === 0 ? label : '', line]),
    ),
  );
